//! Folders of build products, each named by the hash of all that goes into it.

use crate::HarnessError;
use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use include_dir::Dir;
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

const DONE: &str = ".done";

pub fn cache_folder() -> Result<PathBuf, HarnessError> {
    let chosen =
        std::env::var_os("CRUCIBLE_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = chosen
        .or_else(|| Some(dirs::cache_dir()?.join("crucible")))
        .ok_or(HarnessError::NoCache)?;
    Ok(std::path::absolute(&folder).map_err(StoreError::reading(&folder))?)
}

/// One folder of the cache, locked against other Crucible processes.
pub(crate) struct Slot {
    pub folder: PathBuf,
    _lock: File,
}

impl Slot {
    pub fn open(
        kind: &str,
        label: &str,
        ingredients: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Self, HarnessError> {
        crate::cache_upkeep::hold(kind)?;
        let key = Sha256::of_parts(ingredients).short();
        let folder = cache_folder()?.join(kind).join(format!("{}-{key}", label.replace('/', "-")));
        let lock = fs::create_dir_all(&folder)
            .and_then(|()| File::create(folder.join(".lock")))
            .and_then(|lock| lock.lock().map(|()| lock))
            .map_err(StoreError::writing(&folder))?;
        Ok(Self { folder, _lock: lock })
    }

    /// Makes [`Self::once`] run again.
    pub fn forget(&self) -> Result<(), HarnessError> {
        let done = self.folder.join(DONE);
        if done.exists() {
            fs::remove_file(&done).map_err(StoreError::writing(&done))?;
        }
        Ok(())
    }

    /// Runs `fill` unless it has once run to its end here.
    pub fn once(
        self,
        fill: impl FnOnce(&Path) -> Result<(), HarnessError>,
    ) -> Result<PathBuf, HarnessError> {
        self.part_once("", fill)
    }

    /// Like [`Self::once`], for a part of the folder's content.
    pub fn part_once(
        self,
        part: &str,
        fill: impl FnOnce(&Path) -> Result<(), HarnessError>,
    ) -> Result<PathBuf, HarnessError> {
        let done = self.folder.join(format!("{DONE}{part}"));
        if !done.exists() && !self.folder.join(DONE).exists() {
            fill(&self.folder)?;
            store::write(&done, "")?;
        }
        Ok(self.folder)
    }
}

/// Writes embedded files out, where the compiler and later a report can read them.
pub(crate) fn unpack(label: &str, embedded: &Dir<'_>) -> Result<PathBuf, HarnessError> {
    let files: Vec<_> = embedded.files().collect();
    Slot::open("sources", label, files.iter().map(|file| file.contents()))?.once(|folder| {
        for file in files {
            store::write(
                &folder.join(file.path().file_name().unwrap_or_default()),
                file.contents(),
            )?;
        }
        Ok(())
    })
}
