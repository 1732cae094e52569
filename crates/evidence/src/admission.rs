//! The decision that one input is to be examined on one harness.

use crate::{ProcessFacts, Sha256};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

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

    /// Where an output folder keeps the admission of this input.
    pub fn path_in(folder: &Path, input: Sha256) -> PathBuf {
        folder.join(format!("admissions/{input}.json"))
    }

    pub fn covers(&self, facts: &ProcessFacts) -> bool {
        self.input == facts.input && self.harness == facts.binary
    }
}
