//! `cluster shard`: one machine's part of a job, taken up wherever it was left.

use super::{
    Job, Row, Shared, Trials, Work,
    exchange::Exchange,
    follow::{Follower, neighbours},
    mailbox::Mailbox,
    publish::Publisher,
    record::{ShardRecord, Stage},
    shared::shard_key,
};
use crate::{
    Search, Status, WorkflowError,
    engines::Engine,
    experiment::{self, Experiment},
    fuzz::{self, Fuzz},
};
use crucible_engine::{CORPUS, Shelf};
use crucible_evidence::{
    campaign::{self, CampaignRecord},
    store,
};
use crucible_harness::Target;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// Schedulers give about half a minute between their request and their kill.
const PATIENCE_WHEN_INTERRUPTED: Duration = Duration::from_secs(10);

pub struct Shard<'a> {
    pub shared: &'a Shared,
    pub index: u16,
    /// The shard makes a folder of its own in this one.
    pub work: &'a Path,
    /// How long to wait for a store that is away, at the start and at the end.
    pub patience: Duration,
}

impl Shard<'_> {
    fn patiently<T>(
        &self,
        status: &dyn Status,
        mut attempt: impl FnMut() -> Result<T, WorkflowError>,
    ) -> Result<T, WorkflowError> {
        let (started, mut told) = (Instant::now(), false);
        loop {
            let patience = match crucible_process::interrupted() {
                true => self.patience.min(PATIENCE_WHEN_INTERRUPTED),
                false => self.patience,
            };
            match attempt() {
                Err(WorkflowError::Remote(cause)) if cause.is_final() => return Err(cause.into()),
                Err(cause @ (WorkflowError::Remote(_) | WorkflowError::NoJob(_)))
                    if started.elapsed() < patience =>
                {
                    if !std::mem::replace(&mut told, true) {
                        status.note(&format!("waiting for the store: {cause}"));
                    }
                    std::thread::sleep(RETRY_INTERVAL);
                }
                result => return result,
            }
        }
    }
}

/// An error that is `target`'s is put in the store too, where `cluster status` shows it.
pub fn run_shard(
    shard: &Shard<'_>,
    target: impl FnOnce() -> Result<Target, WorkflowError>,
    status: &dyn Status,
) -> Result<Row, WorkflowError> {
    let Shard { shared, index, .. } = *shard;
    let job = &shard.patiently(status, || shared.job())?;
    if index >= job.shards() {
        let last = job.shards().saturating_sub(1);
        return Err(WorkflowError::Refused(format!("the job's shards are 0 to {last}")));
    }
    let own = shard.work.join(job.id().short()).join(format!("shard-{index}"));
    let _lock = store::lock(&own)?;
    let folder = &campaign_folder(job, index, &own);
    let record = shard.patiently(status, || {
        let stored = shared.shards([index].into_iter())?.pop().flatten().and_then(Result::ok);
        shared.confirm(job)?;
        Ok(stored.filter(|it| it.job == job.id()).unwrap_or_else(|| ShardRecord::new(job)))
    })?;
    if record.stage == Stage::Done {
        status.note("this shard is done already");
        return Ok(Row::of(job, index, &record));
    }

    let mailbox = &Mailbox::new(record.exchange, job.jobs);
    let resume = || mailbox.transfer(|| Publisher::resume(shared, job, index, folder));
    let publisher = shard.patiently(status, resume)?;
    let (neighbours, shelves) = match job.work {
        Work::Campaign { shards } => (neighbours(index, shards), &Shelf::ALL[..]),
        // An unfinished trial starts anew, and only its crashes are worth keeping.
        Work::Experiment(_) => (BTreeSet::new(), &[Shelf::Crashes][..]),
    };
    let follower = Follower::new(neighbours, &record.cursors);
    let mut exchange =
        Exchange { shared, job, shard: index, folder, mailbox, publisher, follower, record };
    let report = |exchange: &mut Exchange<'_>, shelves: &[Shelf], stage: Stage| {
        let mut attempt = || {
            shelves.iter().try_for_each(|shelf| exchange.publisher.add_all(*shelf))?;
            exchange.report(stage.clone())
        };
        shard.patiently(status, || mailbox.transfer(&mut attempt))
    };

    let worked = (|| {
        restore_totals(&exchange.record, folder)?;
        let mut target = target()?;
        exchange.record.binary = target.digest;
        job.configure(&mut target)?;
        report(&mut exchange, shelves, Stage::Running)?;
        let seeds = shard.patiently(status, || job.fetch_seeds(shared, &own))?;
        let Job { time, jobs, seed, max_len, .. } = *job;
        let search = Search { seeds: seeds.as_deref(), time, jobs, seed, max_len };
        match &job.work {
            Work::Campaign { .. } => run_campaign(shard, &mut exchange, &target, search, status),
            Work::Experiment(trials) => {
                let out = &own.join(EXPERIMENT);
                run_trial(shard, &mut exchange, &trials.job(&target, search, out, index), status)
            }
        }
    })();
    let reported = match &worked {
        Ok(()) => report(&mut exchange, &Shelf::ALL, Stage::Done),
        Err(cause) => report(&mut exchange, shelves, Stage::Stopped(cause.to_string())),
    };
    reported.map_err(|cause| {
        WorkflowError::Refused(format!(
            "{cause}\nWhat the store lacks is kept in {}, and the same command sends it.",
            own.display()
        ))
    })?;
    worked.map(|()| Row::of(job, index, &exchange.record))
}

const EXPERIMENT: &str = "experiment";

fn campaign_folder(job: &Job, index: u16, own: &Path) -> PathBuf {
    match &job.work {
        Work::Campaign { .. } => own.join("campaign"),
        Work::Experiment(trials) => trials.folder(&own.join(EXPERIMENT), index),
    }
}

/// On another machine, the shard has only the store to tell it how much of its time is left.
fn restore_totals(record: &ShardRecord, folder: &Path) -> Result<(), WorkflowError> {
    let path = folder.join(campaign::FILE_NAME);
    let local = store::read_optional_record::<CampaignRecord>(&path)?;
    let is_ahead = |stored: &&CampaignRecord| {
        local.as_ref().is_none_or(|local| local.totals().seconds < stored.totals().seconds)
    };
    let mut stored = record.campaign.iter().filter(is_ahead);
    Ok(stored.try_for_each(|stored| store::write_record(&path, stored))?)
}

fn run_campaign(
    shard: &Shard<'_>,
    exchange: &mut Exchange<'_>,
    target: &Target,
    search: Search<'_>,
    status: &dyn Status,
) -> Result<(), WorkflowError> {
    let (out, mailbox) = (exchange.folder, exchange.mailbox);
    let restore = || {
        let corpus = exchange.publisher.logged(Shelf::Corpus);
        shard.shared.download(CORPUS, corpus, &out.join(CORPUS))?;
        shard.shared.confirm(exchange.job)
    };
    shard.patiently(status, || mailbox.transfer(restore))?;
    let mut totals = exchange.record.totals();
    let spent = Duration::try_from_secs_f64(totals.seconds).unwrap_or_default();
    let time = search.time.saturating_sub(spent);
    if !time.is_zero() {
        // A resumed campaign adds its executions to its seed, so the shards' seeds lie far apart.
        let seed = search.seed.wrapping_add(u64::from(shard.index) << 44);
        let search = Search { time, seed, ..search };
        let job = Fuzz { target, engine: Some(Engine::Crucible), search, out };
        let searched = exchange.beside(status, || fuzz::search(&job, Some(mailbox), status))?;
        totals = searched.campaign.totals();
    }
    let why = match totals {
        _ if totals.seconds < search.time.as_secs_f64() && crucible_process::interrupted() => {
            "the shard was interrupted; the same command resumes it"
        }
        _ if totals.executions == 0 => "no input ran in this time",
        _ => return Ok(()),
    };
    Err(WorkflowError::Refused(why.into()))
}

fn run_trial(
    shard: &Shard<'_>,
    exchange: &mut Exchange<'_>,
    job: &Experiment<'_>,
    status: &dyn Status,
) -> Result<(), WorkflowError> {
    exchange.record.design = Some(exchange.beside(status, || experiment::run(job, status))?);
    let mut records = Vec::new();
    for file in experiment::records(job.out, exchange.folder) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        records.push((shard_key(shard.index, &name), store::read(&file)?));
    }
    shard.patiently(status, || {
        shard.shared.confirm(exchange.job)?;
        shard.shared.remote.put(records.clone())?;
        shard.shared.confirm(exchange.job)
    })
}

impl Trials {
    fn job<'a>(
        &'a self,
        target: &'a Target,
        search: Search<'a>,
        out: &'a Path,
        shard: u16,
    ) -> Experiment<'a> {
        let (arms, count_field) = (&self.arms, self.count_field.as_deref());
        let only = Some(shard.into());
        Experiment { target, arms, trials: self.trials, only, search, count_field, out }
    }

    /// Where a shard's trial lies in an experiment's folder.
    pub(super) fn folder(&self, experiment: &Path, shard: u16) -> PathBuf {
        let (arm, number) = experiment::nth_trial(&self.arms, shard.into());
        experiment::trial_folder(experiment, &arm.to_string(), number)
    }
}
