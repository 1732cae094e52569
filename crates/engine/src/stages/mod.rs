//! What is done with an input once the scheduler has picked it.

mod alternatives;
mod candidate;
mod comparisons;
mod gain;
mod impasse;
mod mutation;
mod repair;
mod swap;
mod trial;
mod yields;

pub use repair::repair_each_word;

use crate::{
    executor::TargetExecutor,
    pool::Pool,
    worker::{Fuzzer, State},
};
use comparisons::Comparisons;
use crucible_formats::{Dictionary, Rng};
use gain::Rate;
use libafl::{
    Error, HasScheduler,
    corpus::Corpus,
    events::NopEventManager,
    stages::{Restartable, Stage},
    state::HasCorpus,
};
use std::time::Instant;
use trial::Trial;
use yields::Yields;

/// What a worker has learnt, which every step of a visit draws on.
pub struct Knowledge {
    rng: Rng,
    dictionary: Dictionary,
    yields: Yields,
    structures: foldhash::HashSet<u64>,
    plain_runs: Rate,
    /// Repairs of mutants that showed nothing new by themselves, and the seconds left for those.
    speculative_repairs: Rate,
    repair_credit: f64,
}

pub struct Visit<'a> {
    pool: &'a Pool<'a>,
    knowledge: Knowledge,
    comparisons: Comparisons,
    /// Of following comparisons, and of random mutation.
    rates: [Rate; 2],
}

impl<'a> Visit<'a> {
    pub fn new(pool: &'a Pool<'a>, rng: Rng) -> Self {
        let knowledge = Knowledge {
            rng,
            dictionary: Dictionary::new(),
            yields: Yields::new(pool.plan.format),
            structures: Default::default(),
            plain_runs: Rate::default(),
            speculative_repairs: Rate::default(),
            repair_credit: 0.0,
        };
        Self { pool, knowledge, comparisons: Comparisons::default(), rates: Default::default() }
    }

    pub fn trial<'t>(
        &'t mut self,
        fuzzer: &'t mut Fuzzer<'a>,
        executor: &'t mut TargetExecutor<'a>,
        state: &'t mut State,
        manager: &'t mut NopEventManager,
    ) -> (Trial<'t, 'a>, &'t mut Comparisons) {
        let Self { pool, knowledge, comparisons, .. } = self;
        let slice_started = Instant::now();
        let trial = Trial {
            pool,
            fuzzer,
            executor,
            state,
            manager,
            knowledge,
            slice_started,
            reward: 0.0,
            stalled: None,
        };
        (trial, comparisons)
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.knowledge.yields.publish(&mut self.pool.telemetry.lock());
    }
}

impl<'a> Stage<TargetExecutor<'a>, NopEventManager, State, Fuzzer<'a>> for Visit<'a> {
    fn perform(
        &mut self,
        fuzzer: &mut Fuzzer<'a>,
        executor: &mut TargetExecutor<'a>,
        state: &mut State,
        manager: &mut NopEventManager,
    ) -> Result<(), Error> {
        let picked = state.corpus().current().ok_or_else(|| Error::empty("no input is picked"))?;
        let input = fuzzer.scheduler_mut().resident.input(state, picked)?;
        let document = self.pool.plan.format.and_then(|format| format.parse(&input).ok());
        let [following, mutating] = self.rates;
        let follow = self.knowledge.rng.f64() < following.share_beside(mutating);
        let started = Instant::now();
        let (mut trial, comparisons) = self.trial(fuzzer, executor, state, manager);
        if follow {
            comparisons.follow(&mut trial, &input, document.as_deref())?;
        } else {
            mutation::run_slice(&mut trial, &input, document.as_deref())?;
        }
        let reward = trial.reward;
        self.rates[usize::from(!follow)].record(reward, started.elapsed());
        if self.knowledge.yields.reweigh_if_due() {
            self.knowledge.yields.publish(&mut self.pool.telemetry.lock());
        }
        Ok(())
    }
}

/// The engine outlives its target, so no stage is ever resumed.
impl Restartable<State> for Visit<'_> {
    fn should_restart(&mut self, _: &mut State) -> Result<bool, Error> {
        Ok(true)
    }

    fn clear_progress(&mut self, _: &mut State) -> Result<(), Error> {
        Ok(())
    }
}
