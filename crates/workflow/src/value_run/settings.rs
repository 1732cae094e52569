//! The file that tells `value-run` which tools to run, and what they may use.

use crate::WorkflowError;
use bytesize::ByteSize;
use crucible_evidence::{
    store::{self, StoreError},
    values::Policy,
};
use crucible_values::{DEFAULT_MAX_BYTES, Names, receipt::Role};
use serde::Deserialize;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

/// Paths are relative to the file's folder.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(skip)]
    pub folder: PathBuf,
    pub model: Option<PathBuf>,
    /// Further files of the model, such as external weights.
    #[serde(default)]
    pub model_files: Vec<PathBuf>,
    #[serde(default)]
    pub inputs: Vec<PathBuf>,
    /// Which of the converter's files is the model, if it writes several.
    pub converted_model: Option<PathBuf>,
    #[serde(default)]
    pub policy: Policy,
    #[serde(default)]
    pub names: Names,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub access: Access,
    converter: ToolSettings,
    reference: ToolSettings,
    direct: ToolSettings,
    reloaded: ToolSettings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolSettings {
    pub command: Vec<String>,
    pub name: Option<String>,
    /// A command that prints the version.
    pub version: Option<Vec<String>>,
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Access {
    pub environment: BTreeMap<String, String>,
    /// Variables to pass on from the caller. Their values are not recorded.
    pub inherit: Vec<String>,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub devices: Vec<PathBuf>,
}

/// For each execution of a tool.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    #[serde(with = "humantime_serde")]
    pub time: Duration,
    pub memory: ByteSize,
    pub file: ByteSize,
    pub output: ByteSize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(600),
            memory: ByteSize::gib(16),
            file: ByteSize(DEFAULT_MAX_BYTES),
            output: ByteSize::mib(1),
        }
    }
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self, WorkflowError> {
        const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);
        let refused = |why: String| WorkflowError::Refused(format!("{}: {why}", path.display()));
        let settings: Self =
            toml::from_slice(&store::read(path)?).map_err(|cause| refused(cause.to_string()))?;
        if settings.limits.time > LONGEST {
            return Err(refused("the longest time is a year".into()));
        }
        let folder = path.canonicalize().map_err(StoreError::reading(path))?;
        Ok(Self { folder: folder.parent().unwrap_or(&folder).into(), ..settings })
    }

    pub fn tool(&self, role: Role) -> &ToolSettings {
        [&self.converter, &self.reference, &self.direct, &self.reloaded][role as usize]
    }
}
