//! The harnesses that ship inside the binary: one folder a runtime, described by its `harness.toml`.

use crate::{HarnessError, Settings, settings::parse_toml};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

static HARNESSES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/harnesses");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Registry {
    #[default]
    Crates,
    /// The package's source distribution.
    Pypi,
    /// The upstream archive of Debian's source package.
    Debian,
    /// Its prebuilt form on PyPI.
    Wheel,
    /// An environment from conda-forge, with its own Python.
    Conda,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    #[serde(default)]
    pub registry: Registry,
    #[serde(alias = "crate")]
    pub name: String,
    pub version: String,
    /// Where the runtime's source lies inside the package. Of a prebuilt one, its Python package.
    pub folder: String,
    /// What is installed beside a prebuilt package, each pinned as its client spells it.
    #[serde(default)]
    pub with: Vec<String>,
}

impl Package {
    pub(crate) fn is_prebuilt(&self) -> bool {
        matches!(self.registry, Registry::Wheel | Registry::Conda)
    }
}

impl std::fmt::Display for Package {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

/// One CMake build of some of a runtime's code. Of a prebuilt package, only how to link to it.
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
    /// More arguments for compiling and linking an entry point. `{build}` is the build folder, and
    /// `{source}` the runtime's.
    pub arguments: Vec<String>,
    pub defines: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Support {
    Tested,
    Verified,
    Unavailable,
}

/// The keys of one harness, over those of its runtime.
#[derive(Deserialize)]
struct Row {
    package: Package,
    entry: Option<String>,
    writer: Option<String>,
    support: Support,
    summary: String,
    /// In link order.
    #[serde(default)]
    builds: Vec<String>,
    #[serde(flatten)]
    settings: toml::Table,
}

#[derive(Deserialize)]
struct Runtime {
    #[serde(default)]
    build: BTreeMap<String, Cmake>,
    #[serde(default)]
    harness: BTreeMap<String, toml::Table>,
    #[serde(default)]
    unavailable: BTreeMap<String, Unavailable>,
    #[serde(flatten)]
    shared: toml::Table,
}

#[derive(Clone, Debug)]
pub struct Harness {
    pub name: String,
    pub summary: String,
    pub support: Support,
    /// Its paths are as `harness.toml` has them, until it is built.
    pub settings: Settings,
    pub package: Package,
    pub(crate) builds: Vec<Cmake>,
    /// A C or C++ file: an entry point, or a command's program. A Python function has none.
    pub(crate) entry: Option<String>,
    /// A program that writes seeds and companions with the runtime's own code.
    pub(crate) writer: Option<String>,
    pub(crate) files: &'static Dir<'static>,
}

impl Harness {
    pub(crate) fn runtime(&self) -> String {
        self.files.path().display().to_string()
    }
}

/// A loader that people ask for, and that has no entry point because none could be run.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unavailable {
    #[serde(skip)]
    pub name: String,
    pub summary: String,
    pub reason: String,
}

fn read() -> Result<(Vec<Harness>, Vec<Unavailable>), HarnessError> {
    let (mut harnesses, mut unavailable) = (Vec::new(), Vec::new());
    for files in HARNESSES.dirs() {
        let path = files.path().join("harness.toml");
        let text = files.get_file(&path).map_or(&[][..], |file| file.contents());
        let runtime: Runtime = parse_toml(&path, text)?;
        let refuse = |cause| HarnessError::Settings { path: path.clone(), cause: Box::new(cause) };
        let full = |name| format!("{}/{name}", files.path().display());
        for (name, own) in runtime.harness {
            let build = |name: &String| {
                let missing = || refuse(serde::de::Error::custom(format!("no [build.{name}]")));
                runtime.build.get(name).cloned().ok_or_else(missing)
            };
            let mut keys = runtime.shared.clone();
            keys.extend(own);
            let row: Row = keys.try_into().map_err(refuse)?;
            harnesses.push(Harness {
                name: full(name),
                summary: row.summary,
                support: row.support,
                settings: row.settings.try_into().map_err(refuse)?,
                package: row.package,
                builds: row.builds.iter().map(build).collect::<Result<_, _>>()?,
                entry: row.entry,
                writer: row.writer,
                files,
            });
        }
        let rows = runtime.unavailable.into_iter();
        unavailable.extend(rows.map(|(name, row)| Unavailable { name: full(name), ..row }));
    }
    Ok((harnesses, unavailable))
}

/// Those that can be run.
pub fn all() -> Result<Vec<Harness>, HarnessError> {
    Ok(read()?.0)
}

pub fn unavailable() -> Result<Vec<Unavailable>, HarnessError> {
    Ok(read()?.1)
}

pub fn find(name: &str) -> Result<Harness, HarnessError> {
    let (harnesses, unavailable) = read()?;
    if let Some(row) = unavailable.into_iter().find(|row| row.name.eq_ignore_ascii_case(name)) {
        return Err(HarnessError::Unavailable { name: row.name, reason: row.reason });
    }
    let runtime = format!("{}/", name.split('/').next().unwrap_or(name).to_lowercase());
    let mut known: Vec<_> = harnesses.iter().map(|harness| harness.name.as_str()).collect();
    if known.iter().any(|it| it.starts_with(&runtime)) {
        known.retain(|it| it.starts_with(&runtime));
    }
    let known = known.join(", ");
    let found = harnesses.into_iter().find(|harness| harness.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| HarnessError::Unknown { name: name.into(), known })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toolchain;

    #[test]
    fn each_harness_has_one_entry_point_and_names_only_what_exists() {
        for harness in all().unwrap() {
            let Harness { name, settings, files, .. } = &harness;
            let python = settings.python.as_ref().map(|python| python.entry.display().to_string());
            assert!(harness.entry.is_some() != python.is_some(), "{name}");
            assert!(harness.support != Support::Unavailable && settings.tier.is_some(), "{name}");
            let scripts = harness.builds.iter().flat_map(|build| [&build.script, &build.cargo]);
            for file in scripts.chain([&harness.entry, &harness.writer, &python]).flatten() {
                assert!(files.contains(files.path().join(file)), "{name}: {file}");
            }
            for need in harness.builds.iter().flat_map(|build| &build.needs) {
                assert!(toolchain::OPTIONAL.iter().any(|it| it.name == need), "{name}: {need}");
            }
        }
    }
}
