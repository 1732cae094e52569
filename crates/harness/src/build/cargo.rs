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
