//! `experiment run`: build everything, then run and judge trials in rounds.

use super::{
    Arm,
    arm::Aid,
    design, dictionary,
    judge::{Judge, field_value},
    record, refuse, stop_if_interrupted,
    trial::{self, Pending},
};
use crate::{Status, WorkflowError, engines::Engine, seeds::Seeds};
use crucible_engine::{CORPUS, Plan};
use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use crucible_formats::Format;
use crucible_harness::{Target, build::Driver};
use std::{path::Path, time::Duration};

#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub target: &'a Target,
    pub arms: &'a [Arm],
    pub trials: u16,
    pub time: Duration,
    /// How many trials run side by side.
    pub jobs: usize,
    /// Trial N of every arm gets this plus N.
    pub seed: u64,
    pub seeds: Option<&'a Path>,
    pub max_len: usize,
    pub count_field: Option<&'a str>,
    pub out: &'a Path,
}

impl<'a> Experiment<'a> {
    pub(super) fn plan(&self, format: Option<&'static dyn Format>, folder: &'a Path) -> Plan<'a> {
        let Self { target, time, seed, max_len, .. } = *self;
        Plan { target, format, folder, time, jobs: 1, seed, max_len, repair: true, tap: None }
    }
}

/// Runs those of the wanted trials that are not banked yet.
pub fn run(job: &Experiment<'_>, status: &dyn Status) -> Result<(), WorkflowError> {
    let seeds = starting_seeds(job, status)?;
    check(job, &seeds)?;
    let _lock = store::lock(job.out)?;
    let out = job.out.canonicalize().map_err(StoreError::reading(job.out))?;
    let job = &Experiment { out: &out, ..*job };
    status.step("running the controls");
    let controls = seeds.run_controls(job.target)?;
    let neutral = relinked(job.target, Driver::PlainLibFuzzer, status)?;
    let design = design::establish(job, &neutral, &seeds.inputs)?;

    let banked = record::load_all(job.out, &design)?;
    let mut wanted = interleaved(job.arms, job.trials);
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
        let round: Vec<_> = pending.drain(..job.jobs.min(pending.len())).collect();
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
    Ok(())
}

fn starting_seeds(job: &Experiment<'_>, status: &dyn Status) -> Result<Seeds, WorkflowError> {
    let mut seeds = Seeds::gather(job.target, None, job.seeds, job.max_len, status)?;
    if let (None, Some(format)) = (job.seeds, seeds.format) {
        seeds.inputs = crate::seeds::starters(job.target, format);
    }
    Ok(seeds)
}

fn check(job: &Experiment<'_>, seeds: &Seeds) -> Result<(), WorkflowError> {
    let cores = trial::cores()?.len();
    if job.jobs > cores {
        return refuse(format!(
            "each trial needs a core of its own, so --jobs can be {cores} at most"
        ));
    }
    if job.time.subsec_nanos() != 0 || job.time.is_zero() {
        return refuse("--time must be whole seconds, because libFuzzer's is".into());
    }
    let largest = seeds.inputs.iter().map(Vec::len).max().unwrap_or(0);
    for (index, arm) in job.arms.iter().enumerate() {
        if job.arms[..index].contains(arm) {
            return refuse(format!("the arm {arm} is named twice"));
        }
        if !(largest..=job.max_len).contains(&arm.max_len.unwrap_or(job.max_len)) {
            return refuse(format!(
                "the size cap of {arm} must lie between the largest seed ({largest} bytes) and --max-len ({})",
                job.max_len
            ));
        }
    }
    let holds = |name| {
        let format = seeds.format;
        seeds.inputs.iter().any(|seed| format.and_then(|it| field_value(it, seed, name)).is_some())
    };
    match job.count_field {
        Some(name) if !holds(name) => refuse(format!("no seed has a field {name:?} to count")),
        _ => Ok(()),
    }
}

/// Every arm's first trial, then every arm's second. The order turns, so that no arm always has the
/// same core or neighbour.
fn interleaved(arms: &[Arm], trials: u16) -> Vec<(Arm, u16)> {
    let turn = |number: u16| {
        let turned = arms.iter().cycle().skip(usize::from(number) - 1).take(arms.len());
        turned.map(move |&arm| (arm, number))
    };
    (1..=trials).flat_map(turn).collect()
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
