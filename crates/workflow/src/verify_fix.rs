//! Whether a fix holds: the fault was there, is gone, hides behind no other, and has no close kin.

use crate::{Status, WorkflowError, campaign, engines::Engine, reports, seeds::Seeds};
use crucible_engine::{CRASHES, Plan};
use crucible_evidence::{Fault, Observation, Observed, Sha256, findings::Finding, store};
use crucible_harness::{Replayer, Target};
use crucible_triage::{Triage, Verdict, triage};
use serde::Serialize;
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

/// A fault that shows only now and then must not pass for fixed after one lucky run.
pub(crate) const RUNS: usize = 10;
const VALID_INPUTS: usize = 64;

pub struct VerifyFix<'a> {
    pub old: &'a Target,
    pub new: &'a Target,
    pub input: &'a [u8],
    /// Valid inputs; generated ones if `None`.
    pub seeds: Option<&'a Path>,
    pub out: &'a Path,
    pub time: Duration,
    pub jobs: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fix {
    Fixed,
    StillPresent,
    DifferentFault,
    Unknown,
}

#[derive(Serialize)]
pub struct Receipt {
    pub verdict: Fix,
    pub reason: String,
    pub input: Sha256,
    pub old_binary: Sha256,
    pub new_binary: Sha256,
    pub old: Observed,
    pub new: Observed,
    /// Absent unless the verdict is `fixed`.
    pub search: Option<Search>,
}

#[derive(Serialize)]
pub struct Search {
    pub executions: u64,
    /// Of those, how many were cut short as slow or large.
    pub set_aside: u64,
    /// Faults of the new build with the old one's identity, or in its function.
    pub variants: Vec<Finding>,
    pub other_findings: Vec<Finding>,
    /// Crashes whose replay could not be judged.
    pub inconclusive: u64,
    pub report: PathBuf,
}

impl Receipt {
    pub fn gate(&self) -> Verdict {
        match (self.verdict, &self.search) {
            (Fix::Fixed, Some(search)) if !search.variants.is_empty() => Verdict::Fails,
            (Fix::Fixed, Some(search)) if search.executions > 0 && search.inconclusive == 0 => {
                Verdict::Holds
            }
            (Fix::Fixed | Fix::Unknown, _) => Verdict::CannotTell,
            (Fix::StillPresent | Fix::DifferentFault, _) => Verdict::Fails,
        }
    }
}

pub fn verify_fix(job: &VerifyFix<'_>, status: &dyn Status) -> Result<Receipt, WorkflowError> {
    let (mut old_build, mut new_build) = (Replayer::new(job.old), Replayer::new(job.new));
    let detected = crucible_formats::detect(job.input);
    let max_len = (job.input.len() * 2).max(1 << 20);
    let seeds = Seeds::gather(job.new, detected, job.seeds, max_len, status)?;
    status.step("replaying on both builds");
    let (old, new) =
        (first_unclean(&mut old_build, job.input)?, first_unclean(&mut new_build, job.input)?);
    let (verdict, reason) = match (old.finding(), new.finding()) {
        (None, _) => (
            Fix::Unknown,
            format!(
                "the old build does not reproduce a fault; it is {}: {}",
                old.observation, old.reason
            ),
        ),
        (Some(before), Some(after)) if before.stable == after.stable => {
            (Fix::StillPresent, "the new build shows the same fault".into())
        }
        (Some(_), Some(after)) => (
            Fix::DifferentFault,
            format!(
                "the new build shows {} in {}, which may hide the first fault",
                after.class, after.site.function
            ),
        ),
        (Some(_), None) if new.observation != Observation::Clean => {
            (Fix::Unknown, format!("the new build is {}: {}", new.observation, new.reason))
        }
        (Some(_), None) => match doubt(&mut old_build, &mut new_build, &seeds)? {
            Some(doubt) => (Fix::Unknown, format!("the new build is clean, but {doubt}")),
            None => (
                Fix::Fixed,
                format!(
                    "the old build reproduces it; the new one is clean in {RUNS} runs, and accepts valid input"
                ),
            ),
        },
    };
    let search = old
        .finding()
        .filter(|_| verdict == Fix::Fixed)
        .map(|fault| search(job, fault, &seeds, max_len, status))
        .transpose()?;
    Ok(Receipt {
        verdict,
        reason,
        input: Sha256::of(job.input),
        old_binary: job.old.digest,
        new_binary: job.new.digest,
        old,
        new,
        search,
    })
}

fn first_unclean(build: &mut Replayer<'_>, input: &[u8]) -> Result<Observed, WorkflowError> {
    let mut observed = build.examine(input, "verify-fix")?.2;
    for _ in 1..RUNS {
        if observed.observation == Observation::Clean {
            observed = build.examine(input, "verify-fix")?.2;
        }
    }
    Ok(observed)
}

/// Why a clean run of the new build proves nothing, if there is a reason.
fn doubt(
    old: &mut Replayer<'_>,
    new: &mut Replayer<'_>,
    seeds: &Seeds,
) -> Result<Option<String>, WorkflowError> {
    let detectors = new.target().record().detectors;
    if let Some(lost) =
        old.target().record().detectors.into_iter().find(|detector| !detectors.contains(detector))
    {
        return Ok(Some(format!("it was built without {}", lost.name)));
    }
    let (before, after) = (&old.target().settings, &new.target().settings);
    if (before.limits, &before.environment) != (after.limits, &after.environment) {
        return Ok(Some("it runs under other limits or another environment".into()));
    }
    let mut accepted = 0;
    for input in seeds.inputs.iter().take(VALID_INPUTS) {
        let (Some(before), Some(after)) = (old.screen(input, None)?, new.screen(input, None)?)
        else {
            break;
        };
        if before.survived && before.stages > Some(0) {
            if !after.survived || after.stages < before.stages {
                return Ok(Some(
                    "it no longer accepts a valid input that the old build accepts".into(),
                ));
            }
            accepted += 1;
        }
    }
    if accepted == 0 {
        let needed = "both must be built by `crucible harness build` from an entry point that calls crucible_accept, and --seeds must hold an input that the old build accepts";
        return Ok(Some(format!("nothing shows that it still accepts valid input: {needed}")));
    }
    match seeds.run_controls(new.target()) {
        Err(WorkflowError::Harness(failed @ crucible_harness::HarnessError::Controls(_))) => {
            Ok(Some(failed.to_string()))
        }
        other => other.map(|_| None),
    }
}

/// Fuzzes the new build from the reproducer alone.
fn search(
    job: &VerifyFix<'_>,
    fault: &Fault,
    seeds: &Seeds,
    max_len: usize,
    status: &dyn Status,
) -> Result<Search, WorkflowError> {
    let VerifyFix { new: target, out, time, jobs, .. } = *job;
    let step = |text: &str| status.step(text);
    let _lock = store::lock(out)?;
    let plan = Plan { format: seeds.format, jobs, max_len, ..Plan::new(target, out, time) };
    let engine = Engine::Crucible.prepare(target, true, None, &step)?;
    let record =
        campaign::run(engine, plan, &[job.input.into()], seeds.run_controls(target)?, status)?;
    let found = triage(&Triage {
        target,
        format: seeds.format,
        inputs: &store::files_below(&out.join(CRASHES))?,
        valid_candidates: &[],
        controls: &record.controls,
        out,
        jobs,
        minimize_time: time / 10,
        admitted_by: None,
        progress: &step,
    })?;
    let is_kin = |finding: &Finding| {
        finding.stable == fault.stable || finding.site.function == fault.site.function
    };
    let (variants, other_findings) = found.findings.into_iter().partition(is_kin);
    let totals = record.totals();
    Ok(Search {
        executions: totals.executions,
        set_aside: totals.set_aside,
        variants,
        other_findings,
        inconclusive: found
            .counts
            .iter()
            .filter(|(observation, _)| observation.is_inconclusive())
            .map(|(_, count)| count)
            .sum(),
        report: reports::refresh(out)?,
    })
}
