//! Holding today's analysis of stored evidence against what was recorded. Nothing is executed.

use crate::{Verdict, decisions::Decisions};
use crucible_evidence::{
    Admission, Class, Exact, Manifest, Observation, ObservationCounts, Observed, ProcessFacts,
    Sha256, Site, Stable, TextEvidence, observe,
    store::{self, StoreError},
};
use crucible_harness::Execution;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

const FILE_NAME: &str = "manifest.json";

/// The analysis that must not change unnoticed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub observation: Observation,
    pub class: Option<Class>,
    pub site: Option<Site>,
    pub exact: Option<Exact>,
    pub stable: Option<Stable>,
}

impl Analysis {
    fn of(observed: &Observed) -> Self {
        let fault = observed.finding();
        Self {
            observation: observed.observation,
            class: fault.map(|fault| fault.class),
            site: fault.map(|fault| fault.site.clone()),
            exact: fault.map(|fault| fault.exact.clone()),
            stable: fault.map(|fault| fault.stable.clone()),
        }
    }

    fn differing_parts(&self, other: &Self) -> Vec<&'static str> {
        let parts = [
            ("observation", self.observation == other.observation),
            ("class", self.class == other.class),
            ("attribution", self.site == other.site),
            ("Exact", self.exact == other.exact),
            ("Stable", self.stable == other.stable),
        ];
        parts.into_iter().filter(|(_, same)| !same).map(|(name, _)| name).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct Evidence {
    text: TextEvidence,
    facts: Option<ProcessFacts>,
    /// The harness's sidecar, as it was at the time.
    manifest: Option<Manifest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub input: Sha256,
    pub text: Sha256,
    /// Relative to the manifest.
    pub evidence: PathBuf,
    #[serde(flatten)]
    pub recorded: Analysis,
}

impl Entry {
    pub fn text_in(&self, folder: &Path) -> Result<TextEvidence, StoreError> {
        Ok(store::read_record::<Evidence>(&folder.join(&self.evidence))?.text)
    }

    /// Of two runs of one input, that which showed a fault stays: a finding rests on it.
    pub fn join(self, entries: &mut BTreeMap<Sha256, Self>) {
        if entries.get(&self.input).is_none_or(|earlier| earlier.recorded.stable.is_none()) {
            entries.insert(self.input, self);
        }
    }

    pub fn bank(
        folder: &Path,
        execution: &Execution,
        observed: &Observed,
        manifest: Option<Manifest>,
    ) -> Result<Self, StoreError> {
        let Execution { text, facts } = execution.clone();
        // Named by input, build and text, so that a later run never changes what an earlier manifest lists.
        let evidence = PathBuf::from(format!(
            "evidence/{}-{}.json",
            facts.input,
            Sha256::of_parts([facts.binary, facts.text].map(|hash| hash.to_string())).short()
        ));
        let entry = Self {
            input: facts.input,
            text: facts.text,
            evidence,
            recorded: Analysis::of(observed),
        };
        store::write_record(
            &folder.join(&entry.evidence),
            &Evidence { text, facts: Some(facts), manifest },
        )?;
        Ok(entry)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AdmissionManifest {
    pub entries: Vec<Entry>,
}

impl AdmissionManifest {
    pub fn load(folder: &Path) -> Result<Option<Self>, StoreError> {
        store::read_optional_record(&folder.join(FILE_NAME))
    }

    /// Then removes the evidence that only the manifest before it listed.
    pub fn save(&self, folder: &Path) -> Result<(), StoreError> {
        let before = Self::load(folder)?;
        store::write_record(&folder.join(FILE_NAME), self)?;
        let current: foldhash::HashMap<Sha256, &PathBuf> =
            self.entries.iter().map(|entry| (entry.input, &entry.evidence)).collect();
        for old in before.iter().flat_map(|manifest| &manifest.entries) {
            if current.get(&old.input).is_some_and(|&new| *new != old.evidence)
                && old.evidence.parent() == Some(Path::new("evidence"))
            {
                let _ = std::fs::remove_file(folder.join(&old.evidence));
            }
        }
        Ok(())
    }
}

#[derive(Debug, Serialize)]
pub struct Judged {
    pub input: Sha256,
    pub verdict: Verdict,
    /// Absent where there are no hash-bound process facts.
    pub observation: Option<Observation>,
    pub reason: String,
}

#[derive(Debug, Serialize)]
pub struct Receipt {
    pub verdict: Verdict,
    pub agree: usize,
    pub await_decision: usize,
    pub differ: usize,
    pub cannot_be_judged: usize,
    pub observations: ObservationCounts,
    pub entries: Vec<Judged>,
}

/// `path` is a manifest, or the folder that holds one.
pub fn regress(path: &Path) -> Result<Receipt, StoreError> {
    let path = if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
    let manifest: AdmissionManifest = store::read_record(&path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let decisions = Decisions::load(folder)?;
    let entries: Vec<Judged> =
        manifest.entries.iter().map(|entry| judge(entry, folder, &decisions)).collect();
    let mut observations = ObservationCounts::default();
    entries
        .iter()
        .for_each(|entry| observations.add(entry.observation.unwrap_or(Observation::Unknown)));
    let count = |verdict| entries.iter().filter(|entry| entry.verdict == verdict).count();
    Ok(Receipt {
        verdict: entries.iter().map(|entry| entry.verdict).max().unwrap_or(Verdict::CannotTell),
        agree: count(Verdict::Holds),
        await_decision: count(Verdict::AwaitsDecision),
        differ: count(Verdict::Fails),
        cannot_be_judged: count(Verdict::CannotTell),
        observations,
        entries,
    })
}

fn judge(entry: &Entry, folder: &Path, decisions: &Decisions) -> Judged {
    let judged = |verdict, observation, reason: String| Judged {
        input: entry.input,
        verdict,
        observation,
        reason,
    };
    let stored =
        store::read_record::<Evidence>(&folder.join(&entry.evidence)).and_then(|evidence| {
            let admission = evidence
                .facts
                .as_ref()
                .map(|facts| Admission::load_from(folder, entry.input, facts.binary));
            Ok((admission.transpose()?.flatten(), evidence))
        });
    let (admission, evidence) = match stored {
        Ok(stored) => stored,
        Err(cause) => return judged(Verdict::CannotTell, None, cause.to_string()),
    };
    let facts = evidence.facts.as_ref().filter(|facts| facts.input == entry.input);
    let observed = observe(admission.as_ref(), &evidence.text, facts, evidence.manifest.as_ref());
    if observed.observation == Observation::Unknown {
        return judged(Verdict::CannotTell, None, observed.reason);
    }
    let today = Analysis::of(&observed);
    let mut differing = today.differing_parts(&entry.recorded);
    if evidence.text.digest() != entry.text {
        differing.push("text evidence");
    }
    let (verdict, reason) = match &today.stable {
        _ if observed.observation.is_inconclusive() => (Verdict::CannotTell, observed.reason),
        _ if !differing.is_empty() => {
            (Verdict::Fails, format!("differs from the record in: {}", differing.join(", ")))
        }
        Some(stable) if decisions.ruling(stable).is_none() => {
            (Verdict::AwaitsDecision, format!("nobody has confirmed or dismissed {stable}"))
        }
        _ => (Verdict::Holds, "agrees with the record".into()),
    };
    judged(verdict, Some(observed.observation), reason)
}
