//! `experiment run`: build everything, then run and judge trials in rounds.

use super::{
    Arm,
    arm::Aid,
    design, dictionary,
    judge::{Judge, field_value},
    record, refuse, stop_if_interrupted,
    trial::{self, Pending},
};
use crate::{Search, Status, WorkflowError, engines::Engine, seeds::Seeds};
use crucible_engine::{CORPUS, Plan};
use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use crucible_formats::Format;
use crucible_harness::{Target, build::Driver};
use std::path::Path;

#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub target: &'a Target,
    pub arms: &'a [Arm],
    pub trials: u16,
    /// Runs only this one of the trials, in the order of [`nth_trial`].
    pub only: Option<usize>,
    /// Its jobs are trials side by side, and trial N of every arm gets its seed plus N.
    pub search: Search<'a>,
    pub count_field: Option<&'a str>,
    pub out: &'a Path,
}

impl<'a> Experiment<'a> {
    pub(super) fn plan(&self, format: Option<&'static dyn Format>, folder: &'a Path) -> Plan<'a> {
        Plan { jobs: 1, ..self.search.plan(self.target, format, folder) }
    }
}

/// Runs those of the wanted trials that are not banked yet. Gives the hash of their conditions.
pub fn run(job: &Experiment<'_>, status: &dyn Status) -> Result<Sha256, WorkflowError> {
    let seeds = check(job.target, job.arms, job.count_field, job.search, status)?;
    let _lock = store::lock(job.out)?;
    let out = job.out.canonicalize().map_err(StoreError::reading(job.out))?;
    let job = &Experiment { out: &out, ..*job };
    status.step("running the controls");
    let controls = seeds.run_controls(job.target)?;
    let neutral = relinked(job.target, Driver::PlainLibFuzzer, status)?;
    let design = design::establish(job, &neutral, &seeds.inputs)?;

    let banked = record::load_all(job.out, &design)?;
    let all = 0..job.arms.len() * usize::from(job.trials);
    let chosen = all.filter(|index| job.only.is_none_or(|only| only == *index));
    let mut wanted: Vec<_> = chosen.map(|index| nth_trial(job.arms, index)).collect();
    wanted.retain(|(arm, number)| {
        !banked.iter().any(|trial| trial.number == *number && trial.arm == arm.to_string())
    });
    let needs_repaired = wanted.iter().any(|(arm, _)| arm.aid == Aid::RepairedSeeds);
    let repaired = if needs_repaired { with_repaired(job, &seeds, status)? } else { Vec::new() };
    let mut pending = prepare(job, &wanted, &neutral, [&seeds.inputs, &repaired], status)?;

    let program = Path::new("/proc/self/exe");
    let crucible = Sha256::of_file(program).map_err(StoreError::reading(program))?;
    let (target, format) = (job.target, seeds.format);
    let judge = Judge { target, binary: &neutral.binary, format, design: &design, crucible };
    while !pending.is_empty() {
        let done = wanted.len() - pending.len();
        let round: Vec<_> = pending.drain(..job.search.jobs.min(pending.len())).collect();
        let names: Vec<_> = round.iter().map(|it| format!("{} {}", it.arm, it.number)).collect();
        status.step(&format!("fuzzing: {} ({done} of {} done)", names.join(", "), wanted.len()));
        let finished = side_by_side(round.into_iter().zip(trial::cores()?), |(trial, core)| {
            trial.run(job, format, &controls, core)
        });
        status.step(&format!("judging: {}", names.join(", ")));
        // One trial's failure does not cost the others of its round.
        let banking = side_by_side(finished, |finished| {
            let trial = judge.judge(&finished?)?;
            let (edges, faults) = (trial.edges_at(u64::MAX), trial.faults.identities.len());
            status.note(&format!(
                "{} {}: {edges} edges, {faults} identities",
                trial.arm, trial.number
            ));
            Ok(trial.bank(job.out)?)
        });
        banking.into_iter().collect::<Result<(), WorkflowError>>()?;
    }
    Ok(design::binding(&design))
}

/// Refuses what cannot make an experiment, and gives the seeds that every arm starts from.
pub(crate) fn check(
    target: &Target,
    arms: &[Arm],
    count_field: Option<&str>,
    search: Search<'_>,
    status: &dyn Status,
) -> Result<Seeds, WorkflowError> {
    let Search { time, jobs, max_len, .. } = search;
    let mut seeds = Seeds::gather(target, None, search.seeds, max_len, status)?;
    if let (None, Some(format)) = (search.seeds, seeds.format) {
        seeds.inputs = crate::seeds::starters(target, format);
    }
    let cores = trial::cores()?.len();
    if jobs > cores {
        return refuse(format!(
            "each trial needs a core of its own, so --jobs can be {cores} at most"
        ));
    }
    if time.subsec_nanos() != 0 || time.is_zero() {
        return refuse("--time must be whole seconds, because libFuzzer's is".into());
    }
    let largest = seeds.inputs.iter().map(Vec::len).max().unwrap_or(0);
    for (index, arm) in arms.iter().enumerate() {
        if arms[..index].contains(arm) {
            return refuse(format!("the arm {arm} is named twice"));
        }
        if !(largest..=max_len).contains(&arm.max_len.unwrap_or(max_len)) {
            return refuse(format!(
                "the size cap of {arm} must lie between the largest seed ({largest} bytes) and --max-len ({max_len})"
            ));
        }
    }
    let holds = |name| {
        let format = seeds.format;
        seeds.inputs.iter().any(|seed| format.and_then(|it| field_value(it, seed, name)).is_some())
    };
    match count_field {
        Some(name) if !holds(name) => refuse(format!("no seed has a field {name:?} to count")),
        _ => Ok(seeds),
    }
}

/// Every arm's first trial, then every arm's second. The order turns, so that no arm always has the
/// same core or neighbour.
pub(crate) fn nth_trial(arms: &[Arm], index: usize) -> (Arm, u16) {
    let round = index / arms.len();
    (arms[(round + index) % arms.len()], round as u16 + 1)
}

fn relinked(target: &Target, driver: Driver, status: &dyn Status) -> Result<Target, WorkflowError> {
    Ok(Target::at(&target.relink(driver, &|text| status.step(text))?, target.sandbox)?)
}

/// The seeds and what repair makes of them. It is made once for all trials, and is not timed.
fn with_repaired(
    job: &Experiment<'_>,
    seeds: &Seeds,
    status: &dyn Status,
) -> Result<Vec<Vec<u8>>, WorkflowError> {
    let kept = job.out.join("repaired");
    if !kept.exists() {
        status.step("repairing the seeds");
        let work = tempfile::tempdir_in(job.out).map_err(StoreError::writing(job.out))?;
        let (corpus, whole) = (work.path().join(CORPUS), work.path().join("repaired"));
        for seed in &seeds.inputs {
            store::write_input(&corpus, seed)?;
        }
        let repaired = crucible_engine::repaired_seeds(job.plan(seeds.format, work.path()))?;
        stop_if_interrupted()?;
        for input in seeds.inputs.iter().chain(&repaired) {
            store::write_input(&whole, input)?;
        }
        std::fs::rename(whole, &kept).map_err(StoreError::writing(&kept))?;
    }
    store::files_below(&kept)?.iter().map(|file| Ok(store::read(file)?)).collect()
}

fn prepare<'a>(
    job: &Experiment<'_>,
    wanted: &[(Arm, u16)],
    neutral: &Target,
    [seeds, repaired]: [&'a [Vec<u8>]; 2],
    status: &dyn Status,
) -> Result<Vec<Pending<'a>>, WorkflowError> {
    let words = job.out.join("strings.dict");
    if wanted.iter().any(|(arm, _)| arm.aid == Aid::Dictionary) {
        dictionary::write(&neutral.binary, &words)?;
    }
    // A user's entry point is compiled anew with each relink, so libFuzzer's trials share theirs.
    let is_mutated = |arm: &Arm| (arm.engine, arm.aid) == (Engine::LibFuzzer, Aid::Mutator);
    let mutated = wanted.iter().any(|(arm, _)| is_mutated(arm));
    let mutated = mutated.then(|| relinked(job.target, Driver::LibFuzzer, status)).transpose()?;
    let pending = |&(arm, number): &(Arm, u16)| {
        let target = match (arm.engine, &mutated) {
            (_, Some(mutated)) if is_mutated(&arm) => mutated,
            (Engine::LibFuzzer, _) => neutral,
            _ => job.target,
        };
        let words = (arm.aid == Aid::Dictionary).then(|| words.clone());
        let engine = arm
            .engine
            .prepare(target, arm.aid == Aid::Mutator, words, &|text| status.step(text))?;
        let inputs = if arm.aid == Aid::RepairedSeeds { repaired } else { seeds };
        Ok(Pending { arm, number, engine, inputs })
    };
    wanted.iter().map(pending).collect()
}

/// Gives each item a thread of its own.
fn side_by_side<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results
            .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
