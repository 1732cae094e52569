//! What is done with an input once the scheduler has picked it.

mod comparisons;
mod mutation;
mod trial;
mod yields;

use crate::{
    executor::TargetExecutor,
    pool::{Pool, Profile},
    worker::{Fuzzer, State},
};
use comparisons::Comparisons;
use crucible_formats::{Dictionary, Rng};
use libafl::{
    Error, HasMetadata,
    events::NopEventManager,
    stages::{Restartable, Stage},
    state::HasCurrentTestcase,
};
use trial::Trial;
use yields::Yields;

/// What a worker has learnt, which every step of a visit draws on.
pub struct Knowledge {
    rng: Rng,
    dictionary: Dictionary,
    yields: Yields,
}

pub struct Visit<'a> {
    pool: &'a Pool<'a>,
    worker: usize,
    knowledge: Knowledge,
    comparisons: Comparisons,
}

impl<'a> Visit<'a> {
    pub fn new(pool: &'a Pool<'a>, worker: usize, rng: Rng) -> Self {
        let knowledge =
            Knowledge { rng, dictionary: Dictionary::new(), yields: Yields::new(pool.plan.format) };
        Self { pool, worker, knowledge, comparisons: Comparisons::default() }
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
        let input: Vec<u8> = state.current_input_cloned()?.into();
        let (visits, found_here) = {
            let testcase = state.current_testcase()?;
            (testcase.scheduled_count(), testcase.metadata::<Profile>()?.finder == self.worker)
        };
        let plan = self.pool.plan;
        let document = plan.format.and_then(|format| format.parse(&input).ok());
        let mut trial =
            Trial { plan, fuzzer, executor, state, manager, knowledge: &mut self.knowledge };

        // Tracing is the dearer step, and finds less each time it is repeated on one input.
        if visits == 0 && (found_here || trial.knowledge.dictionary.is_empty())
            || visits >= 4 && visits.is_power_of_two()
        {
            self.comparisons.follow(&mut trial, &input, document.as_deref())?;
        }
        mutation::run_slice(&mut trial, &input, document.as_deref())?;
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
