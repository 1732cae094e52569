//! Running one mutant, and crediting the strategies that made it.

use super::{Knowledge, yields::Gain};
use crate::{
    Plan,
    executor::TargetExecutor,
    worker::{Fuzzer, State},
};
use crucible_formats::Mutation;
use libafl::{
    Error, Evaluator, ExecuteInputResult, HasFeedback, HasObjective, events::NopEventManager,
    inputs::BytesInput,
};
use std::time::Instant;

pub struct Trial<'t, 'a> {
    pub plan: Plan<'a>,
    pub fuzzer: &'t mut Fuzzer<'a>,
    pub executor: &'t mut TargetExecutor<'a>,
    pub state: &'t mut State,
    pub manager: &'t mut NopEventManager,
    pub knowledge: &'t mut Knowledge,
}

impl Trial<'_, '_> {
    pub fn mutation<'m>(&'m mut self, donor: Option<&'m [u8]>) -> Mutation<'m> {
        let Knowledge { rng, dictionary, .. } = self.knowledge;
        Mutation { rng, max_len: self.plan.max_len, donor, dictionary }
    }

    /// Runs `mutant` through LibAFL, which keeps it if it is new. Hands the buffer back.
    pub fn run(&mut self, mutant: &mut Vec<u8>, strategies: &[usize]) -> Result<Gain, Error> {
        let started = Instant::now();
        let input = BytesInput::new(std::mem::take(mutant));
        let (result, _) =
            self.fuzzer.evaluate_input(self.state, self.executor, self.manager, &input)?;
        *mutant = input.into();
        let gain = match result {
            ExecuteInputResult::None => Gain::Nothing,
            ExecuteInputResult::Corpus => Gain::Coverage(
                self.fuzzer.feedback().found.as_ref().map_or(0, |found| found.new_edges),
            ),
            ExecuteInputResult::Solution => {
                self.fuzzer.objective().kept.map_or(Gain::Nothing, Gain::Crash)
            }
        };
        self.knowledge.yields.credit(strategies, started.elapsed(), gain);
        Ok(gain)
    }

    /// Like [`Self::run`], and leaves the execution's comparisons in the executor's results.
    pub fn trace(&mut self, mutant: &mut Vec<u8>, strategies: &[usize]) -> Result<Gain, Error> {
        self.executor.tracing = true;
        let gain = self.run(mutant, strategies);
        self.executor.tracing = false;
        gain
    }
}
