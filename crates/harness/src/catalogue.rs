//! The harnesses that ship inside the binary: one folder a runtime, described by its `harness.toml`.

use crate::{HarnessError, Settings, settings::parse_toml};
use crucible_evidence::campaign::Tier;
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

static HARNESSES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../harnesses");

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    #[serde(rename = "crate")]
    pub name: String,
    pub version: String,
    /// Where the runtime's source lies inside the package.
    pub folder: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cmake {
    pub targets: Vec<String>,
    /// Relative to the build folder, in link order.
    pub libraries: Vec<String>,
    /// Relative to the source.
    pub includes: Vec<String>,
    pub defines: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Support {
    Tested,
    Verified,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    entry: String,
    tier: Tier,
    support: Support,
    summary: String,
}

#[derive(Deserialize)]
struct Runtime {
    package: Package,
    cmake: Cmake,
    harness: BTreeMap<String, Entry>,
    #[serde(flatten)]
    settings: Settings,
}

#[derive(Clone, Debug)]
pub struct Harness {
    pub name: String,
    pub summary: String,
    pub support: Support,
    pub settings: Settings,
    pub package: Package,
    pub(crate) cmake: Cmake,
    pub(crate) entry: String,
    pub(crate) files: &'static Dir<'static>,
}

pub fn all() -> Result<Vec<Harness>, HarnessError> {
    let mut harnesses = Vec::new();
    for files in HARNESSES.dirs() {
        let path = files.path().join("harness.toml");
        let text = files.get_file(&path).map_or(&[][..], |file| file.contents());
        let runtime: Runtime = parse_toml(&path, text)?;
        harnesses.extend(runtime.harness.into_iter().map(|(name, entry)| Harness {
            name: format!("{}/{name}", files.path().display()),
            summary: entry.summary,
            support: entry.support,
            settings: Settings { tier: Some(entry.tier), ..runtime.settings.clone() },
            package: runtime.package.clone(),
            cmake: runtime.cmake.clone(),
            entry: entry.entry,
            files,
        }));
    }
    Ok(harnesses)
}

pub fn find(name: &str) -> Result<Harness, HarnessError> {
    let harnesses = all()?;
    let known =
        harnesses.iter().map(|harness| harness.name.as_str()).collect::<Vec<_>>().join(", ");
    let found = harnesses.into_iter().find(|harness| harness.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| HarnessError::Unknown { name: name.into(), known })
}
