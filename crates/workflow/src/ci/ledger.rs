//! `ci.json`: every fault that a run has seen or was told of, and what became of it.

use super::sighting::{Identity, Sighting};
use crate::WorkflowError;
use crucible_evidence::{Sha256, Stable, findings::Status};
use crucible_triage::decisions::{Decisions, Ruling};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const FILE_NAME: &str = "ci.json";

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    /// Hashed into each id, unless the environment has a key.
    pub key: Sha256,
    /// The rulings of the folder's `decisions.json` that have been applied.
    rulings: BTreeMap<Stable, Ruling>,
    pub entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// The latest one.
    #[serde(flatten)]
    pub sighting: Sighting,
    pub ruling: Option<Ruling>,
    pub fixed: bool,
    /// How often it came back after it was fixed.
    pub returns: u32,
}

impl Ledger {
    pub fn new() -> Result<Self, WorkflowError> {
        let mut random = [0; 32];
        getrandom::fill(&mut random)
            .map_err(|cause| WorkflowError::Refused(format!("cannot draw a key: {cause}")))?;
        Ok(Self { key: Sha256::of(random), rulings: BTreeMap::new(), entries: Vec::new() })
    }

    fn entry(&mut self, sighting: &Sighting) -> &mut Entry {
        let identity = sighting.identity();
        let is_same = |entry: &Entry| {
            entry.sighting.finding.stable == identity.0 && entry.sighting.identity() == identity
        };
        let index = self.entries.iter().position(is_same).unwrap_or_else(|| {
            let sighting = sighting.clone();
            self.entries.push(Entry { sighting, ruling: None, fixed: false, returns: 0 });
            self.entries.len() - 1
        });
        &mut self.entries[index]
    }

    /// Takes a finding of the team's own list. That it was once known does not excuse its return.
    pub fn import(&mut self, known: &Sighting) {
        let entry = self.entry(known);
        entry.ruling = match known.finding.status {
            Status::Dismissed => Some(Ruling::Dismissed),
            Status::Open => entry.ruling.or((entry.returns == 0).then_some(Ruling::Confirmed)),
        };
    }

    /// A ruling names a whole function. It is applied once, so it covers no fault that comes later.
    pub fn apply(&mut self, decisions: &Decisions) {
        for stable in decisions.decisions.keys() {
            if let Some(ruling) = decisions.ruling(stable)
                && self.rulings.insert(stable.clone(), ruling) != Some(ruling)
            {
                let named =
                    self.entries.iter_mut().filter(|it| it.sighting.finding.stable == *stable);
                named.for_each(|entry| entry.ruling = Some(ruling));
            }
        }
    }

    /// Records what this run's build showed, and which reproducers it ran clean.
    pub fn update(
        &mut self,
        seen: &BTreeMap<Identity, Sighting>,
        is_clean: impl Fn(&Identity) -> bool,
    ) {
        for sighting in seen.values() {
            let entry = self.entry(sighting);
            entry.sighting = sighting.clone();
            if std::mem::take(&mut entry.fixed) {
                entry.returns += 1;
                entry.ruling.take_if(|ruling| *ruling == Ruling::Confirmed);
            }
        }
        for entry in &mut self.entries {
            let identity = entry.sighting.identity();
            entry.fixed |= is_clean(&identity) && !seen.contains_key(&identity);
        }
    }
}
