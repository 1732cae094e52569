//! `decisions.json`: what people have said about findings. Only a command that names one writes it.

use crate::TriageError;
use crucible_evidence::{
    RatifiedCvss, Stable,
    findings::{self, Status, TriageRecord},
    store::{self, StoreError},
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::Path};

const FILE_NAME: &str = "decisions.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Confirmed,
    Dismissed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Decision {
    /// Who last changed it.
    pub by: String,
    pub ruling: Option<Ruling>,
    pub note: Option<String>,
    pub cvss: Option<RatifiedCvss>,
    pub advisory: Option<String>,
    pub legacy: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Decisions {
    pub decisions: BTreeMap<Stable, Decision>,
}

impl Decisions {
    pub fn load(folder: &Path) -> Result<Self, StoreError> {
        Ok(store::read_optional_record(&folder.join(FILE_NAME))?.unwrap_or_default())
    }

    /// Takes over another folder's decisions, where `folder` has none of its own.
    pub fn import(known: &Path, folder: &Path) -> Result<(), StoreError> {
        let mut merged: Self =
            store::read_record(&if known.is_dir() { known.join(FILE_NAME) } else { known.into() })?;
        merged.decisions.extend(Self::load(folder)?.decisions);
        store::write_record(&folder.join(FILE_NAME), &merged)
    }

    pub fn ruling(&self, stable: &Stable) -> Option<Ruling> {
        self.decisions.get(stable)?.ruling
    }

    pub fn apply(&self, record: &mut TriageRecord) {
        for finding in &mut record.findings {
            let Some(decision) = self.decisions.get(&finding.stable).cloned() else { continue };
            finding.status = if decision.ruling == Some(Ruling::Dismissed) {
                Status::Dismissed
            } else {
                Status::Open
            };
            (finding.advisory, finding.legacy) = (decision.advisory, decision.legacy);
            if let Some(cvss) = decision.cvss {
                finding.ratify(cvss);
            }
        }
    }
}

/// Records what `change` says about the finding with this Stable or Exact id, and keeps the rest.
pub fn decide(
    folder: &Path,
    id: &str,
    change: Decision,
) -> Result<(Stable, Decision), TriageError> {
    if change.by.trim().is_empty() {
        return Err(TriageError::Refused(
            "a decision needs the name of the person who made it".into(),
        ));
    }
    let mut record: TriageRecord = store::read_record(&folder.join(findings::FILE_NAME))?;
    let named = |finding: &&findings::Finding| {
        finding.stable.as_str() == id || finding.exact.iter().any(|exact| exact.as_str() == id)
    };
    let finding = record.findings.iter().find(named);
    let stable = finding
        .ok_or_else(|| TriageError::NoSuchId {
            folder: folder.into(),
            what: "finding",
            id: id.into(),
        })?
        .stable
        .clone();

    let mut all = Decisions::load(folder)?;
    let before = all.decisions.remove(&stable).unwrap_or_default();
    let decision = Decision {
        by: change.by,
        ruling: change.ruling.or(before.ruling),
        note: change.note.or(before.note),
        cvss: change.cvss.or(before.cvss),
        advisory: change.advisory.or(before.advisory),
        legacy: change.legacy.or(before.legacy),
    };
    all.decisions.insert(stable.clone(), decision.clone());
    store::write_record(&folder.join(FILE_NAME), &all)?;
    all.apply(&mut record);
    store::write_record(&folder.join(findings::FILE_NAME), &record)?;
    Ok((stable, decision))
}
