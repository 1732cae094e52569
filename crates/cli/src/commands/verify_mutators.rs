use super::Outcome;
use crate::{arguments::LaunchArgs, console::Console};
use crucible_evidence::store;
use crucible_harness::{
    HarnessError, Kind, cache_folder,
    mutator_check::{self, Linkage},
};
use crucible_triage::Verdict;
use std::{os::unix::fs::PermissionsExt, path::PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// libFuzzer binaries, or folders of them [default: those that Crucible built into its cache]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
}

pub fn run(mut args: Args, console: &Console) -> Outcome {
    if args.paths.is_empty() {
        args.paths.extend(
            Some(cache_folder()?.join("harnesses/libfuzzer")).filter(|folder| folder.exists()),
        );
    }
    // Any format that is detected will do: the harness need not accept the file.
    let seeds = crucible_formats::all()[0].starter_seeds();
    let mut checked = Vec::new();
    for path in &args.paths {
        let is_program = |file: &PathBuf| {
            file.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
        };
        for file in store::files_below(path)?.into_iter().filter(is_program) {
            match args.launch.open(&std::path::absolute(&file)?.to_string_lossy(), None, console) {
                Ok(target) if target.kind == Kind::LibFuzzer => {
                    checked.push((file, mutator_check::check(&target, &seeds[0].bytes)?))
                }
                Ok(_) | Err(HarnessError::NotAHarness { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
    anyhow::ensure!(
        !checked.is_empty(),
        "there is no libFuzzer harness to look at; `crucible harness build NAME --engine libfuzzer` builds one"
    );
    let judge = |linkage| match linkage {
        Linkage::Called => (Verdict::Holds, "the mutator is defined, and was called"),
        Linkage::NotDefined => (Verdict::Fails, "FAILED: LLVMFuzzerCustomMutator is not defined"),
        Linkage::NotCalled => {
            (Verdict::Fails, "FAILED: a mutator is defined, but Crucible's was never called")
        }
        Linkage::NeverMutated => {
            (Verdict::CannotTell, "cannot tell: the harness ended before any mutation")
        }
    };
    let rows: Vec<_> = checked
        .iter()
        .map(|(path, linkage)| serde_json::json!({ "path": path, "result": linkage }))
        .collect();
    console.result(&serde_json::json!({ "harnesses": rows }), || {
        checked
            .iter()
            .map(|(path, linkage)| format!("{}: {}", path.display(), judge(*linkage).1))
            .collect()
    })?;
    Ok(checked.iter().map(|(_, linkage)| judge(*linkage).0).max().unwrap_or(Verdict::CannotTell))
}
