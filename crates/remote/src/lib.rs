//! The store that shards share: a folder or an S3 bucket. Each object is whole or absent.

mod bucket;
mod folder;

use crucible_evidence::store::StoreError;
use std::{fmt, path::PathBuf, str::FromStr};

/// No input can be larger, so a larger object is refused unread.
const LARGEST_OBJECT: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error(transparent)]
    Folder(#[from] StoreError),
    #[error("{0}")]
    Bucket(#[from] object_store::Error),
    #[error("cannot start the S3 client: {0}")]
    Client(std::io::Error),
    #[error(
        "an S3 store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; with \
         --machine-credentials, Crucible asks the cloud for this machine's role instead"
    )]
    NoCredentials,
    #[error("the store's {0} is larger than 256 MiB, so it is not Crucible's")]
    TooLarge(String),
}

impl RemoteError {
    /// Whether waiting is of no use.
    pub fn is_final(&self) -> bool {
        use object_store::Error::{PermissionDenied, Unauthenticated};
        matches!(
            self,
            Self::TooLarge(_) | Self::Bucket(PermissionDenied { .. } | Unauthenticated { .. })
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// An absolute path.
    Folder(PathBuf),
    Bucket {
        name: String,
        prefix: String,
    },
}

/// Keys are relative paths with `/`.
pub trait Remote: Send + Sync {
    /// In the order of the keys, with `None` for one that is absent.
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, RemoteError>;
    /// In any order. After an error, any of them may be stored.
    fn put(&self, objects: Vec<(String, Vec<u8>)>) -> Result<(), RemoteError>;
    /// The names of the objects directly below a key.
    fn list(&self, folder: &str) -> Result<Vec<String>, RemoteError>;
}

impl Location {
    /// Only with `machine_credentials` may a bucket's client ask a cloud's metadata address.
    pub fn open(&self, machine_credentials: bool) -> Result<Box<dyn Remote>, RemoteError> {
        Ok(match self {
            Self::Folder(root) => Box::new(folder::Folder(root.clone())),
            Self::Bucket { name, prefix } => {
                Box::new(bucket::Bucket::open(name, prefix, machine_credentials)?)
            }
        })
    }
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORMS: &str = "a store is a folder's path or s3://BUCKET/PREFIX";
        let Some((scheme, rest)) = text.split_once("://") else {
            return std::path::absolute(text).map(Self::Folder).map_err(|_| FORMS.into());
        };
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
        if !scheme.eq_ignore_ascii_case("s3") || name.is_empty() || !name.chars().all(is_plain) {
            return Err(FORMS.into());
        }
        let prefix = object_store::path::Path::parse(prefix).map_err(|cause| cause.to_string())?;
        Ok(Self::Bucket { name: name.into(), prefix: prefix.into() })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(root) => root.display().fmt(f),
            Self::Bucket { name, prefix } => write!(f, "s3://{name}/{prefix}"),
        }
    }
}
