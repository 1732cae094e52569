//! `cluster collect`: from a job's store to the folder that `fuzz` or `experiment run` would leave.

use super::{Batch, Job, Overview, Shared, State, Trials, Work, overview, shared::shard_key};
use crate::{Status, WorkflowError, experiment, fuzz, reports, seeds::Seeds};
use crucible_engine::{CORPUS, CRASHES, Shelf};
use crucible_evidence::{
    Admission, Sha256,
    campaign::{self, CampaignRecord, Control, ControlResult},
    experiment::Score,
    findings::{self, TriageRecord},
    store::{self, StoreError},
};
use crucible_harness::Target;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

const FILE_NAME: &str = "cluster.json";

pub struct Collect<'a> {
    pub shared: &'a Shared,
    pub out: &'a Path,
    /// How many targets replay crashes at once.
    pub jobs: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Merged {
    Campaign {
        #[serde(flatten)]
        triage: Box<TriageRecord>,
        report: PathBuf,
    },
    /// Without a score while no trial is done.
    Experiment { score: Option<Box<Score>> },
}

#[derive(Serialize)]
pub struct Collected {
    #[serde(flatten)]
    pub overview: Overview,
    /// Inputs that a shard sent, and that the store has lost or damaged.
    pub lost: Vec<Sha256>,
    #[serde(flatten)]
    pub merged: Merged,
}

/// Marks the folder as this job's.
#[derive(Serialize, Deserialize)]
struct Claim {
    job: Sha256,
    complete: bool,
    /// The hash of all that the last triage was given. Minimizing runs against the clock, so only
    /// leaving it out keeps a second merge from changing anything.
    examined: Option<Sha256>,
}

impl Claim {
    fn save(&self, out: &Path) -> Result<(), StoreError> {
        store::write_record(&out.join(FILE_NAME), self)
    }
}

/// `target` opens the harness that the job names. An experiment needs none.
pub fn collect(
    order: &Collect<'_>,
    target: impl FnOnce(&str) -> Result<Target, WorkflowError>,
    status: &dyn Status,
) -> Result<Collected, WorkflowError> {
    let Collect { shared, out, .. } = *order;
    let job = &shared.job()?;
    let _lock = store::lock(out)?;
    let mut claim = Claim { complete: false, ..claim(job, out)? };
    claim.save(out)?;
    // Read first: all that a shard did before it said "done" is then in the listings.
    let mut overview = overview(shared, job)?;
    status.step("copying from the store");
    let lost = Vec::from_iter(match &job.work {
        Work::Campaign { .. } => copy_campaign(shared, job, &overview, out)?,
        Work::Experiment(trials) => copy_trials(shared, trials, &mut overview, out)?,
    });
    shared.confirm(job)?;
    overview.complete &= lost.is_empty();
    let merged = match &job.work {
        Work::Campaign { .. } => {
            let mut target = target(&job.harness.name)?;
            job.configure(&mut target)?;
            let whole = completeness(&overview, &lost);
            let triage = examine(order, job, &target, whole, &mut claim, status)?;
            write_totals(job, &overview, out)?;
            Merged::Campaign { triage: triage.into(), report: reports::refresh(out)? }
        }
        Work::Experiment(_) => {
            let has_trials = overview.shards.iter().any(|row| row.state == State::Done);
            let mut score = has_trials.then(|| experiment::score(out, None)).transpose()?;
            if let Some(score) = score.as_mut().filter(|_| !overview.complete) {
                score.caveats.push(format!("The job is incomplete: {}.", overview.census()));
            }
            Merged::Experiment { score: score.map(Box::new) }
        }
    };
    Claim { complete: overview.complete, ..claim }.save(out)?;
    Ok(Collected { overview, lost, merged })
}

fn claim(job: &Job, out: &Path) -> Result<Claim, WorkflowError> {
    match store::read_optional_record::<Claim>(&out.join(FILE_NAME))? {
        Some(claim) if claim.job == job.id() => Ok(claim),
        None if store::files_below(out)?.is_empty() => {
            Ok(Claim { job: job.id(), complete: false, examined: None })
        }
        _ => Err(WorkflowError::Refused(format!(
            "{} holds other work, which is left as it is; choose another --out",
            out.display()
        ))),
    }
}

/// Goes by the store's listings, so that a crash is found even if its shard died while sending it.
fn copy_campaign(
    shared: &Shared,
    job: &Job,
    overview: &Overview,
    out: &Path,
) -> Result<BTreeSet<Sha256>, WorkflowError> {
    let mut crashes = overview.crashes();
    crashes.extend(shared.names(CRASHES)?);
    let mut admissions: Vec<_> =
        crashes.iter().map(|input| Admission::place(*input, job.harness.binary)).collect();
    admissions.retain(|place| !out.join(place).exists());
    for (place, bytes) in admissions.iter().zip(shared.remote.get(&admissions)?) {
        let parse = |bytes: &Vec<u8>| store::parse_record::<Admission>(place.as_ref(), bytes);
        if let Some(Ok(admission)) = bytes.as_ref().map(parse) {
            store::write_record(&out.join(place), &admission)?;
        }
    }
    let unadmitted = |input: &_| !out.join(Admission::place(*input, job.harness.binary)).exists();
    let mut lost: BTreeSet<_> = overview.crashes().into_iter().filter(unadmitted).collect();
    lost.extend(shared.download(CRASHES, crashes, &out.join(CRASHES))?);
    let mut corpus = BTreeSet::from_iter(shared.names(CORPUS)?);
    for row in overview.shards.iter().filter(|row| row.record.is_some()) {
        corpus.extend(shared.log(row.index)?.into_iter().flat_map(|batch| batch.corpus));
    }
    lost.extend(shared.download(CORPUS, corpus, &out.join(CORPUS))?);
    Ok(lost)
}

fn copy_trials(
    shared: &Shared,
    trials: &Trials,
    overview: &mut Overview,
    out: &Path,
) -> Result<BTreeSet<Sha256>, WorkflowError> {
    let mut lost = BTreeSet::new();
    for row in &mut overview.shards {
        let folder = trials.folder(out, row.index);
        let mut items: BTreeSet<_> =
            shared.log(row.index)?.into_iter().flat_map(Batch::items).collect();
        let crashes = row.record.iter().flat_map(|record| &record.crashes);
        items.extend(crashes.map(|input| (Shelf::Crashes, *input)));
        for shelf in Shelf::ALL {
            let inputs = items.iter().filter(|item| item.0 == shelf).map(|item| item.1);
            lost.extend(shared.download(shelf.folder(), inputs, &folder.join(shelf.folder()))?);
        }
        let files @ [_, trial] = &experiment::records(out, &folder);
        for file in files {
            if row.state != State::Done {
                break;
            }
            let key = shard_key(row.index, &file.file_name().unwrap_or_default().to_string_lossy());
            let bytes = shared.remote.get(std::slice::from_ref(&key))?.pop().flatten();
            match bytes.filter(|it| store::parse_record::<IgnoredAny>(file, it).is_ok()) {
                Some(bytes) => store::write(file, bytes)?,
                // An earlier merge has saved it.
                None if trial.exists() => {}
                None => {
                    (row.state, overview.complete) = (State::Damaged, false);
                    row.reason = Some(format!(
                        "the store has lost or damaged {key}; {}",
                        row.how_to_run_anew()
                    ));
                }
            }
        }
        // An earlier merge may have counted it, and the store still has it.
        if row.state == State::OtherConditions && trial.exists() {
            std::fs::remove_file(trial).map_err(StoreError::writing(trial))?;
        }
    }
    Ok(lost)
}

/// As a control, it stands in every report.
fn completeness(overview: &Overview, lost: &[Sha256]) -> Control {
    Control {
        name: "every shard ran this binary for its whole time".into(),
        result: if overview.complete { ControlResult::Passed } else { ControlResult::Failed },
        detail: format!("shards: {}; inputs lost in the store: {}", overview.census(), lost.len()),
    }
}

fn examine(
    order: &Collect<'_>,
    job: &Job,
    target: &Target,
    completeness: Control,
    claim: &mut Claim,
    status: &dyn Status,
) -> Result<TriageRecord, WorkflowError> {
    let Collect { shared, out, jobs } = *order;
    let mut given = vec![completeness.detail.clone()];
    for crash in store::files_below_if_any(&out.join(CRASHES))? {
        let input = Sha256::of_file(&crash).map_err(StoreError::reading(&crash))?;
        let is_admitted = out.join(Admission::place(input, target.digest)).exists();
        given.push(format!("{input} {is_admitted}"));
    }
    let examined = Some(Sha256::of_parts(given));
    if claim.examined == examined
        && let Some(record) = store::read_optional_record(&out.join(findings::FILE_NAME))?
    {
        return Ok(record);
    }
    let seeds = job.fetch_seeds(shared, out)?;
    let seeds = Seeds::gather(target, None, seeds.as_deref(), job.max_len, status)?;
    status.step("running the controls");
    let mut controls = seeds.run_controls(target)?;
    controls.push(completeness);
    let record = fuzz::examine(target, seeds.format, out, &controls, jobs, job.time, status)?;
    claim.examined = examined;
    Ok(record)
}

fn write_totals(job: &Job, overview: &Overview, out: &Path) -> Result<(), StoreError> {
    let mut records = overview.shards.iter().filter_map(|row| row.record.as_ref());
    let Some(first) = records.find_map(|record| record.campaign.clone()) else { return Ok(()) };
    let (seed, jobs) = (job.seed, job.jobs * overview.shards.len());
    let record = CampaignRecord { seed, jobs, timeline: vec![overview.totals], ..first };
    store::write_record(&out.join(campaign::FILE_NAME), &record)
}
