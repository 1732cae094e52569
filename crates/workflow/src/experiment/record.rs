//! `trials/ARM/N/trial.json`. It is written last, so a trial is banked whole or not at all.

use super::{design, refuse};
use crate::WorkflowError;
use crucible_evidence::{
    Class, Sha256, Stable,
    experiment::Design,
    store::{self, StoreError},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

const TRIALS: &str = "trials";
pub const FILE: &str = "trial.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub design: Sha256,
    pub arm: String,
    pub number: u16,
    pub seed: u64,
    /// The build of Crucible that ran it.
    pub crucible: Sha256,
    pub corpus: Sha256,
    pub executions: u64,
    /// Milliseconds and the judge's edges, at each moment when they rose.
    pub coverage: Vec<(u64, u64)>,
    pub faults: Faults,
    /// For each stage from the first, the values of the counted field that reached it.
    pub field_values: Vec<BTreeSet<String>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Faults {
    pub crash_files: usize,
    /// Fewer than `crash_files` if they were sampled.
    pub replayed: usize,
    /// Replays that showed neither a fault nor the lack of one.
    pub inconclusive: usize,
    pub identities: BTreeMap<Stable, Identity>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub class: Class,
    pub function: String,
    pub first_ms: u64,
}

/// The seal shows up an edit or damage. It is no signature: anyone can compute it.
#[derive(Serialize, Deserialize)]
struct Sealed {
    seal: Sha256,
    #[serde(flatten)]
    trial: Trial,
}

pub fn folder(experiment: &Path, arm: &str, number: u16) -> PathBuf {
    experiment.join(TRIALS).join(arm).join(number.to_string())
}

impl Trial {
    pub fn edges_at(&self, ms: u64) -> u64 {
        self.coverage.iter().rfind(|(at, _)| *at <= ms).map_or(0, |(_, edges)| *edges)
    }

    pub fn bank(self, experiment: &Path) -> Result<(), StoreError> {
        let path = folder(experiment, &self.arm, self.number).join(FILE);
        store::write_record(&path, &Sealed { seal: self.seal(), trial: self })
    }

    fn seal(&self) -> Sha256 {
        Sha256::of(serde_json::to_vec(self).expect("every key in a trial is a string"))
    }
}

/// Every banked trial. One that does not belong here is an error, and is never skipped.
pub fn load_all(experiment: &Path, design: &Design) -> Result<Vec<Trial>, WorkflowError> {
    let mut trials = Vec::new();
    for arm in subfolders(&experiment.join(TRIALS))? {
        for place in subfolders(&arm)? {
            let path = place.join(FILE);
            let Some(Sealed { seal, trial }) = store::read_optional_record(&path)? else {
                continue;
            };
            let flaw = if seal != trial.seal() {
                "was changed after it was banked"
            } else if trial.design != design::binding(design) {
                "belongs to an experiment under other conditions"
            } else if place != folder(experiment, &trial.arm, trial.number) {
                "is the record of another trial"
            } else {
                trials.push(trial);
                continue;
            };
            return refuse(format!(
                "{} {flaw}; remove its folder to run that trial anew",
                path.display()
            ));
        }
    }
    Ok(trials)
}

fn subfolders(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let paths =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    paths.map_err(StoreError::reading(folder))
}
