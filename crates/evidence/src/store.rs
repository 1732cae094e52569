//! Plain files that are either whole or absent.

use crate::Sha256;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

pub const SCHEMA_VERSION: u32 = 1;

/// Files still being written carry this prefix, and no listing shows them.
const UNFINISHED: &str = ".unfinished-";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error(
        "{path} is damaged or not a record of this kind ({cause}): restore it, or move it away"
    )]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error(
        "{path} has schema version {found}, and this Crucible reads up to {SCHEMA_VERSION}: upgrade Crucible"
    )]
    Newer { path: PathBuf, found: u32 },
    #[error("another Crucible is at work in {0}: wait for it, or choose another --out")]
    Busy(PathBuf),
}

impl StoreError {
    pub fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.into(), cause }
    }

    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }
}

/// A record as it is stored and printed.
#[derive(Serialize)]
pub struct Versioned<T> {
    schema_version: u32,
    #[serde(flatten)]
    record: T,
}

pub fn versioned<T: Serialize>(record: T) -> Versioned<T> {
    Versioned { schema_version: SCHEMA_VERSION, record }
}

/// Lets `fill` write a temporary file, and renames it to `path` once it is whole.
pub fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), StoreError> {
    replace(path, fill, |_| Ok(()))
}

/// Like [`write`], for a file that others rely on even if this machine loses power.
pub fn write_durably(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    replace(path, |file| file.write_all(bytes), fs::File::sync_data)
}

fn replace(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    finish: fn(&fs::File) -> io::Result<()>,
) -> Result<(), StoreError> {
    let attempt = || {
        // A link keeps pointing where it did, and a device or a pipe is written to, not replaced.
        if path.metadata().is_ok_and(|file| !file.is_file()) {
            return fill(&mut fs::File::options().write(true).open(path)?);
        }
        let path = &if path.is_symlink() { path.canonicalize()? } else { path.into() };
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        let mut buffered = io::BufWriter::new(file.as_file_mut());
        fill(&mut buffered)?;
        buffered.flush()?;
        drop(buffered);
        finish(file.as_file())?;
        file.persist(path)?;
        Ok(())
    };
    attempt().map_err(StoreError::writing(path))
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), StoreError> {
    write_with(path, |file| file.write_all(bytes.as_ref()))
}

/// Stores an input in `folder` under its hash.
pub fn write_input(folder: &Path, bytes: &[u8]) -> Result<Sha256, StoreError> {
    let digest = Sha256::of(bytes);
    let path = folder.join(digest.to_string());
    if !path.exists() {
        write(&path, bytes)?;
    }
    Ok(digest)
}

pub fn write_record(path: &Path, record: &impl Serialize) -> Result<(), StoreError> {
    write(path, record_bytes(path, record)?)
}

/// What [`write_record`] would put in `path`.
pub fn record_bytes(path: &Path, record: &impl Serialize) -> Result<Vec<u8>, StoreError> {
    let json = serde_json::to_vec_pretty(&versioned(record)).map_err(io::Error::from);
    let mut json = json.map_err(StoreError::writing(path))?;
    json.push(b'\n');
    Ok(json)
}

pub fn read(path: &Path) -> Result<Vec<u8>, StoreError> {
    fs::read(path).map_err(StoreError::reading(path))
}

/// Without a byte order mark.
pub fn read_text(path: &Path) -> Result<String, StoreError> {
    let text = fs::read_to_string(path).map_err(StoreError::reading(path))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// `None` if there is more than `limit`. A pipe or a device has no size to ask for.
pub fn read_at_most(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, StoreError> {
    let mut bytes = Vec::new();
    let read =
        |file: fs::File| io::Read::read_to_end(&mut io::Read::take(file, limit + 1), &mut bytes);
    let len = fs::File::open(path).and_then(read).map_err(StoreError::reading(path))?;
    Ok((len as u64 <= limit).then_some(bytes))
}

pub fn read_record<T: DeserializeOwned>(path: &Path) -> Result<T, StoreError> {
    parse_record(path, &read(path)?)
}

/// Like [`read_record`], for bytes that were read from `path` already.
pub fn parse_record<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T, StoreError> {
    #[derive(Deserialize)]
    struct Version {
        schema_version: u32,
    }

    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let damaged = |cause| StoreError::Damaged { path: path.into(), cause };
    let Version { schema_version: found } = serde_json::from_slice(json).map_err(damaged)?;
    if found > SCHEMA_VERSION {
        return Err(StoreError::Newer { path: path.into(), found });
    }
    serde_json::from_slice(json).map_err(damaged)
}

/// Like [`read_record`], for a record that need not exist yet.
pub fn read_optional_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    path.exists().then(|| read_record(path)).transpose()
}

/// One process's hold on an output folder. It ends with the process, however that ends.
pub struct Lock {
    _file: fs::File,
}

/// Claims `folder`, and removes what a killed run left half written.
pub fn lock(folder: &Path) -> Result<Lock, StoreError> {
    let file = fs::create_dir_all(folder)
        .and_then(|()| fs::File::create(folder.join(".lock")))
        .map_err(StoreError::writing(folder))?;
    file.try_lock().map_err(|error| match error {
        fs::TryLockError::WouldBlock => StoreError::Busy(folder.into()),
        fs::TryLockError::Error(cause) => StoreError::Write { path: folder.into(), cause },
    })?;
    for entry in walkdir::WalkDir::new(folder).max_depth(3).into_iter().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes()) {
            fs::remove_file(entry.path()).map_err(StoreError::writing(entry.path()))?;
        }
    }
    Ok(Lock { _file: file })
}

/// The files below `folder`, sorted, without hidden ones.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(visible) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(folder).to_owned();
            let cause =
                error.into_io_error().unwrap_or_else(|| io::Error::other("links form a loop"));
            StoreError::Read { path, cause }
        })?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Like [`files_below`], for a folder that need not exist yet.
pub fn files_below_if_any(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let exists = folder.try_exists().map_err(StoreError::reading(folder))?;
    if exists { files_below(folder) } else { Ok(Vec::new()) }
}
