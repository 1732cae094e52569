//! A store in a folder that every machine has mounted.

use crate::{LARGEST_OBJECT, Remote, RemoteError};
use crucible_evidence::store::{self, StoreError};
use std::{io::ErrorKind::NotFound, path::PathBuf};

pub struct Folder(pub PathBuf);

impl Remote for Folder {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, RemoteError> {
        let read = |key: &String| match store::read_at_most(&self.0.join(key), LARGEST_OBJECT) {
            Err(StoreError::Read { cause, .. }) if cause.kind() == NotFound => Ok(None),
            read => read?.map(Some).ok_or_else(|| RemoteError::TooLarge(key.clone())),
        };
        keys.iter().map(read).collect()
    }

    fn put(&self, objects: Vec<(String, Vec<u8>)>) -> Result<(), RemoteError> {
        let write = |(key, bytes): (_, Vec<u8>)| store::write_durably(&self.0.join(key), &bytes);
        Ok(objects.into_iter().try_for_each(write)?)
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, RemoteError> {
        let folder = self.0.join(folder);
        let files = store::files_below_if_any(&folder)?;
        let direct = files.iter().filter(|file| file.parent() == Some(&folder));
        Ok(direct.filter_map(|file| Some(file.file_name()?.to_string_lossy().into())).collect())
    }
}
