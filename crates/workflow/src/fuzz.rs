//! The main job: controls, seeds, a campaign, triage and a report.

use crate::{Status, WorkflowError, campaign, engines::Engine, reports, seeds::Seeds};
use crucible_engine::{CORPUS, CRASHES, Plan};
use crucible_evidence::{
    campaign::{CampaignRecord, ControlResult, Feedback},
    findings::TriageRecord,
    store,
};
use crucible_harness::Target;
use crucible_triage::{Triage, triage};
use serde::Serialize;
use std::{
    path::{Path, PathBuf},
    sync::atomic::Ordering::Relaxed,
    time::Duration,
};

/// Minimizing gets this part of the campaign's time, within these bounds.
const MINIMIZE_SHARE: u32 = 20;
const MINIMIZE_TIME: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(60));

pub struct Fuzz<'a> {
    pub target: &'a Target,
    pub engine: Option<Engine>,
    pub seeds: Option<&'a Path>,
    pub out: &'a Path,
    pub time: Duration,
    pub jobs: usize,
    pub seed: u64,
    pub max_len: usize,
}

#[derive(Serialize)]
pub struct Fuzzed {
    pub campaign: CampaignRecord,
    #[serde(flatten)]
    pub triage: TriageRecord,
    pub report: PathBuf,
}

pub fn fuzz(job: &Fuzz<'_>, status: &dyn Status) -> Result<Fuzzed, WorkflowError> {
    let Fuzz { target, out, time, jobs, seed, max_len, .. } = *job;
    let step = |text: &str| status.step(text);
    let seeds = Seeds::gather(target, None, job.seeds, max_len, status)?;
    if seeds.format.is_none() {
        status.note("no format is known, so only bytes are mutated; --format names one");
    }
    let engine = job.engine.unwrap_or(Engine::of(target)).prepare(target, true, None, &step)?;
    let _lock = store::lock(out)?;
    status.step("running the controls");
    let controls = seeds.run_controls(target)?;
    let passed = controls.iter().filter(|control| control.result == ControlResult::Passed).count();
    status.note(&format!("controls: {passed} passed, {} not applicable", controls.len() - passed));
    if target.feedback() == Feedback::BlackBox {
        status.note(
            "the target is black-box: its rejections and accepted structures guide the search",
        );
    }

    let plan = Plan {
        target,
        format: seeds.format,
        folder: out,
        time,
        jobs,
        seed,
        max_len,
        repair: true,
        tap: None,
    };
    let campaign = campaign::run(engine, plan, &seeds.inputs, controls, status)?;
    if crucible_process::INTERRUPTED.swap(false, Relaxed) {
        status
            .note("stopped; the same command resumes. Triage follows, unless you interrupt again");
    }
    let triage = triage(&Triage {
        target,
        format: seeds.format,
        inputs: &store::files_below(&out.join(CRASHES))?,
        valid_candidates: &store::files_below(&out.join(CORPUS))?,
        out,
        controls: &campaign.controls,
        jobs,
        minimize_time: (time / MINIMIZE_SHARE).clamp(MINIMIZE_TIME.0, MINIMIZE_TIME.1),
        admitted_by: None,
        progress: &step,
    })?;
    Ok(Fuzzed { campaign, triage, report: reports::refresh(out)? })
}
