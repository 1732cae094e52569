//! What all manifests share: files bound by their hashes, limits, reading and writing.

use crate::{CEILING_BYTES, DEFAULT_MAX_BYTES, Names, Unreadable, ValuesError, file::Source};
use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::path::{Path, PathBuf};

const MAX_RECORD_BYTES: u64 = 128 << 20;
/// No manifest makes Crucible read more.
pub const CEILING_TOTAL_BYTES: u64 = 16 << 40;

/// A file, and the hash that it must have.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bound {
    /// Relative to the manifest's folder.
    pub path: PathBuf,
    pub sha256: Sha256,
}

impl Bound {
    /// Hashes the file. The path is absolute until a manifest is written.
    pub fn of(path: &Path) -> Result<Self, ValuesError> {
        let sha256 = hash(path, CEILING_BYTES)?;
        Ok(Self { path: located(path)?, sha256 })
    }

    pub(crate) fn relative_to(&self, folder: &Path) -> Self {
        let path = pathdiff::diff_paths(&self.path, folder).unwrap_or_else(|| self.path.clone());
        Self { path, sha256: self.sha256 }
    }

    fn expect(&self, found: Sha256, path: &Path) -> Result<(), ValuesError> {
        match found == self.sha256 {
            true => Ok(()),
            false => Err(Unreadable::OtherHash { found, bound: self.sha256 }.of(path)),
        }
    }

    pub(crate) fn verify(&self, folder: &Path, limit: u64) -> Result<(), ValuesError> {
        let path = folder.join(&self.path);
        self.expect(hash(&path, limit)?, &path)
    }

    /// The record in the very bytes that were verified.
    pub(crate) fn record<T: DeserializeOwned>(&self, folder: &Path) -> Result<T, ValuesError> {
        let path = folder.join(&self.path);
        let bytes = read(&path)?;
        self.expect(Sha256::of(&bytes), &path)?;
        Ok(store::parse_record(&path, &bytes)?)
    }

    /// Zero for a file that is gone, which shows when it is opened.
    pub(crate) fn size(&self, folder: &Path) -> u64 {
        folder.join(&self.path).metadata().map_or(0, |file| file.len())
    }
}

/// An absolute path without links in its folders. The file's own name stays, link or not.
pub fn located(path: &Path) -> Result<PathBuf, StoreError> {
    let absolute = std::path::absolute(path).and_then(|path| match path.file_name() {
        Some(name) => Ok(path.parent().unwrap_or(&path).canonicalize()?.join(name)),
        None => path.canonicalize(),
    });
    absolute.map_err(StoreError::reading(path))
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The most that one file may hold, unpacked.
    #[schemars(range(max = CEILING_BYTES))]
    pub max_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_bytes: DEFAULT_MAX_BYTES }
    }
}

pub(crate) fn within(what: &str, value: u64, limit: u64) -> Result<(), ValuesError> {
    match value <= limit {
        true => Ok(()),
        false => Err(ValuesError::Refused(format!("{what} is {value}, over the limit of {limit}"))),
    }
}

fn hash(path: &Path, limit: u64) -> Result<Sha256, ValuesError> {
    Source::open(path, limit).and_then(|it| it.stream().finish()).map_err(|cause| cause.of(path))
}

fn read(path: &Path) -> Result<Vec<u8>, ValuesError> {
    let bytes = Source::open(path, MAX_RECORD_BYTES).and_then(|source| {
        let mut bytes = vec![0; source.len() as usize];
        source.read_at(0, &mut bytes).map(|()| bytes)
    });
    bytes.map_err(|cause| cause.of(path))
}

/// A JSON object of names.
pub fn read_names(path: &Path) -> Result<Names, ValuesError> {
    let bytes = read(path)?;
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).map_err(
        |cause| Unreadable::Malformed(format!("it is no JSON object of names: {cause}")).of(path),
    )
}

/// A manifest, its hash, and the folder at which its paths start.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<(T, Sha256, PathBuf), ValuesError> {
    let bytes = read(path)?;
    let real = if path.is_symlink() { path.canonicalize() } else { Ok(path.into()) };
    let folder = real.map_err(StoreError::reading(path))?.with_file_name("");
    Ok((store::parse_record(path, &bytes)?, Sha256::of(&bytes), folder))
}

/// Makes the folder of a manifest that is about to be written, and gives its real path.
pub(crate) fn folder_for(path: &Path) -> Result<PathBuf, StoreError> {
    let folder = path.canonicalize().or_else(|_| std::path::absolute(path)).and_then(|path| {
        let folder = path.with_file_name("");
        std::fs::create_dir_all(&folder).and_then(|()| folder.canonicalize())
    });
    folder.map_err(StoreError::writing(path))
}

pub(crate) fn save(path: &Path, record: &impl Serialize) -> Result<Bound, StoreError> {
    let text = serde_json::to_string_pretty(record).map_err(std::io::Error::from);
    let text = text.map_err(StoreError::writing(path))? + "\n";
    store::write(path, &text)?;
    Ok(Bound { path: path.into(), sha256: Sha256::of(&text) })
}
