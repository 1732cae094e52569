//! Listing and removing what Crucible put into its cache, which may share a folder with anything.

use crate::{HarnessError, cache_folder};
use crucible_evidence::store::StoreError;
use serde::Serialize;
use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    sync::OnceLock,
};
use walkdir::WalkDir;

/// The folders that hold slots, and how far below each they lie.
const KINDS: [(&str, usize); 8] = [
    ("harnesses", 2),
    ("libraries", 1),
    ("objects", 1),
    ("packages", 1),
    ("programs", 1),
    ("sources", 1),
    ("tools", 1),
    ("written", 1),
];

#[derive(Debug, Serialize)]
pub struct Entry {
    pub kind: &'static str,
    pub path: PathBuf,
    pub bytes: u64,
}

/// Keeps [`clean`] away until this process ends, since a slot's files are used long after it is built.
pub(crate) fn hold(kind: &str) -> Result<(), HarnessError> {
    static HELD: OnceLock<File> = OnceLock::new();
    debug_assert!(KINDS.iter().any(|(known, _)| kind.starts_with(known)), "{kind} is not listed");
    if HELD.get().is_none() {
        let cache = cache_folder()?;
        let folder = fs::create_dir_all(&cache)
            .and_then(|()| File::open(&cache))
            .and_then(|folder| folder.lock_shared().map(|()| folder))
            .map_err(StoreError::writing(&cache))?;
        HELD.get_or_init(|| folder);
    }
    Ok(())
}

/// A slot is named `LABEL-HASH`, and holds the empty file by which it is locked.
fn is_slot(entry: &walkdir::DirEntry) -> bool {
    let hash = entry.file_name().to_str().and_then(|name| Some(name.rsplit_once('-')?.1));
    let lock = entry.path().join(".lock").symlink_metadata();
    entry.file_type().is_dir()
        && hash.is_some_and(|hash| hash.len() == 16 && hash.bytes().all(|c| c.is_ascii_hexdigit()))
        && lock.is_ok_and(|lock| lock.is_file() && lock.len() == 0)
}

/// No link is followed.
pub fn entries(cache: &Path) -> Result<Vec<Entry>, StoreError> {
    let mut entries = Vec::new();
    for (kind, depth) in KINDS {
        let folder = cache.join(kind);
        if !folder.symlink_metadata().is_ok_and(|folder| folder.is_dir()) {
            continue;
        }
        for found in WalkDir::new(&folder).min_depth(depth).max_depth(depth).sort_by_file_name() {
            let found = found.map_err(|cause| StoreError::reading(&folder)(cause.into()))?;
            if is_slot(&found) {
                let files = WalkDir::new(found.path()).into_iter().flatten();
                let sizes = files.filter_map(|file| file.metadata().ok()).filter(|it| it.is_file());
                let bytes = sizes.map(|file| file.len()).sum();
                entries.push(Entry { kind, path: found.into_path(), bytes });
            }
        }
    }
    Ok(entries)
}

fn claim(path: &Path, cache: &Path) -> Result<File, HarnessError> {
    let file = File::open(path).map_err(StoreError::reading(path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(HarnessError::CacheInUse(cache.into())),
        Err(TryLockError::Error(cause)) => Err(StoreError::writing(path)(cause).into()),
    }
}

/// The lock goes last, so that what a kill leaves is still known for a slot.
fn remove_slot(slot: &Path) -> std::io::Result<()> {
    for entry in slot.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if entry.file_name() != ".lock" {
            fs::remove_file(entry.path())?;
        }
    }
    fs::remove_dir_all(slot)
}

/// Removes every slot, or none if one is in use. Returns what it removed.
pub fn clean(cache: &Path) -> Result<Vec<Entry>, HarnessError> {
    if !cache.exists() {
        return Ok(Vec::new());
    }
    let _whole = claim(cache, cache)?;
    let entries = entries(cache)?;
    entries.iter().try_for_each(|entry| claim(&entry.path.join(".lock"), cache).map(drop))?;
    for Entry { path, .. } in &entries {
        // Under its own name, a slot that a kill left half removed could pass for a whole one.
        let doomed =
            path.with_file_name(format!(".{}", path.file_name().unwrap_or_default().display()));
        fs::rename(path, &doomed)
            .and_then(|()| remove_slot(&doomed))
            .map_err(StoreError::writing(path))?;
    }
    Ok(entries)
}
