//! The decision that one input is to be examined on one harness.

use crate::{
    ProcessFacts, Sha256,
    store::{self, StoreError},
};
use serde::{Deserialize, Serialize};
use std::path::Path;

const FOLDER: &str = "admissions";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Admission {
    pub input: Sha256,
    pub harness: Sha256,
    /// The command or person that handed the input in.
    pub admitted_by: String,
}

impl Admission {
    pub fn new(input: Sha256, harness: Sha256, admitted_by: impl Into<String>) -> Self {
        Self { input, harness, admitted_by: admitted_by.into() }
    }

    /// Its path within an output folder.
    pub fn place(input: Sha256, harness: Sha256) -> String {
        format!("{FOLDER}/{}/{input}.json", harness.short())
    }

    pub fn save_in(&self, folder: &Path) -> Result<(), StoreError> {
        store::write_record(&folder.join(Self::place(self.input, self.harness)), self)
    }

    pub fn load_from(
        folder: &Path,
        input: Sha256,
        harness: Sha256,
    ) -> Result<Option<Self>, StoreError> {
        store::read_optional_record(&folder.join(Self::place(input, harness)))
    }

    /// An admission of the input for whichever build.
    pub fn load_any(folder: &Path, input: Sha256) -> Result<Option<Self>, StoreError> {
        let builds = folder.join(FOLDER).read_dir().into_iter().flatten().flatten();
        let mut paths = builds.map(|build| build.path().join(format!("{input}.json")));
        paths.find(|path| path.exists()).map(|path| store::read_record(&path)).transpose()
    }

    pub fn covers(&self, facts: &ProcessFacts) -> bool {
        self.input == facts.input && self.harness == facts.binary
    }
}
