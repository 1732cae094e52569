//! The part of `harness.toml` that says how a target is treated. A user's entry point has it too.

use crate::{Command, Files, HarnessError, Preload, Python};
use bytesize::ByteSize;
use crucible_evidence::{
    campaign::{Feedback, Limits, Tier},
    store::StoreError,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub format: Option<String>,
    /// A protobuf descriptor set or a FlatBuffers schema, and the type in it of a whole file.
    pub schema: Option<PathBuf>,
    pub root: Option<String>,
    /// The generated seeds that suit the target, by name. Empty means all of them.
    pub seeds: Vec<String>,
    /// Files and folders of further seeds.
    pub seed_files: Vec<PathBuf>,
    pub tier: Option<Tier>,
    /// The entry point calls a prebuilt library.
    pub black_box: bool,
    pub python: Option<Python>,
    pub command: Option<Command>,
    /// For `python` and `command`. By default it follows from what the program carries.
    pub preload: Option<Preload>,
    pub files: Option<Files>,
    pub sanitizers: Vec<Sanitizer>,
    pub environment: BTreeMap<String, String>,
    /// Files and folders that the target may read, besides itself and the system's.
    pub readable: Vec<PathBuf>,
    pub limits: LimitSettings,
    pub repair: Vec<RepairRule>,
}

/// When the target says something that `message` matches, `edit` is made. In `name` and `value`,
/// `$1` stands for the pattern's first group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RepairRule {
    pub message: String,
    pub edit: String,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sanitizer {
    Address,
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitSettings {
    #[serde(with = "humantime_serde")]
    pub time: Duration,
    pub memory: ByteSize,
    pub allocation: ByteSize,
    pub output: ByteSize,
    pub scratch: ByteSize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: None,
            schema: None,
            root: None,
            seeds: Vec::new(),
            seed_files: Vec::new(),
            tier: None,
            black_box: false,
            python: None,
            command: None,
            preload: None,
            files: None,
            sanitizers: vec![Sanitizer::Address, Sanitizer::Undefined],
            environment: BTreeMap::new(),
            readable: Vec::new(),
            limits: LimitSettings::default(),
            repair: Vec::new(),
        }
    }
}

impl Settings {
    /// The target is a Python function or a command, and no binary that carries an engine.
    pub fn is_hosted(&self) -> bool {
        self.python.is_some() || self.command.is_some()
    }

    /// As declared. A Python module that turns out to be instrumented gives coverage all the same.
    pub fn feedback(&self) -> Feedback {
        if self.black_box || self.is_hosted() { Feedback::BlackBox } else { Feedback::Instrumented }
    }

    /// `seed_files`, and the companions' own copy of the mutated file.
    pub fn seed_paths(&self) -> Vec<PathBuf> {
        let originals = self.files.iter().flat_map(|files| files.originals(self));
        self.seed_files.iter().cloned().chain(originals).collect()
    }

    /// Makes every path absolute, seen from `folder`. Each must exist.
    pub(crate) fn anchor(&mut self, folder: &Path) -> Result<(), StoreError> {
        let mut paths: Vec<&mut PathBuf> = self.readable.iter_mut().collect();
        paths.extend(self.schema.iter_mut().chain(&mut self.seed_files));
        // Links keep their names: that of a virtual environment's Python, or of a companion.
        let mut named: Vec<_> = self.files.iter_mut().flat_map(|it| &mut it.companions).collect();
        if let Some(Python { entry, path, interpreter, .. }) = &mut self.python {
            paths.extend(path.iter_mut().chain([entry]));
            named.extend(Some(interpreter).filter(|name| name.components().count() > 1));
        }
        for path in paths {
            let joined = folder.join(&*path);
            *path = joined.canonicalize().map_err(StoreError::reading(&joined))?;
        }
        for path in named {
            *path = anchored(folder, path)?;
        }
        let is_relative = |word: &&mut String| word.starts_with("./") || word.starts_with("../");
        for word in self.command.iter_mut().flat_map(|it| &mut it.run).filter(is_relative) {
            *word = anchored(folder, Path::new(word))?.display().to_string();
        }
        Ok(())
    }
}

fn anchored(folder: &Path, path: &Path) -> Result<PathBuf, StoreError> {
    let path = folder.join(path);
    let real = path.canonicalize().map_err(StoreError::reading(&path))?;
    let parent = path.parent().and_then(|parent| parent.canonicalize().ok());
    Ok(parent.zip(path.file_name()).map_or(real, |(parent, name)| parent.join(name)))
}

impl Default for LimitSettings {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory: ByteSize::gib(2),
            allocation: ByteSize::gib(2),
            output: ByteSize::mib(1),
            scratch: ByteSize(crucible_process::SCRATCH_LIMIT),
        }
    }
}

impl LimitSettings {
    pub fn record(&self) -> Limits {
        Limits {
            time_ms: self.time.as_millis() as u64,
            memory_bytes: self.memory.0,
            allocation_bytes: self.allocation.0,
            output_bytes: self.output.0,
        }
    }
}

pub(crate) fn parse_toml<T: DeserializeOwned>(
    path: &Path,
    bytes: &[u8],
) -> Result<T, HarnessError> {
    toml::from_slice(bytes)
        .map_err(|cause| HarnessError::Settings { path: path.into(), cause: cause.into() })
}
