//! Replay, grouping, minimizing and regression.

pub mod capability;
pub mod decisions;
mod detail;
mod examine;
mod inputs;
pub mod minimize;
mod nearest;
mod parallel;
pub mod regress;

pub use detail::{REPRODUCERS, keep as keep_reproducer, reproduce_command, reproducer_path};
pub use examine::{Triage, check_records, triage};
pub use inputs::{crash_files, read_input};

use crucible_evidence::{Observation, RatingError, store::StoreError};
use crucible_harness::HarnessError;
use crucible_process::ProcessError;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum TriageError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Harness(#[from] HarnessError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error(transparent)]
    Rating(#[from] RatingError),
    #[error("the input shows no fault; its replay is {observation}: {reason}")]
    NoFault { observation: Observation, reason: String },
    #[error("{folder} holds no {what} with the id {id:?}")]
    NoSuchId { folder: PathBuf, what: &'static str, id: String },
    #[error("{0}")]
    Refused(String),
}

/// What a gate concludes. Where several apply, the last of these wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Holds,
    AwaitsDecision,
    Fails,
    CannotTell,
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Holds => 0,
            Self::Fails => 1,
            Self::CannotTell => 2,
            Self::AwaitsDecision => 3,
        }
    }
}
