//! A model as files in the target's folder: the one that is mutated, and its companions.

use crate::{HarnessError, Settings};
use crucible_evidence::store::{self, StoreError};
use crucible_process::Launch;
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Component, Path, PathBuf},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Files {
    /// Of the mutated file, within the model's folder.
    pub name: Option<PathBuf>,
    /// A file is copied beside it. Of a folder, the content is.
    pub companions: Vec<PathBuf>,
    /// Opening a file outside the folder is a fault, if the input names it.
    pub confined: bool,
}

impl Default for Files {
    fn default() -> Self {
        Self { name: None, companions: Vec::new(), confined: true }
    }
}

impl Files {
    pub(crate) fn check(&self) -> Result<(), HarnessError> {
        let is_plain = |name: &Path| {
            name.file_name().is_some()
                && name.components().all(|part| matches!(part, Component::Normal(_)))
        };
        match self.name.as_deref().filter(|name| !is_plain(name)) {
            Some(name) => Err(HarnessError::Binding(format!(
                "the name {name:?} under [files] must be a file's path within the model's folder"
            ))),
            None => Ok(()),
        }
    }

    /// Each companion, and its path within the model's folder.
    pub(crate) fn layout(&self) -> Result<Vec<(PathBuf, PathBuf)>, StoreError> {
        let mut layout = Vec::new();
        for companion in &self.companions {
            let base = companion.parent().filter(|_| !companion.is_dir()).unwrap_or(companion);
            for file in store::files_below(companion)? {
                let within = file.strip_prefix(base).unwrap_or(&file).to_owned();
                layout.push((file, within));
            }
        }
        Ok(layout)
    }

    /// The companions that the mutated file takes the place of.
    pub(crate) fn originals(&self, settings: &Settings) -> impl Iterator<Item = PathBuf> {
        let name = name(settings);
        self.companions.iter().filter_map(move |companion| match companion.is_dir() {
            true => Some(companion.join(&name)).filter(|file| file.is_file()),
            false => companion.ends_with(&name).then(|| companion.clone()),
        })
    }
}

/// Many loaders go by the extension, which is most formats' name.
fn name(settings: &Settings) -> PathBuf {
    let given = settings.files.as_ref().and_then(|files| files.name.as_deref());
    let usual = || Path::new("model").with_extension(settings.format.as_deref().unwrap_or("bin"));
    given.map_or_else(usual, |name| name.components().collect())
}

pub(crate) fn is_confined(settings: &Settings) -> bool {
    settings.files.as_ref().map_or(settings.is_hosted(), |files| files.confined)
}

/// Makes the scratch folder the model's. Companions are copied, since some loaders refuse links.
pub(crate) fn place(settings: &Settings, launch: Launch) -> Result<Launch, StoreError> {
    if settings.files.is_none() && !settings.is_hosted() {
        return Ok(launch);
    }
    let folder = launch.scratch();
    let make_room = |file: &Path| fs::create_dir_all(file.parent().unwrap_or(&folder));
    for (file, within) in settings.files.as_ref().map_or(Ok(Vec::new()), Files::layout)? {
        let copy = folder.join(within);
        make_room(&copy)
            .and_then(|()| fs::copy(&file, &copy))
            .map_err(StoreError::writing(&copy))?;
    }
    let model = folder.join(name(settings));
    make_room(&model).map_err(StoreError::writing(&model))?;
    let confined = is_confined(settings).then_some(("CRUCIBLE_CONFINED_TO", &folder));
    Ok(launch.envs([("CRUCIBLE_MODEL", &model)]).envs(confined))
}
