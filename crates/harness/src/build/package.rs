//! Fetching a pinned package through cargo or pip, with the user's own registry settings.

use super::Progress;
use crate::{
    HarnessError,
    cache::Slot,
    catalogue::{Package, Registry},
    toolchain,
};
use crucible_evidence::store;
use crucible_process::Tool;
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    manifest_path: PathBuf,
}

/// The runtime's source within its pinned package.
pub(super) fn source_of(
    package: &Package,
    progress: Progress<'_>,
) -> Result<PathBuf, HarnessError> {
    let Package { registry, name, version, folder } = package;
    let unpacked = match registry {
        Registry::Crates => fetch(name, version, progress)?,
        Registry::Pypi => fetch_source_distribution(name, version, progress)?,
    };
    Ok(unpacked.join(folder))
}

/// The folder into which the archive was unpacked.
fn fetch_source_distribution(
    name: &str,
    version: &str,
    progress: Progress<'_>,
) -> Result<PathBuf, HarnessError> {
    Slot::open("packages", name, ["pypi", version])?.once(|folder| {
        progress(&format!("fetching {name} {version}"));
        Tool::new(toolchain::PIP.find()?)
            .folder(folder)
            .args(["download", "--no-input", "--no-deps", "--dest", ".", "--no-binary", name])
            .arg(format!("{name}=={version}"))
            .run()?;
        let archive = format!("{name}-{version}.tar.gz");
        Tool::new(toolchain::CMAKE.find()?)
            .folder(folder)
            .args(["-E", "tar", "xf", &archive])
            .run()?;
        Ok(())
    })
}

/// The folder into which cargo unpacked the crate.
pub(super) fn fetch(
    name: &str,
    version: &str,
    progress: Progress<'_>,
) -> Result<PathBuf, HarnessError> {
    let slot = Slot::open("packages", name, [version])?;
    let link = slot.folder.join("source");
    if let Ok(source) = link.canonicalize() {
        return Ok(source);
    }
    progress(&format!("fetching {name} {version}"));
    let manifest = format!(
        "[package]\nname = \"pin\"\nedition = \"2021\"\n[lib]\npath = \"Cargo.toml\"\n[workspace]\n\
         [dependencies]\n{name} = {{ version = \"={version}\", default-features = false }}\n"
    );
    store::write(&slot.folder.join("Cargo.toml"), manifest)?;
    let cargo = Tool::new(toolchain::CARGO.find()?).folder(&slot.folder);
    let listing = cargo.args(["metadata", "--format-version=1"]).run()?;
    let source = serde_json::from_str::<Metadata>(&listing)
        .ok()
        .and_then(|metadata| metadata.packages.into_iter().find(|package| package.name == name))
        .and_then(|package| Some(package.manifest_path.parent()?.to_owned()))
        .ok_or_else(|| HarnessError::PackageNotFound(name.into()))?;
    // A link that is still there points into a registry cache that has been cleared.
    let _ = std::fs::remove_file(&link);
    std::os::unix::fs::symlink(&source, &link).map_err(store::StoreError::writing(&link))?;
    Ok(source)
}
