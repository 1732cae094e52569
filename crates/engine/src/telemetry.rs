//! `strategies.json`: what each strategy did, over every run of a campaign.

use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::Path};

/// Strategies are stacked, so a result counts for each one in the stack: co-occurrence, not cause.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StrategyCounts {
    pub applications: u64,
    pub solo_applications: u64,
    pub declines: u64,
    /// Mutants with names, types and shapes that their worker had not made before.
    pub new_structures: u64,
    /// Mutants that joined the corpus.
    pub new_coverage: u64,
    pub new_edges: u64,
    pub seconds: f64,
    /// The kept crashes that it had a part in.
    pub crashes: Vec<Sha256>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Telemetry {
    pub strategies: BTreeMap<String, StrategyCounts>,
}

impl Telemetry {
    const FILE: &str = "strategies.json";

    pub fn load(folder: &Path) -> Result<Self, StoreError> {
        Ok(store::read_optional_record(&folder.join(Self::FILE))?.unwrap_or_default())
    }

    pub(crate) fn save(&self, folder: &Path) -> Result<(), StoreError> {
        store::write_record(&folder.join(Self::FILE), self)
    }

    pub(crate) fn add(&mut self, name: &str, counts: StrategyCounts) {
        let total = self.strategies.entry(name.into()).or_default();
        total.applications += counts.applications;
        total.solo_applications += counts.solo_applications;
        total.declines += counts.declines;
        total.new_structures += counts.new_structures;
        total.new_coverage += counts.new_coverage;
        total.new_edges += counts.new_edges;
        total.seconds += counts.seconds;
        total.crashes.extend(counts.crashes);
    }
}
