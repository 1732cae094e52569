//! The part of `harness.toml` that says how a target is treated. A user's entry point has it too.

use crate::HarnessError;
use bytesize::ByteSize;
use crucible_evidence::campaign::{Limits, Tier};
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
    pub tier: Option<Tier>,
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
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: None,
            schema: None,
            root: None,
            seeds: Vec::new(),
            tier: None,
            sanitizers: vec![Sanitizer::Address, Sanitizer::Undefined],
            environment: BTreeMap::new(),
            readable: Vec::new(),
            limits: LimitSettings::default(),
            repair: Vec::new(),
        }
    }
}

impl Default for LimitSettings {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory: ByteSize::gib(2),
            allocation: ByteSize::gib(2),
            output: ByteSize::mib(1),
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
