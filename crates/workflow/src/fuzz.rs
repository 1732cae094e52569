//! The main job: controls, seeds, a campaign, triage and a report.

use crate::{Search, Status, WorkflowError, campaign, engines::Engine, reports, seeds::Seeds};
use crucible_engine::{CORPUS, CRASHES, Peers, Plan};
use crucible_evidence::{
    campaign::{CampaignRecord, Control, ControlResult, Feedback},
    findings::TriageRecord,
    store,
};
use crucible_formats::Format;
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
    pub search: Search<'a>,
    pub out: &'a Path,
}

#[derive(Serialize)]
pub struct Fuzzed {
    pub campaign: CampaignRecord,
    #[serde(flatten)]
    pub triage: TriageRecord,
    pub report: PathBuf,
}

/// A campaign that has ended, and still holds its folder.
pub(crate) struct Searched {
    pub campaign: CampaignRecord,
    format: Option<&'static dyn Format>,
    _lock: store::Lock,
}

pub fn fuzz(job: &Fuzz<'_>, status: &dyn Status) -> Result<Fuzzed, WorkflowError> {
    let Fuzz { target, out, search: Search { time, jobs, .. }, .. } = *job;
    let Searched { campaign, format, _lock } = search(job, None, status)?;
    if crucible_process::INTERRUPTED.swap(false, Relaxed) {
        status
            .note("stopped; the same command resumes. Triage follows, unless you interrupt again");
    }
    let triage = examine(target, format, out, &campaign.controls, jobs, time, status)?;
    Ok(Fuzzed { campaign, triage, report: reports::refresh(out)? })
}

pub(crate) fn search(
    job: &Fuzz<'_>,
    peers: Option<&dyn Peers>,
    status: &dyn Status,
) -> Result<Searched, WorkflowError> {
    let Fuzz { target, out, search, .. } = *job;
    let step = |text: &str| status.step(text);
    let seeds = Seeds::gather(target, None, search.seeds, search.max_len, status)?;
    if seeds.format.is_none() {
        status.note("no format is known, so only bytes are mutated; --format names one");
    }
    let engine = job.engine.unwrap_or(Engine::of(target)).prepare(target, true, None, &step)?;
    let _lock = store::lock(out)?;
    crucible_triage::check_records(out)?;
    status.step("running the controls");
    let controls = seeds.run_controls(target)?;
    let passed = controls.iter().filter(|control| control.result == ControlResult::Passed).count();
    status.note(&format!("controls: {passed} passed, {} not applicable", controls.len() - passed));
    if target.feedback() == Feedback::BlackBox {
        status.note(
            "the target is black-box: its rejections and accepted structures guide the search",
        );
    }

    let plan = Plan { peers, ..search.plan(target, seeds.format, out) };
    let campaign = campaign::run(engine, plan, &seeds.inputs, controls, status)?;
    Ok(Searched { campaign, format: seeds.format, _lock })
}

/// Triages the crashes that a campaign of this length admitted in `out`.
pub(crate) fn examine(
    target: &Target,
    format: Option<&'static dyn Format>,
    out: &Path,
    controls: &[Control],
    jobs: usize,
    time: Duration,
    status: &dyn Status,
) -> Result<TriageRecord, WorkflowError> {
    Ok(triage(&Triage {
        target,
        format,
        inputs: &store::files_below_if_any(&out.join(CRASHES))?,
        valid_candidates: &store::files_below_if_any(&out.join(CORPUS))?,
        out,
        controls,
        jobs,
        minimize_time: (time / MINIMIZE_SHARE).clamp(MINIMIZE_TIME.0, MINIMIZE_TIME.1),
        admitted_by: None,
        progress: &|text| status.step(text),
    })?)
}
