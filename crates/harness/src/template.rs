//! The files that a user's own harness starts from.

use crate::HarnessError;
use crucible_evidence::store;
use std::path::{Path, PathBuf};

const FILES: [(&str, &str); 2] = [
    ("entry.cpp", include_str!("../template/entry.cpp")),
    ("harness.toml", include_str!("../template/harness.toml")),
];

/// Returns the entry point's path.
pub fn write(folder: &Path) -> Result<PathBuf, HarnessError> {
    if let Some(taken) = FILES.iter().map(|(name, _)| folder.join(name)).find(|path| path.exists())
    {
        return Err(HarnessError::Exists(taken));
    }
    for (name, text) in FILES {
        store::write(&folder.join(name), text)?;
    }
    Ok(folder.join(FILES[0].0))
}
