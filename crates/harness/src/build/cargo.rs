//! Building a Rust runtime into a static library with coverage, on stable rustc.

use super::{Progress, flags::Compiler};
use crate::{HarnessError, cache::Slot, catalogue::Harness, toolchain};
use crucible_evidence::store;
use crucible_process::Tool;
use std::path::{Path, PathBuf};

/// The counters and comparison hooks of clang's `-fsanitize=fuzzer-no-link`. A panic aborts, so
/// that every engine sees a fault.
const RUSTC_FLAGS: &[&str] = &[
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
    "-Cpanic=abort",
    "-Coverflow-checks",
    "-Copt-level=2",
    "-Ccodegen-units=1",
    "-Cdebuginfo=limited",
    "-Cforce-frame-pointers",
];

/// Gives the folder that holds the archive. `manifest` names the project's `Cargo.toml` among the
/// harness's files.
pub(super) fn build(
    harness: &Harness,
    manifest: &str,
    source: &Path,
    pinned: bool,
    compiler: &Compiler,
    progress: Progress<'_>,
) -> Result<PathBuf, HarnessError> {
    let refuse = |why| Err(HarnessError::RustRuntime { name: harness.name.clone(), why });
    // A sanitizer in the binary would be listed as a detector, though it saw none of this code.
    if !harness.settings.sanitizers.is_empty() {
        return refuse("stable rustc has no sanitizers, so harness.toml must list none");
    }
    if !compiler.flags.iter().any(|flag| flag == "-fsanitize=fuzzer-no-link") {
        return refuse("it builds for Crucible and libFuzzer, but not for AFL++ or line coverage");
    }
    if !source.join("Cargo.toml").is_file() {
        return refuse("its source must be a folder with a Cargo.toml");
    }
    let cargo = toolchain::CARGO.find()?;
    let key =
        [format!("{source:?} {manifest} {RUSTC_FLAGS:?}"), Tool::new(&cargo).arg("-V").run()?];
    let slot = Slot::open("libraries", &harness.package.name, key)?;
    for file in harness.files.files() {
        let name = file.path().file_name().unwrap_or_default();
        let (path, contents) = if name == manifest {
            let source = toml::Value::from(source.to_string_lossy().as_ref()).to_string();
            let text = file.contents_utf8().unwrap_or_default().replace("\"{source}\"", &source);
            (slot.folder.join("Cargo.toml"), text.into_bytes())
        } else if file.path().extension().is_some_and(|end| end == "rs") {
            (slot.folder.join(name), file.contents().into())
        } else {
            continue;
        };
        // A changed project keeps its folder, so that its dependencies are not compiled again.
        if store::read(&path).ok().as_ref() != Some(&contents) {
            slot.forget()?;
            store::write(&path, contents)?;
        }
    }
    // With a target named, the flags stay away from build scripts and macros.
    let target = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let run_cargo = |folder: &Path| {
        progress(&format!("building {} with coverage", harness.package.name));
        Tool::new(&cargo)
            .folder(folder)
            .envs([("CARGO_ENCODED_RUSTFLAGS", RUSTC_FLAGS.join("\x1f"))])
            .args(["build", "--release", "--target-dir", "target", "--target", &target])
            .run()?;
        Ok(())
    };
    let folder =
        if pinned { slot.once(run_cargo) } else { run_cargo(&slot.folder).map(|()| slot.folder) }?;
    Ok(folder.join("target").join(target).join("release"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::{Driver, Recipe};
    use crate::{Replayer, Settings, Target, catalogue};
    use crucible_evidence::Class;
    use crucible_process::Sandbox;
    use include_dir::{Dir, include_dir};

    static PANICKY: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../controls/panicky");

    fn panicky() -> Harness {
        Harness { files: &PANICKY, ..catalogue::find("safetensors/load").unwrap() }
    }

    /// The control has no dependency, so any crate will do as its source.
    fn built(harness: &Harness, driver: Driver) -> Result<PathBuf, HarnessError> {
        let compiler = Compiler::new(driver, &harness.settings.sanitizers, &|_| {})?;
        build(
            harness,
            "project.toml",
            env!("CARGO_MANIFEST_DIR").as_ref(),
            true,
            &compiler,
            &|_| {},
        )
    }

    #[test]
    fn a_panic_is_a_fault_and_no_sanitizer_is_claimed() {
        let archive = built(&panicky(), Driver::Crucible).unwrap().join("libpanicky.a");
        let entry = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../controls/panicky/entry.c");
        let recipe = Recipe::entry(&entry, vec![archive.display().to_string()]).unwrap();
        for driver in [Driver::Crucible, Driver::PlainLibFuzzer] {
            let binary = recipe.build(driver, &|_| {}).unwrap();
            let target = Target::at(&binary, Sandbox::detect().unwrap()).unwrap();
            let mut replayer = Replayer::new(&target);
            let mut class = |input: &[u8]| {
                replayer.examine(input, "a test").unwrap().2.finding().map(|fault| fault.class)
            };
            assert_eq!([class(&[2]), class(&[3])], [None, Some(Class::Panic)], "{driver:?}");
            assert!(target.record().detectors.iter().all(|it| !it.name.contains("Sanitizer")));
        }
    }

    #[test]
    fn sanitizers_and_line_coverage_are_refused() {
        let sanitized = Harness { settings: Settings::default(), ..panicky() };
        for outcome in [built(&sanitized, Driver::Crucible), built(&panicky(), Driver::Coverage)] {
            assert!(matches!(outcome, Err(HarnessError::RustRuntime { .. })));
        }
    }
}
