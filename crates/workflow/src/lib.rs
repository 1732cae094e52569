//! Jobs that string Crucible's parts together.

pub mod campaign;
pub mod ci;
pub mod cluster;
pub mod corpus;
pub mod engines;
pub mod experiment;
pub mod formats;
pub mod fuzz;
pub mod gates;
mod mapped;
pub mod reports;
pub mod rpc;
pub mod seeds;
pub mod strategy_stats;
pub mod support;
pub mod value_run;
pub mod verify_fix;

pub use mapped::Mapped;

use crucible_engine::{EngineError, Plan};
use crucible_evidence::store::StoreError;
use crucible_formats::Format;
use crucible_harness::{HarnessError, Target};
use crucible_report::ReportError;
use crucible_triage::TriageError;
use std::{path::Path, time::Duration};

#[derive(Debug, thiserror::Error)]
pub enum WorkflowError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Harness(#[from] HarnessError),
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Triage(#[from] TriageError),
    #[error(transparent)]
    Report(#[from] ReportError),
    #[error(transparent)]
    Process(#[from] crucible_process::ProcessError),
    #[error(transparent)]
    Values(#[from] crucible_values::ValuesError),
    #[error(transparent)]
    Rpc(#[from] crucible_rpc::RpcError),
    #[error(transparent)]
    Remote(#[from] crucible_remote::RemoteError),
    #[error("{0} holds no job: it is out of reach, or `cluster submit` has not been run")]
    NoJob(crucible_remote::Location),
    #[error("{0}")]
    Refused(String),
    /// Said of the settings alone, so it holds nothing that a target printed.
    #[error("{0}")]
    Usage(String),
}

/// What every kind of campaign is told.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The user's own files to start from.
    pub seeds: Option<&'a Path>,
    pub time: Duration,
    pub jobs: usize,
    pub seed: u64,
    pub max_len: usize,
}

impl Search<'_> {
    fn plan<'a>(
        &self,
        target: &'a Target,
        format: Option<&'static dyn Format>,
        folder: &'a Path,
    ) -> Plan<'a> {
        let Self { time, jobs, seed, max_len, .. } = *self;
        Plan { format, jobs, seed, max_len, ..Plan::new(target, folder, time) }
    }
}

/// A line for each named condition that has changed.
fn differences<const N: usize>(then: [(&str, String); N], now: [(&str, String); N]) -> String {
    let changed = then.into_iter().zip(now).filter(|(then, now)| then != now);
    changed
        .map(|((what, then), (_, now))| format!("\n  {what} was {then}, and is now {now}"))
        .collect()
}

/// Where a job says what it is doing.
pub trait Status: Sync {
    /// The present step, which the next one replaces.
    fn step(&self, text: &str);
    /// Something that should stay on the screen.
    fn note(&self, text: &str);
    fn progress(&self, totals: &crucible_evidence::campaign::Progress);
}

pub struct Silent;

impl Status for Silent {
    fn step(&self, _: &str) {}
    fn note(&self, _: &str) {}
    fn progress(&self, _: &crucible_evidence::campaign::Progress) {}
}
