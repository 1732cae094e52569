//! From a recipe to a harness binary.

pub mod afl;
mod cargo;
mod flags;
mod library;
mod link;
mod package;
mod program;

pub use flags::{Driver, UBSAN_CHECKS};
pub use link::mutator_library;
pub use program::{pinned_source, program};

use crate::{
    HarnessError, Settings,
    cache::{self, Slot},
    catalogue,
    settings::parse_toml,
};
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
    link: Link,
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
        let slot = Slot::open(
            &format!("harnesses/{}", driver.label()),
            &prepared.label,
            [prepared.link.fingerprint()],
        )?;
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
        progress(&format!("linking {label}"));
        link.run(&working_folder, binary)?;
        let digest = Sha256::of_file(binary).map_err(StoreError::reading(binary))?;
        let record =
            BuildRecord { binary: digest, recipe: self.clone(), settings, package, source_root };
        Ok(store::write_record(&BuildRecord::path(binary), &record)?)
    }

    fn prepare(&self, driver: Driver, progress: Progress<'_>) -> Result<Prepared, HarnessError> {
        match self {
            Self::Catalogue { name, source } => {
                prepare_catalogue(name, source.as_deref(), driver, progress)
            }
            Self::Entry { file, arguments, working_folder } => {
                let settings = settings_beside(file)?;
                let compiler = Compiler::new(driver, &settings.sanitizers, progress)?;
                let inputs =
                    [file.into()].into_iter().chain(arguments.iter().map(OsString::from)).collect();
                let inside = file.starts_with(working_folder);
                Ok(Prepared {
                    label: file.file_stem().unwrap_or_default().to_string_lossy().into(),
                    link: Link::new(driver, compiler, &settings, inputs)?,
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
    for path in settings.readable.iter_mut().chain(&mut settings.schema) {
        *path = existing(&entry.with_file_name("").join(&*path))?;
    }
    Ok(settings)
}

/// A runtime's instrumented libraries.
struct Built {
    source: PathBuf,
    /// What an entry point needs on its command line: include folders and archives.
    arguments: Vec<String>,
}

fn build_runtime(
    harness: &catalogue::Harness,
    checkout: Option<&Path>,
    compiler: &Compiler,
    progress: Progress<'_>,
) -> Result<Built, HarnessError> {
    let source = match checkout {
        Some(checkout) => checkout.to_owned(),
        None => package::source_of(&harness.package, progress)?,
    };
    let mut arguments = Vec::new();
    for cmake in &harness.builds {
        let built =
            library::build(harness, cmake, &source, checkout.is_none(), compiler, progress)?;
        let [source, built] = [&source, &built].map(|folder| folder.display().to_string());
        arguments.extend(cmake.includes.iter().map(|include| format!("-I{source}/{include}")));
        arguments.extend(cmake.libraries.iter().map(|library| format!("{built}/{library}")));
        arguments
            .extend(cmake.arguments.iter().map(|argument| argument.replace("{build}", &built)));
    }
    Ok(Built { source, arguments })
}

/// The compiler arguments that give another entry point the pinned runtime of a catalogue harness.
pub fn library_arguments(
    name: &str,
    driver: Driver,
    progress: Progress<'_>,
) -> Result<Vec<String>, HarnessError> {
    let harness = catalogue::find(name)?;
    let compiler = Compiler::new(driver, &harness.settings.sanitizers, progress)?;
    Ok(build_runtime(&harness, None, &compiler, progress)?.arguments)
}

fn prepare_catalogue(
    name: &str,
    checkout: Option<&Path>,
    driver: Driver,
    progress: Progress<'_>,
) -> Result<Prepared, HarnessError> {
    let harness = catalogue::find(name)?;
    let compiler = Compiler::new(driver, &harness.settings.sanitizers, progress)?;
    let Built { source, arguments } = build_runtime(&harness, checkout, &compiler, progress)?;
    let catalogue::Package { name, version, folder, .. } = &harness.package;
    let package = checkout.map_or(format!("{name} {version}"), |checkout| {
        format!("the checkout at {}", checkout.display())
    });
    let entries = cache::unpack(folder, harness.files)?;
    let inputs = [entries.join(&harness.entry).into()]
        .into_iter()
        .chain(arguments.iter().map(Into::into))
        .collect();
    Ok(Prepared {
        link: Link::new(driver, compiler, &harness.settings, inputs)?,
        label: harness.name,
        working_folder: entries,
        settings: harness.settings,
        package: Some(package),
        source_root: source,
    })
}
