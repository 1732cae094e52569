//! Which tool made a file, and from what.

use crucible_evidence::{Isolation, Sha256, store::SCHEMA_VERSION};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Turns the source model into the converted files.
    Converter,
    /// Runs the source model, and is taken to be right.
    Reference,
    /// The runtime under test, on the source model.
    Direct,
    /// The runtime under test, on the converted files.
    Reloaded,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Converter, Self::Reference, Self::Direct, Self::Reloaded];
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["converter", "reference", "direct", "reloaded"][*self as usize])
    }
}

/// A converter or a runtime.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    #[schemars(range(min = 1, max = SCHEMA_VERSION))]
    schema_version: u32,
    #[schemars(length(min = 1))]
    pub name: String,
    /// What the tool says of its version.
    pub version: Option<String>,
    /// Its program and scripts as they were when it ran. They need not be at hand later.
    #[serde(default)]
    pub files: BTreeMap<String, Sha256>,
    /// The variables that it was given. One whose value came from the caller is null.
    #[serde(default)]
    pub environment: BTreeMap<String, Option<String>>,
}

impl Identity {
    pub fn named(name: String) -> Self {
        let (files, environment) = Default::default();
        Self { schema_version: SCHEMA_VERSION, name, version: None, files, environment }
    }
}

/// One use of a converter or a runtime. The lists of hashes follow the manifest's order.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    #[schemars(range(min = 1, max = SCHEMA_VERSION))]
    pub schema_version: u32,
    pub role: Role,
    /// The hash of the tool's identity file.
    pub identity: Sha256,
    /// The files of the model that it read.
    pub model: Vec<Sha256>,
    pub inputs: Vec<Sha256>,
    pub outputs: Vec<Sha256>,
    /// Null where Crucible did not run the tool, and the receipt is its author's word.
    pub invocation: Option<Invocation>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Invocation {
    pub command: Vec<String>,
    pub exit_code: i32,
    pub seconds: f64,
    #[schemars(with = "String")]
    pub isolation: Isolation,
}
