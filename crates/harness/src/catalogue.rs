//! The harnesses that ship inside the binary: one folder a runtime, described by its `harness.toml`.

use crate::{HarnessError, Settings, settings::parse_toml};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

static HARNESSES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../harnesses");

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Registry {
    #[default]
    Crates,
    /// The package's source distribution.
    Pypi,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    #[serde(default)]
    pub registry: Registry,
    #[serde(alias = "crate")]
    pub name: String,
    pub version: String,
    /// Where the runtime's source lies inside the package.
    pub folder: String,
}

/// One CMake build of some of a runtime's code.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cmake {
    /// A CMake script beside `harness.toml` that stands in for the runtime's own `CMakeLists.txt`.
    /// It finds the runtime at `${SOURCE}`.
    pub script: Option<String>,
    /// A cargo manifest beside `harness.toml`, built instead of any CMake project. It makes a static
    /// library of the `.rs` files there, and finds the runtime at `"{source}"`.
    pub cargo: Option<String>,
    /// What must be installed, beyond what every build needs, as `crucible doctor` names it.
    pub needs: Vec<String>,
    pub targets: Vec<String>,
    /// The targets of a larger build with the same defines, whose folder and objects this one shares.
    pub part_of: Option<Vec<String>>,
    /// Relative to the build folder, in link order.
    pub libraries: Vec<String>,
    /// Relative to the source.
    pub includes: Vec<String>,
    /// More arguments for compiling and linking an entry point. `{build}` is the build folder.
    pub arguments: Vec<String>,
    pub defines: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Support {
    Tested,
    Verified,
}

#[derive(Deserialize)]
struct Entry {
    entry: String,
    support: Support,
    summary: String,
    /// In link order.
    builds: Vec<String>,
    /// Each takes the place of the runtime's setting of that name.
    #[serde(flatten)]
    settings: toml::Table,
}

#[derive(Deserialize)]
struct Runtime {
    package: Package,
    build: BTreeMap<String, Cmake>,
    harness: BTreeMap<String, Entry>,
    #[serde(flatten)]
    settings: toml::Table,
}

#[derive(Clone, Debug)]
pub struct Harness {
    pub name: String,
    pub summary: String,
    pub support: Support,
    pub settings: Settings,
    pub package: Package,
    pub(crate) builds: Vec<Cmake>,
    pub(crate) entry: String,
    pub(crate) files: &'static Dir<'static>,
}

pub fn all() -> Result<Vec<Harness>, HarnessError> {
    let mut harnesses = Vec::new();
    for files in HARNESSES.dirs() {
        let path = files.path().join("harness.toml");
        let text = files.get_file(&path).map_or(&[][..], |file| file.contents());
        let runtime: Runtime = parse_toml(&path, text)?;
        let refuse = |cause| HarnessError::Settings { path: path.clone(), cause: Box::new(cause) };
        for (name, entry) in runtime.harness {
            let build = |name: &String| {
                let missing = || refuse(serde::de::Error::custom(format!("no [build.{name}]")));
                runtime.build.get(name).cloned().ok_or_else(missing)
            };
            let mut settings = runtime.settings.clone();
            settings.extend(entry.settings);
            harnesses.push(Harness {
                name: format!("{}/{name}", files.path().display()),
                summary: entry.summary,
                support: entry.support,
                settings: settings.try_into().map_err(refuse)?,
                package: runtime.package.clone(),
                builds: entry.builds.iter().map(build).collect::<Result<_, _>>()?,
                entry: entry.entry,
                files,
            });
        }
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
