//! Fetching a pinned package through cargo, pip, apt or micromamba, with the user's own registry settings.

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
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    manifest_path: PathBuf,
}

/// The runtime's source within its pinned package, or the folder in which a prebuilt one is installed.
pub(super) fn source_of(
    package: &Package,
    progress: Progress<'_>,
) -> Result<PathBuf, HarnessError> {
    let Package { registry, name, version, folder, .. } = package;
    let unpacked = match registry {
        Registry::Crates => fetch(name, version, progress)?,
        Registry::Pypi => fetch_source_distribution(name, version, progress)?,
        Registry::Debian => fetch_debian_source(name, version, progress)?,
        Registry::Wheel => return install_wheels(package, progress),
        Registry::Conda => return install_environment(package, progress),
    };
    Ok(unpacked.join(folder))
}

/// Fills a folder of the cache by `client`, which is told where. `host` is what else it depends on.
fn install(
    package: &Package,
    host: &str,
    progress: Progress<'_>,
    client: impl FnOnce(&Path) -> Result<Tool, HarnessError>,
) -> Result<PathBuf, HarnessError> {
    const INSTALLED: &str = "installed";
    let Package { name, version, with, .. } = package;
    let slot = Slot::open("packages", name, [host, version, &with.join(" ")])?.once(|slot| {
        let folder = slot.join(INSTALLED);
        // Neither client finishes what an interrupted one began.
        if folder.exists() {
            std::fs::remove_dir_all(&folder).map_err(store::StoreError::writing(&folder))?;
        }
        progress(&format!("installing {package}"));
        let client = client(&folder)?.arg(format!("{name}=={version}")).args(with);
        client.run_with_progress(&|line| {
            progress(&format!("installing {package}: {}", line.trim()));
        })?;
        Ok(())
    })?;
    Ok(slot.join(INSTALLED))
}

/// Only what is pinned is installed, and no package's code runs for that.
fn install_wheels(package: &Package, progress: Progress<'_>) -> Result<PathBuf, HarnessError> {
    let python = toolchain::PYTHON.find()?;
    let version = Tool::new(&python).arg("-V").run()?;
    install(package, &version, progress, |folder| {
        toolchain::PIP.find()?;
        let pip = Tool::new(&python).args(["-u", "-m", "pip", "install", "--no-input"]);
        Ok(pip.args(["--no-deps", "--no-compile", "--only-binary=:all:", "--target"]).arg(folder))
    })
}

fn install_environment(package: &Package, progress: Progress<'_>) -> Result<PathBuf, HarnessError> {
    install(package, "conda", progress, |folder| {
        let create = Tool::new(toolchain::MICROMAMBA.find()?).args(["create", "--yes", "--no-pyc"]);
        Ok(create.args(["--override-channels", "--channel=conda-forge", "--prefix"]).arg(folder))
    })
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
            // The newer resolver refuses ncnn, whose metadata takes its version from today's date.
            .arg("--use-deprecated=legacy-resolver")
            .arg(format!("{name}=={version}"))
            .run()?;
        unpack(folder, &format!("{name}-{version}.tar.gz"))
    })
}

/// Few systems list sources, so apt gets a list of its own, with the mirrors that it already uses.
fn fetch_debian_source(
    name: &str,
    version: &str,
    progress: Progress<'_>,
) -> Result<PathBuf, HarnessError> {
    Slot::open("packages", name, ["debian", version])?.once(|folder| {
        progress(&format!("fetching {name} {version}"));
        let apt = || Ok::<_, HarnessError>(Tool::new(toolchain::APT.find()?).folder(folder));
        let mirrors = apt()?
            .args(["indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main"])
            .args(["Origin: Debian", "Component: main", "Identifier: Packages"])
            .run()?;
        store::write(&folder.join("sources.list"), mirrors)?;
        let own = [
            ("Etc::SourceList", "sources.list"),
            ("Etc::SourceParts", "apt"),
            ("State::Lists", "apt"),
            ("Cache", "apt"),
        ]
        .map(|(key, path)| format!("-oDir::{key}={}", folder.join(path).display()));
        let lists = folder.join("apt/partial");
        std::fs::create_dir_all(&lists).map_err(store::StoreError::writing(&lists))?;
        // The system's hooks are for its own lists.
        let hooks = "#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n\
                     #clear APT::Update::Post-Invoke-Success;\n";
        store::write(&folder.join("apt.conf"), hooks)?;
        apt()?.args(&own).args(["-c", "apt.conf", "update"]).run()?;
        let fetch = apt()?.args(&own).args(["source", "--download-only", "--tar-only"]);
        fetch.arg(format!("{name}={version}")).run()?;
        let upstream = version.rsplit_once('-').map_or(version, |(upstream, _)| upstream);
        unpack(folder, &format!("{name}_{upstream}.orig.tar.xz"))
    })
}

fn unpack(folder: &Path, archive: &str) -> Result<(), HarnessError> {
    Tool::new(toolchain::CMAKE.find()?).folder(folder).args(["-E", "tar", "xf", archive]).run()?;
    Ok(())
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
