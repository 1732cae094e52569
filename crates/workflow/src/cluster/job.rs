//! `job.json`: all that the shards must agree on. It names no program for them to run.

use super::{
    Shared, State, overview,
    shared::{CHUNK, input_key},
};
use crate::{
    Search, Status, WorkflowError,
    engines::Engine,
    experiment::{self, Arm},
    formats::Choice,
    seeds::Seeds,
};
use crucible_evidence::{Sha256, campaign::HarnessRecord};
use crucible_harness::Target;
use serde::{Deserialize, Serialize};
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

const SEEDS: &str = "seeds";

/// By their hash, so that what a broken-off submission left does not mix with them.
fn seeds_key(set: Sha256) -> String {
    format!("{SEEDS}/{}", set.short())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trials {
    pub arms: Vec<Arm>,
    pub trials: u16,
    pub count_field: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Campaign {
        shards: u16,
    },
    /// One shard for each trial, and no exchange.
    Experiment(Trials),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub harness: HarnessRecord,
    pub format: Choice,
    pub work: Work,
    /// For each shard.
    #[serde(with = "humantime_serde")]
    pub time: Duration,
    pub jobs: usize,
    pub seed: u64,
    pub max_len: usize,
    /// The hash of the user's own seeds, which are in the store.
    pub seeds: Option<Sha256>,
}

pub struct Order<'a> {
    pub target: &'a Target,
    /// As it was applied to the target.
    pub format: Choice,
    pub work: Work,
    pub search: Search<'a>,
    /// If not, a job that is submitted again keeps its seed.
    pub seed_was_chosen: bool,
}

pub struct Submitted {
    pub job: Job,
    /// The shards that have yet to run to their end.
    pub wanted: Vec<u16>,
}

impl Job {
    pub fn shards(&self) -> u16 {
        match &self.work {
            Work::Campaign { shards } => *shards,
            Work::Experiment(it) => it.trials.saturating_mul(it.arms.len() as u16),
        }
    }

    pub fn id(&self) -> Sha256 {
        Sha256::of_parts(self.conditions().map(|(_, value)| value))
    }

    /// Leaves room for building, the controls and a store that is away.
    pub fn time_allowed(&self) -> Duration {
        self.time + self.time / 10 + Duration::from_secs(3600)
    }

    fn conditions(&self) -> [(&'static str, String); 9] {
        let shown = |value: serde_json::Value| value.to_string();
        [
            ("the harness binary", self.harness.binary.to_string()),
            ("the format", shown(serde_json::json!(self.format))),
            ("the work", shown(serde_json::json!(self.work))),
            ("the hash of the seeds", shown(serde_json::json!(self.seeds))),
            ("--time", format!("{} ms", self.time.as_millis())),
            ("--timeout", format!("{} ms", self.harness.limits.time_ms)),
            ("--jobs", self.jobs.to_string()),
            ("--seed", self.seed.to_string()),
            ("--max-len", self.max_len.to_string()),
        ]
    }

    /// Gives the target the settings that it had when the job was submitted.
    pub(super) fn configure(&self, target: &mut Target) -> Result<(), WorkflowError> {
        if target.digest != self.harness.binary {
            return Err(WorkflowError::Refused(format!(
                "{} is the binary {}, and the job is for {}",
                target.name, target.digest, self.harness.binary
            )));
        }
        target.settings.limits.time = Duration::from_millis(self.harness.limits.time_ms);
        self.format.apply(&mut target.settings);
        Ok(())
    }

    /// Copies the user's seeds, if there are any, to a folder in `into`.
    pub(super) fn fetch_seeds(
        &self,
        shared: &Shared,
        into: &Path,
    ) -> Result<Option<PathBuf>, WorkflowError> {
        let Some(expected) = self.seeds else { return Ok(None) };
        let key = &seeds_key(expected);
        let (names, folder) = (shared.names(key)?, into.join(SEEDS));
        let is_whole = Sha256::of_set(names.iter().copied()) == expected
            && shared.download(key, names, &folder)?.is_empty();
        shared.confirm(self)?;
        match is_whole {
            true => Ok(Some(folder)),
            false => Err(WorkflowError::Refused(format!(
                "the seeds in {} are not those that the job was submitted with: submit it again",
                shared.location
            ))),
        }
    }
}

/// Runs the controls, so that a broken harness costs no machine time, and puts the job in the store.
pub fn submit(
    order: Order<'_>,
    shared: &Shared,
    status: &dyn Status,
) -> Result<Submitted, WorkflowError> {
    let Order { target, mut format, work, search, seed_was_chosen } = order;
    let earlier = shared.job_if_any()?;
    let seeds = Seeds::gather(target, None, search.seeds, search.max_len, status)?;
    match &work {
        Work::Campaign { .. } => _ = Engine::Crucible.prepare(target, true, None, &|_| {})?,
        Work::Experiment(it) if it.arms.len() * usize::from(it.trials) > u16::MAX.into() => {
            return Err(WorkflowError::Refused("a job has at most 65,535 shards".into()));
        }
        Work::Experiment(_) if search.jobs > 1 => {
            return Err(WorkflowError::Refused("a trial has one core: leave out --jobs".into()));
        }
        Work::Experiment(it) => {
            experiment::check(target, &it.arms, it.count_field.as_deref(), search, status)?;
        }
    }
    status.step("running the controls");
    seeds.run_controls(target)?;

    let own = if search.seeds.is_some() { &seeds.inputs[..] } else { &[] };
    // In the store, the seeds have lost the names that helped to tell their format.
    if target.settings.format.is_none() && !own.is_empty() {
        format.name = seeds.format.map(|format| format.name().into());
    }
    let job = Job {
        harness: target.record(),
        format,
        work,
        time: search.time,
        jobs: search.jobs,
        seed: earlier.as_ref().filter(|_| !seed_was_chosen).map_or(search.seed, |it| it.seed),
        max_len: search.max_len,
        seeds: search.seeds.map(|_| Sha256::of_set(own.iter().map(Sha256::of))),
    };
    if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.id() != job.id()) {
        return Err(WorkflowError::Refused(format!(
            "{} holds another job; choose another --store:{}",
            shared.location,
            crate::differences(earlier.conditions(), job.conditions())
        )));
    }
    if let Some(key) = &job.seeds.map(seeds_key) {
        for chunk in own.chunks(CHUNK) {
            let object = |seed: &Vec<u8>| (input_key(key, Sha256::of(seed)), seed.clone());
            shared.remote.put(chunk.iter().map(object).collect())?;
        }
    }
    if earlier.is_none() {
        shared.put_job(&job)?;
    }
    let rows = overview(shared, &job)?.shards;
    let wanted = rows.iter().filter(|row| !matches!(row.state, State::Done | State::Running));
    Ok(Submitted { wanted: wanted.map(|row| row.index).collect(), job })
}
