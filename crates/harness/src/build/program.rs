//! Building a program with a `main` of its own from the very libraries that a harness links.

use super::{
    Driver, Progress,
    catalogued::{Built, build_runtime},
    flags::Compiler,
    link::Link,
    package,
};
use crate::{
    HarnessError,
    cache::{self, Slot},
    catalogue,
};
use crucible_evidence::store;
use std::path::{Path, PathBuf};

/// Where the pinned source of a catalogue harness is.
pub fn pinned_source(harness: &str, progress: Progress<'_>) -> Result<PathBuf, HarnessError> {
    package::source_of(&catalogue::find(harness)?.package, progress)
}

/// `main` is a file of the harness's folder, or an absolute path. Gives the binary in the cache.
pub fn program(
    harness: &str,
    main: &Path,
    checkout: Option<&Path>,
    progress: Progress<'_>,
) -> Result<PathBuf, HarnessError> {
    let harness = catalogue::find(harness)?;
    let compiler = Compiler::new(Driver::Crucible, &harness.settings.sanitizers, progress)?;
    let Built { arguments, .. } = build_runtime(&harness, checkout, &compiler, progress)?;
    let entries = cache::unpack(&harness.package.folder, harness.files)?;
    let main = entries.join(main);
    let inputs = [main.clone().into()].into_iter().chain(arguments.iter().map(Into::into));
    linked(&Link::without_engine(compiler, inputs.collect()), &main, progress)
}

/// Runs `link`, which compiles `main`, unless the cache has its binary.
pub(super) fn linked(
    link: &Link,
    main: &Path,
    progress: Progress<'_>,
) -> Result<PathBuf, HarnessError> {
    let folder = main.parent().unwrap_or(main);
    let label = main.file_stem().unwrap_or_default().to_string_lossy();
    // The files beside it may be its headers.
    let mut key = vec![link.fingerprint().into()];
    for file in store::files_below(folder)? {
        key.push(store::read(&file)?);
    }
    let slot = Slot::open("programs", &label, key)?;
    let binary = slot.folder.join(&*label);
    slot.once(|_| {
        progress(&format!("linking {label}"));
        link.run(folder, &binary)
    })?;
    Ok(binary)
}
