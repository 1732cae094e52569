//! The sidecar in which a harness declares that it catches faults and survives them.

use crate::{
    Sha256,
    store::{self, StoreError},
};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The one build that the declaration is about.
    pub binary: Sha256,
    pub intercepts_faults: bool,
}

impl Manifest {
    pub fn intercepting(binary: Sha256) -> Self {
        Self { binary, intercepts_faults: true }
    }

    pub fn path_beside(binary: &Path) -> PathBuf {
        binary.with_added_extension("manifest.json")
    }

    /// Reads the sidecar if there is one. Whether it still applies is for `observe` to decide.
    pub fn load_beside(binary: &Path) -> Result<Option<Self>, StoreError> {
        store::read_optional_record(&Self::path_beside(binary))
    }

    pub fn write_beside(&self, binary: &Path) -> Result<(), StoreError> {
        store::write_record(&Self::path_beside(binary), self)
    }
}
