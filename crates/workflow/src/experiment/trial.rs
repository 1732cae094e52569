//! One arm's campaign, on one core.

use super::{Arm, Experiment, arm::Aid, record, refuse, stop_if_interrupted};
use crate::{Silent, WorkflowError, campaign, engines::Ready};
use crucible_engine::Plan;
use crucible_evidence::{
    Sha256,
    campaign::{Control, Progress},
    store::StoreError,
};
use crucible_formats::Format;
use crucible_harness::HarnessError;
use crucible_process::ProcessError;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use std::{collections::HashSet, path::PathBuf, time::SystemTime};

/// A trial for which everything is built.
pub struct Pending<'a> {
    pub arm: Arm,
    pub number: u16,
    pub engine: Ready,
    pub inputs: &'a [Vec<u8>],
}

/// A trial that ran for its whole time, and awaits the judge.
pub struct Finished {
    pub arm: Arm,
    pub number: u16,
    pub seed: u64,
    pub folder: PathBuf,
    pub started: SystemTime,
    /// The files that it started from.
    pub given: HashSet<Sha256>,
    pub executions: u64,
}

impl Pending<'_> {
    /// Binds the calling thread to `core`, and with it every thread and process of the trial.
    pub fn run(
        self,
        job: &Experiment<'_>,
        format: Option<&'static dyn Format>,
        controls: &[Control],
        core: usize,
    ) -> Result<Finished, WorkflowError> {
        let Self { arm, number, engine, inputs } = self;
        let mut only = CpuSet::new();
        only.set(core);
        sched_setaffinity(None, &only).map_err(process_error)?;
        let folder = record::folder(job.out, &arm.to_string(), number);
        // What an unbanked attempt found would be a head start.
        if folder.exists() {
            std::fs::remove_dir_all(&folder).map_err(StoreError::writing(&folder))?;
        }
        let seed = job.search.seed.wrapping_add(number.into());
        let max_len = arm.max_len.unwrap_or(job.search.max_len);
        let plan =
            Plan { seed, max_len, repair: arm.aid == Aid::Repair, ..job.plan(format, &folder) };
        let started = SystemTime::now();
        // Trials side by side would overwrite each other's status line.
        let record = campaign::run(engine, plan, inputs, controls.into(), &Silent)?;
        stop_if_interrupted()?;
        let Progress { executions, crashes, .. } = record.totals();
        // An engine that never got going would score as the seeds do, and flatter its rivals.
        if executions == 0 {
            let advice = "it may need more --time, or an --out without spaces or shell characters";
            return refuse(format!(
                "trial {number} of {arm} executed nothing, so it does not count: {advice}"
            ));
        }
        // libFuzzer begins each of its processes with the empty input, and counts its last crash late.
        if crashes > 0 && executions <= crashes + 1 {
            return refuse(format!(
                "every execution of trial {number} of {arm} crashed, so it does not count: does the \
                 harness survive an empty input?"
            ));
        }
        let given = inputs.iter().map(Sha256::of).collect();
        Ok(Finished { arm, number, seed, folder, started, given, executions })
    }
}

/// The cores that Crucible may use, starting with its present one, which is likely to be free.
pub fn cores() -> Result<Vec<usize>, HarnessError> {
    let (allowed, present) = (sched_getaffinity(None).map_err(process_error)?, sched_getcpu());
    Ok((present..CpuSet::MAX_CPU).chain(0..present).filter(|&core| allowed.is_set(core)).collect())
}

fn process_error(errno: rustix::io::Errno) -> HarnessError {
    ProcessError::from(errno).into()
}
