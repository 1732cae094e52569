//! Targets that are no binary of ours: a Python function, or a command. A host speaks the fork
//! server's protocol for them, so all that runs a target treats them as any other.

mod command;
mod python;

pub use command::Command;
pub use python::{Argument, Python, installed_parts, write_seeds};

use crate::{
    Files, HarnessError, Kind, Settings,
    binary::Binary,
    build::runtime::{self, LIBRARY},
    toolchain,
};
use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// A thread pool is lost at a fork, and would compete with the other jobs.
const THREAD_COUNTS: [&str; 3] = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"];

/// What is loaded into a program that Crucible did not build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preload {
    /// ASan's allocator, its checks of the C library's functions, and its reports of crashes.
    Asan,
    /// Only the reports of crashes, for a runtime that ASan breaks.
    Stacks,
    /// Only Crucible's runtime: the program brings ASan itself.
    OwnSanitizer,
    /// For a command that the dynamic loader has no part in.
    Nothing,
}

impl Preload {
    /// Debian's clang has the shared runtimes beside the static ones.
    fn library(self) -> Result<Option<PathBuf>, HarnessError> {
        let sanitizer = match self {
            Self::Asan => "asan",
            Self::Stacks => "ubsan_standalone",
            Self::OwnSanitizer | Self::Nothing => return Ok(None),
        };
        let name = format!("libclang_rt.{sanitizer}-{}.so", std::env::consts::ARCH);
        let library = toolchain::SANITIZERS.find()?.with_file_name(name);
        Ok(Some(library.canonicalize().map_err(StoreError::reading(&library))?))
    }

    /// As `LD_PRELOAD`. The runtime comes first so that its hooks replace the sanitizer's, and by
    /// its bare name because that variable cannot hold a path with a space.
    fn list(self, settings: &Settings) -> Result<String, HarnessError> {
        let runtime = (self != Self::Nothing).then(|| LIBRARY.to_owned());
        let sanitizer = self.library()?.map(|library| library.display().to_string());
        let users = settings.environment.get("LD_PRELOAD").cloned();
        Ok([runtime, sanitizer, users].into_iter().flatten().collect::<Vec<_>>().join(":"))
    }
}

/// How a Python function or a command is started.
struct Start {
    program: PathBuf,
    /// What the program sees as its own name.
    name: String,
    arguments: Vec<String>,
    readable: Vec<PathBuf>,
    /// The files that make this target what it is.
    code: Vec<PathBuf>,
    /// What else does, without any folder's name.
    description: String,
    preload: Preload,
    /// Of the host itself.
    variables: Vec<(&'static str, String)>,
}

pub(crate) struct Host {
    pub program: PathBuf,
    pub name: String,
    pub arguments: Vec<String>,
    pub readable: Vec<PathBuf>,
    pub preload: Preload,
    variables: Vec<(&'static str, String)>,
    runtime: PathBuf,
    digest: Sha256,
}

impl Host {
    pub fn new(settings: &Settings) -> Result<Self, HarnessError> {
        let runtime = runtime::hosts()?;
        let start = match (&settings.python, &settings.command) {
            (Some(python), None) => python.start(settings)?,
            (None, Some(command)) => command.start(settings, &runtime)?,
            _ => return Err(HarnessError::Binding("choose [python] or [command]".into())),
        };
        let Start {
            program,
            name,
            arguments,
            mut readable,
            mut code,
            description,
            preload,
            variables,
        } = start;
        readable.extend(preload.library()?.into_iter().chain([runtime.clone()]));
        let companions = settings.files.as_ref().map_or(Ok(Vec::new()), Files::layout)?;
        let (companions, names): (Vec<_>, Vec<_>) = companions.into_iter().unzip();
        code.extend(companions);
        code.extend(settings.readable.iter().filter(|path| path.is_file()).cloned());
        code.push(runtime.join(LIBRARY));
        let model = settings.files.as_ref().map(|files| (&files.name, files.confined));
        let mut parts = vec![
            description,
            format!("{preload:?} {model:?} {names:?} {:?}", settings.environment),
        ];
        for file in &code {
            parts.push(Sha256::of_file(file).map_err(StoreError::reading(file))?.to_string());
        }
        let digest = Sha256::of_parts(parts);
        Ok(Self { program, name, arguments, readable, preload, variables, runtime, digest })
    }

    pub fn as_binary(&self) -> Binary {
        let has_asan = matches!(self.preload, Preload::Asan | Preload::OwnSanitizer);
        Binary { digest: self.digest, kind: Kind::Crucible, has_asan, defines_mutator: false }
    }

    /// Whether the runtime is in the process that reads the model.
    pub fn is_inside(&self) -> bool {
        self.preload != Preload::Nothing
    }

    pub fn add_to(&self, variables: &mut BTreeMap<String, String>) {
        for name in THREAD_COUNTS {
            variables.entry(name.into()).or_insert("1".into());
        }
        let runtime = self.runtime.display().to_string();
        let search_path = variables.entry("LD_LIBRARY_PATH".into());
        search_path.and_modify(|path| *path = format!("{runtime}:{path}")).or_insert(runtime);
        variables
            .extend(self.variables.iter().map(|(name, value)| (name.to_string(), value.clone())));
    }
}

/// Writes the file that stands where a linked harness's binary would. With a build record beside
/// it, [`crate::Target::at`] opens it. The paths in `settings` are absolute.
pub fn bind(settings: &Settings, file: &Path) -> Result<(), HarnessError> {
    Ok(store::write_record(file, settings)?)
}

/// A name with a slash is a path, and any other is sought on `PATH`. A link is not followed.
fn find_program(name: &Path) -> Result<PathBuf, HarnessError> {
    let found = which::which(name).ok().and_then(|found| std::path::absolute(found).ok());
    found.ok_or_else(|| {
        let hint = "a path from this file starts with ./";
        HarnessError::Binding(format!("{name:?} is no program that can be run ({hint})"))
    })
}
