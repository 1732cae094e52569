//! From a recipe to a harness binary.

pub mod afl;
mod cargo;
mod catalogued;
mod flags;
mod library;
mod link;
mod package;
mod program;
pub(crate) mod runtime;
mod steps;

pub use catalogued::library_arguments;
pub use flags::{Driver, UBSAN_CHECKS, compiler_flags};
pub use link::mutator_library;
pub use program::{pinned_source, program};

use crate::{HarnessError, Settings, cache::Slot, catalogue, hosted, settings::parse_toml};
use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use flags::Compiler;
use link::Link;
use serde::{Deserialize, Serialize};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

/// Told what a slow step is doing.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

/// What to build. Paths are absolute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipe {
    Catalogue { name: String, source: Option<PathBuf> },
    Entry { file: PathBuf, arguments: Vec<String>, working_folder: PathBuf },
}

/// Stored beside each binary that Crucible builds, and void once that binary changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildRecord {
    pub binary: Sha256,
    pub recipe: Recipe,
    pub settings: Settings,
    pub package: Option<String>,
    pub source_root: PathBuf,
}

impl BuildRecord {
    pub(crate) fn path(binary: &Path) -> PathBuf {
        binary.with_added_extension("build.json")
    }
}

fn existing(path: &Path) -> Result<PathBuf, StoreError> {
    path.canonicalize().map_err(StoreError::reading(path))
}

/// All that is known about a binary before it is linked.
struct Prepared {
    label: String,
    /// None for a Python function or a command.
    link: Option<Link>,
    working_folder: PathBuf,
    settings: Settings,
    package: Option<String>,
    source_root: PathBuf,
}

impl Recipe {
    pub fn catalogue(name: &str, source: Option<&Path>) -> Result<Self, HarnessError> {
        Ok(Self::Catalogue {
            name: catalogue::find(name)?.name,
            source: source.map(existing).transpose()?,
        })
    }

    pub fn entry(file: &Path, arguments: Vec<String>) -> Result<Self, HarnessError> {
        Ok(Self::Entry {
            file: existing(file)?,
            arguments,
            working_folder: existing(Path::new("."))?,
        })
    }

    /// Builds into the cache, or finds the build there.
    pub fn build(&self, driver: Driver, progress: Progress<'_>) -> Result<PathBuf, HarnessError> {
        let prepared = self.prepare(driver, progress)?;
        let Prepared { label, link, settings, .. } = &prepared;
        let key = link.as_ref().map_or_else(|| format!("{settings:?}"), Link::fingerprint);
        let slot = Slot::open(&format!("harnesses/{}", driver.label()), label, [key])?;
        let binary = slot.folder.join(prepared.label.replace('/', "-"));
        match self {
            Self::Catalogue { .. } => _ = slot.once(|_| self.link(prepared, &binary, progress))?,
            // Nothing tells which headers a user's entry point reads, so it is compiled anew.
            Self::Entry { .. } => self.link(prepared, &binary, progress)?,
        }
        Ok(binary)
    }

    pub fn build_to(
        &self,
        driver: Driver,
        binary: &Path,
        progress: Progress<'_>,
    ) -> Result<(), HarnessError> {
        let binary = std::path::absolute(binary).map_err(StoreError::writing(binary))?;
        self.link(self.prepare(driver, progress)?, &binary, progress)
    }

    fn link(
        &self,
        prepared: Prepared,
        binary: &Path,
        progress: Progress<'_>,
    ) -> Result<(), HarnessError> {
        let Prepared { label, link, working_folder, settings, package, source_root } = prepared;
        match link {
            Some(link) => {
                progress(&format!("linking {label}"));
                link.run(&working_folder, binary)?;
            }
            None => hosted::bind(&settings, binary)?,
        }
        let digest = Sha256::of_file(binary).map_err(StoreError::reading(binary))?;
        let record =
            BuildRecord { binary: digest, recipe: self.clone(), settings, package, source_root };
        Ok(store::write_record(&BuildRecord::path(binary), &record)?)
    }

    fn prepare(&self, driver: Driver, progress: Progress<'_>) -> Result<Prepared, HarnessError> {
        match self {
            Self::Catalogue { name, source } => {
                catalogued::prepare(name, source.as_deref(), driver, progress)
            }
            Self::Entry { file, arguments, working_folder } => {
                let settings = settings_beside(file)?;
                let compiler = Compiler::new(driver, &settings.sanitizers, progress)?;
                let inputs =
                    [file.into()].into_iter().chain(arguments.iter().map(OsString::from)).collect();
                let inside = file.starts_with(working_folder);
                Ok(Prepared {
                    label: file.file_stem().unwrap_or_default().to_string_lossy().into(),
                    link: Some(Link::new(driver, compiler, &settings, inputs)?),
                    working_folder: working_folder.clone(),
                    settings,
                    package: None,
                    source_root: file.parent().filter(|_| !inside).unwrap_or(working_folder).into(),
                })
            }
        }
    }
}

/// The `harness.toml` in the folder of an entry point, or of a binary that Crucible did not build.
pub(crate) fn settings_beside(entry: &Path) -> Result<Settings, HarnessError> {
    let path = entry.with_file_name("harness.toml");
    if !path.exists() {
        return Ok(Settings::default());
    }
    let mut settings: Settings = parse_toml(&path, &store::read(&path)?)?;
    settings.anchor(&entry.with_file_name(""))?;
    Ok(settings)
}
