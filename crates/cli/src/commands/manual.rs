use super::Outcome;
use crate::{Cli, console::Console};
use clap::CommandFactory;
use clap_complete::Shell;
use crucible_evidence::store::StoreError;
use crucible_triage::Verdict;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// The folder for the pages, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn completions(args: CompletionsArgs, console: &Console) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "crucible", &mut script);
    let script = String::from_utf8_lossy(&script);
    match console.wants_json() {
        true => console.result(&json!({ "script": script }), Vec::new)?,
        false => console.raw(&script)?,
    }
    Ok(Verdict::Holds)
}

pub fn man(ManArgs { out }: ManArgs, console: &Console) -> Outcome {
    std::fs::create_dir_all(&out)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &out))
        .map_err(StoreError::writing(&out))?;
    console.result(&json!({ "folder": out }), || vec![out.display().to_string()])?;
    Ok(Verdict::Holds)
}
