//! A Python function, imported once by `runtime/hosted/driver.py` in the user's own interpreter.

use super::{Preload, Start, find_program};
use crate::{
    HarnessError, Settings,
    build::runtime::{PYTHON_DRIVER, hosted_sources},
};
use crucible_evidence::store::{self, StoreError};
use crucible_process::Tool;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const WHERE_IT_IS: &str =
    r"import sys; print(sys.executable, sys.prefix, sys.base_prefix, *sys.path, sep='\0', end='')";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Python {
    pub entry: PathBuf,
    pub function: String,
    pub argument: Argument,
    pub interpreter: PathBuf,
    /// Folders to import from, before any other.
    pub path: Vec<PathBuf>,
    /// The exceptions by which the function refuses a model.
    pub rejections: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Argument {
    Path,
    Bytes,
}

impl Default for Python {
    fn default() -> Self {
        Self {
            entry: "load.py".into(),
            function: "load".into(),
            argument: Argument::Path,
            interpreter: "python3".into(),
            path: Vec::new(),
            rejections: Vec::new(),
        }
    }
}

/// What the interpreter says of itself.
struct Installation {
    executable: String,
    prefixes: Vec<PathBuf>,
    /// All that the entry point imports from, in order.
    path: Vec<PathBuf>,
}

impl Python {
    fn installation(&self) -> Result<Installation, HarnessError> {
        // A PYTHONPATH of `.` would open the whole working folder to the target.
        let said = Tool::new(find_program(&self.interpreter)?).args(["-Ec", WHERE_IT_IS]).run()?;
        let mut said = said.split('\0');
        let executable = said.next().unwrap_or_default().into();
        let prefixes = said.by_ref().take(2).map(Into::into).collect();
        let own = self.path.iter().map(PathBuf::as_path).chain(self.entry.parent());
        let path = own.chain(said.map(Path::new)).filter(|it| it.is_absolute() && it.exists());
        Ok(Installation { executable, prefixes, path: path.map(Into::into).collect() })
    }

    fn driver_arguments(&self, installation: &Installation) -> Result<Vec<String>, HarnessError> {
        let settings = Self { path: installation.path.clone(), ..self.clone() };
        let settings = serde_json::to_string(&settings)
            .map_err(|cause| HarnessError::Binding(format!("[python]: {cause}")))?;
        let driver = hosted_sources()?.join(PYTHON_DRIVER).display().to_string();
        // Unbuffered, and without writing compiled files.
        Ok(vec!["-uB".into(), driver, settings])
    }

    pub(super) fn start(&self, settings: &Settings) -> Result<Start, HarnessError> {
        let preload = settings.preload.unwrap_or(Preload::Asan);
        if preload == Preload::Nothing {
            let why = "Python needs Crucible's runtime; the least to preload is \"stacks\"";
            return Err(HarnessError::Binding(why.into()));
        }
        let installation = self.installation()?;
        let arguments = self.driver_arguments(&installation)?;
        let Installation { executable, prefixes, path } = installation;
        let driver = hosted_sources()?.join(PYTHON_DRIVER);
        let mut code = vec![executable.clone().into(), self.entry.clone(), driver.clone()];
        let is_standard = |folder: &&PathBuf| {
            folder.join("os.py").exists() || folder.ends_with("lib-dynload") || !folder.is_dir()
        };
        for folder in path.iter().filter(|folder| !is_standard(folder)) {
            code.extend(modules_in(folder)?);
        }
        let parts = prefixes.iter().flat_map(|prefix| installed_parts(prefix));
        let readable = parts.chain(path).chain([driver]).collect();
        Ok(Start {
            program: executable.clone().into(),
            // A virtual environment is found by this name, and the program is what it links to.
            name: executable,
            arguments,
            readable,
            code,
            description: format!("{} {:?} {:?}", self.function, self.argument, self.rejections),
            preload,
            variables: vec![
                ("LD_PRELOAD", preload.list(settings)?),
                ("PYTHONHASHSEED", "0".into()),
                ("PYTHONUTF8", "1".into()),
            ],
        })
    }
}

/// What a program needs of its prefix. The rest may be the project that a virtual environment is in.
pub fn installed_parts(prefix: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let parts = ["bin", "lib", "lib64", "pyvenv.cfg"].map(|part| prefix.join(part));
    parts.into_iter().filter(|part| part.exists())
}

/// The files that stand for all that can be imported from `folder`. An installer's `RECORD` holds
/// the hash of each file of its package, which spares reading gigabytes.
fn modules_in(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let listing = folder.read_dir().map_err(StoreError::reading(folder))?;
    let mut entries: Vec<PathBuf> = listing.flatten().map(|entry| entry.path()).collect();
    entries.sort();
    let is_code = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        file.is_file() && (name.ends_with(".py") || name.ends_with(".so") || name.contains(".so."))
    };
    let records = entries.iter().map(|entry| entry.join("RECORD")).filter(|file| file.is_file());
    let mut files: Vec<PathBuf> = records.collect();
    let installed = !files.is_empty();
    for entry in entries {
        if !installed && entry.join("__init__.py").is_file() {
            files.extend(store::files_below(&entry)?.into_iter().filter(is_code));
        } else if is_code(&entry) {
            files.push(entry);
        }
    }
    Ok(files)
}

/// Calls the entry point's `seeds(folder)`, with the user's rights: it is trusted as a build step is.
pub fn write_seeds(python: &Python, folder: &Path) -> Result<(), HarnessError> {
    std::fs::create_dir_all(folder).map_err(StoreError::writing(folder))?;
    let installation = python.installation()?;
    let arguments = python.driver_arguments(&installation)?;
    Tool::new(&installation.executable).folder(folder).args(arguments).arg(folder).run()?;
    Ok(())
}
