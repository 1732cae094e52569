//! A campaign's telemetry, joined with what the replays of its crashes showed.

use crate::WorkflowError;
use crucible_engine::{StrategyCounts, Telemetry};
use crucible_evidence::Exact;
use crucible_triage::regress::AdmissionManifest;
use serde::Serialize;
use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    #[serde(flatten)]
    pub counts: StrategyCounts,
    /// `None` until the campaign's crashes have been replayed.
    pub exact: Option<BTreeSet<Exact>>,
}

/// The strategies with the most new edges come first.
pub fn rows(folder: &Path) -> Result<Vec<Row>, WorkflowError> {
    let strategies = Telemetry::load(folder)?.strategies;
    if strategies.is_empty() {
        return Err(WorkflowError::Refused(format!(
            "{} holds no telemetry; only a campaign on Crucible's own engine writes it",
            folder.display()
        )));
    }
    let replayed = AdmissionManifest::load(folder)?.map(|manifest| {
        manifest
            .entries
            .into_iter()
            .filter_map(|entry| Some((entry.input, entry.recorded.exact?)))
            .collect::<HashMap<_, _>>()
    });
    let row = |(name, counts): (String, StrategyCounts)| {
        let exact = replayed.as_ref().map(|replayed| {
            counts.crashes.iter().filter_map(|input| replayed.get(input).cloned()).collect()
        });
        Row { name, counts, exact }
    };
    let mut rows: Vec<Row> = strategies.into_iter().map(row).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.counts.new_edges));
    Ok(rows)
}
