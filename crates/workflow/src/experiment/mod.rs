//! Repeated trials of several fuzzers under equal conditions, and what they add up to.

mod arm;
mod design;
mod dictionary;
mod faults;
mod judge;
mod record;
mod run;
mod score;
pub mod statistics;
mod trial;

pub use arm::Arm;
pub(crate) use record::folder as trial_folder;
pub use run::{Experiment, run};
pub(crate) use run::{check, nth_trial};
pub use score::score;

use crate::WorkflowError;
use crucible_harness::HarnessError;
use crucible_process::ProcessError;
use std::path::{Path, PathBuf};

/// The two files that [`score`] needs of the trial in a folder: the design, and the trial's record.
pub(crate) fn records(experiment: &Path, trial: &Path) -> [PathBuf; 2] {
    [experiment.join(design::FILE), trial.join(record::FILE)]
}

fn refuse<T>(why: String) -> Result<T, WorkflowError> {
    Err(WorkflowError::Refused(why))
}

/// Work that was cut short must not pass for whole.
fn stop_if_interrupted() -> Result<(), HarnessError> {
    if crucible_process::interrupted() { Err(ProcessError::Interrupted.into()) } else { Ok(()) }
}
