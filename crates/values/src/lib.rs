//! Tensor comparison and its receipts. Nothing here starts a process.
//!
//! Each file is read once, into buffers that are both hashed and compared, so a verdict is always
//! about the bytes that its hashes name.

mod diff;
mod element;
mod feed;
mod file;
pub mod manifest;
pub mod matrix;
mod meeting;
mod numbers;
mod pairing;
mod parallel;
pub mod receipt;
pub mod roundtrip;

pub use diff::{Request, diff};
pub use pairing::Names;
pub use parallel::parallel_map;

use crucible_evidence::store::StoreError;
use std::path::PathBuf;

/// The most that one file may hold, unpacked, unless the user says otherwise.
pub const DEFAULT_MAX_BYTES: u64 = 64 << 30;
/// No flag or manifest allows more for one file.
pub const CEILING_BYTES: u64 = 1 << 40;

/// Why there is no verdict.
#[derive(Debug, thiserror::Error)]
pub enum ValuesError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{path}: {cause}")]
    File { path: PathBuf, cause: Unreadable },
    #[error("{0}")]
    Refused(String),
}

/// Why a file cannot be read in exactly one way.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it holds {size} bytes, over the limit of {limit}")]
    TooLarge { size: u64, limit: u64 },
    #[error("it is cut short")]
    CutShort,
    #[error("it changed while it was read")]
    Changed,
    #[error("its SHA-256 is {found}, and the manifest says {bound}")]
    OtherHash { found: crucible_evidence::Sha256, bound: crucible_evidence::Sha256 },
    #[error("the type {0} is not one that Crucible compares")]
    Unsupported(String),
    #[error("{0}")]
    Malformed(String),
    #[error("{name:?}: {cause}")]
    Within { name: String, cause: Box<Unreadable> },
    #[error("the other file could not be read")]
    Abandoned,
}

impl Unreadable {
    fn malformed(why: impl Into<String>) -> Self {
        Self::Malformed(why.into())
    }

    fn within(self, name: Option<&str>) -> Self {
        match (self, name) {
            (cause @ Self::Abandoned, _) | (cause, None) => cause,
            (cause, Some(name)) => Self::Within { name: name.into(), cause: cause.into() },
        }
    }

    fn of(self, path: &std::path::Path) -> ValuesError {
        ValuesError::File { path: path.into(), cause: self }
    }
}

/// The JSON Schema of each manifest and receipt, under its file name.
pub fn schemas() -> [(&'static str, schemars::Schema); 4] {
    [
        ("value-matrix.schema.json", schemars::schema_for!(matrix::Manifest)),
        ("value-roundtrip.schema.json", schemars::schema_for!(roundtrip::Manifest)),
        ("value-identity.schema.json", schemars::schema_for!(receipt::Identity)),
        ("value-receipt.schema.json", schemars::schema_for!(receipt::Receipt)),
    ]
}
