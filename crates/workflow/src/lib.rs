//! Jobs that string Crucible's parts together.

pub mod campaign;
pub mod ci;
pub mod corpus;
pub mod engines;
pub mod experiment;
pub mod formats;
pub mod fuzz;
mod mapped;
pub mod reports;
pub mod rpc;
pub mod seeds;
pub mod strategy_stats;
pub mod support;
pub mod value_run;
pub mod verify_fix;

pub use mapped::Mapped;

use crucible_engine::EngineError;
use crucible_evidence::store::StoreError;
use crucible_harness::HarnessError;
use crucible_report::ReportError;
use crucible_triage::TriageError;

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
    #[error("{0}")]
    Refused(String),
    /// Said of the settings alone, so it holds nothing that a target printed.
    #[error("{0}")]
    Usage(String),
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
