//! Running one mutant, repairing it if that is worth the time, and crediting what made it.

use super::{Knowledge, gain::Gain, impasse::Stalled, repair, yields::Builtin};
use crate::{
    executor::TargetExecutor,
    pool::Pool,
    worker::{Fuzzer, State},
};
use crucible_formats::Mutation;
use libafl::{
    Error, Evaluator, ExecuteInputResult, HasFeedback, HasObjective, events::NopEventManager,
    inputs::BytesInput,
};
use std::time::{Duration, Instant};

/// Inputs get equal time and not equal runs, so a slow one cannot hold the campaign up.
const SLICE: Duration = Duration::from_millis(40);
/// How much larger than its parent a mutant may be: usually, and now and then.
const GROWTH: [usize; 2] = [4 << 10, 64 << 10];

const REMEMBERED_STRUCTURES: usize = 1 << 20;

/// Whether a mutant of the given parent is repaired when the target will not have it.
#[derive(Clone, Copy)]
pub enum Repairs<'p> {
    None,
    /// If it was new already, or repairs have lately been worth their time.
    AsTheyPay(&'p [u8]),
    /// Always, and by guessing where the rules end.
    Determined(&'p [u8]),
}

pub struct Trial<'t, 'a> {
    pub pool: &'a Pool<'a>,
    pub fuzzer: &'t mut Fuzzer<'a>,
    pub executor: &'t mut TargetExecutor<'a>,
    pub state: &'t mut State,
    pub manager: &'t mut NopEventManager,
    pub knowledge: &'t mut Knowledge,
    pub slice_started: Instant,
    /// Of every mutant so far.
    pub reward: f64,
    /// Where the last determined repair gave up.
    pub stalled: Option<Stalled>,
}

impl Trial<'_, '_> {
    pub fn has_time(&self) -> bool {
        self.slice_started.elapsed() < SLICE
    }

    pub fn renew_slice(&mut self) {
        self.slice_started = Instant::now();
    }

    /// Large inputs are slow for all their descendants, so growth is mostly in small steps.
    pub fn mutation<'m>(&'m mut self, parent: &[u8], donor: Option<&'m [u8]>) -> Mutation<'m> {
        let Knowledge { rng, dictionary, .. } = self.knowledge;
        let growth = match rng.u8(..) {
            0 => self.pool.plan.max_len,
            1..32 => GROWTH[1],
            _ => GROWTH[0],
        };
        Mutation {
            rng,
            max_len: self.pool.plan.max_len.min(parent.len() + growth),
            donor,
            dictionary,
        }
    }

    /// For edits that the target has asked for.
    pub fn roomy_mutation<'m>(&'m mut self, parent: &'m [u8]) -> Mutation<'m> {
        let max_len = self.pool.plan.max_len.min(parent.len() + GROWTH[1]);
        Mutation { max_len, ..self.mutation(parent, Some(parent)) }
    }

    /// Runs a mutant. If it is repaired, the buffer is left with the last version.
    pub fn run(
        &mut self,
        mutant: &mut Vec<u8>,
        repairs: Repairs<'_>,
        strategies: &[usize],
    ) -> Result<Gain, Error> {
        let started = Instant::now();
        let mut gain = self.execute(mutant)?;
        gain.new_structure = self.has_new_structure(mutant);
        self.knowledge.plain_runs.record(gain.reward(), started.elapsed());
        let (plan, run) = (self.pool.plan, self.executor.last_run());
        if let (true, Some(format), Repairs::AsTheyPay(parent) | Repairs::Determined(parent)) =
            (plan.repair && run.is_stuck(), plan.format, repairs)
        {
            let determined = matches!(repairs, Repairs::Determined(_));
            let is_new = determined || gain.finds() > 0;
            if is_new || self.knowledge.repair_credit > 0.0 {
                let chain_started = Instant::now();
                let more = repair::chain(self, format, mutant, parent, determined)?;
                let (cost, knowledge) = (chain_started.elapsed(), &mut *self.knowledge);
                knowledge.yields.credit(&[knowledge.yields.index(Builtin::Repair)], cost, &more);
                if !is_new {
                    knowledge.speculative_repairs.record(more.reward(), cost);
                    knowledge.repair_credit -= cost.as_secs_f64();
                }
                gain.add(more);
            }
        }
        let (cost, knowledge) = (started.elapsed(), &mut *self.knowledge);
        let share = knowledge.speculative_repairs.share_beside(knowledge.plain_runs);
        knowledge.repair_credit = (knowledge.repair_credit + share * cost.as_secs_f64()).min(1.0);
        knowledge.yields.credit(strategies, cost, &gain);
        self.reward += gain.reward();
        Ok(gain)
    }

    fn has_new_structure(&mut self, mutant: &[u8]) -> bool {
        let seen = &mut self.knowledge.structures;
        if seen.len() >= REMEMBERED_STRUCTURES {
            seen.clear();
        }
        let document = self.pool.plan.format.and_then(|format| format.parse(mutant).ok());
        document.is_some_and(|document| seen.insert(document.structure()))
    }

    /// One execution through LibAFL, which keeps the input if it is new. Hands the buffer back.
    pub fn execute(&mut self, bytes: &mut Vec<u8>) -> Result<Gain, Error> {
        let input = BytesInput::new(std::mem::take(bytes));
        let (result, _) =
            self.fuzzer.evaluate_input(self.state, self.executor, self.manager, &input)?;
        *bytes = input.into();
        Ok(match result {
            ExecuteInputResult::None => Gain::default(),
            ExecuteInputResult::Corpus => {
                let found = self.fuzzer.feedback().found.as_ref();
                let (edges, outcomes) =
                    found.map_or((0, 0), |found| (found.new_edges, found.new_outcome.into()));
                Gain { inputs: 1, edges, outcomes, ..Gain::default() }
            }
            ExecuteInputResult::Solution => Gain {
                crashes: self.fuzzer.objective().kept.into_iter().collect(),
                ..Gain::default()
            },
        })
    }

    /// Puts an input in the corpus even if the rejected ones before it have covered its edges.
    pub fn keep(&mut self, bytes: &mut Vec<u8>) -> Result<(), Error> {
        self.fuzzer.feedback_mut().milestone = true;
        let kept = self.trace(bytes);
        self.fuzzer.feedback_mut().milestone = false;
        kept.map(drop)
    }

    /// Like [`Self::execute`], and leaves the comparisons in the executor's results.
    pub fn trace(&mut self, bytes: &mut Vec<u8>) -> Result<Gain, Error> {
        self.executor.tracing = true;
        let gain = self.execute(bytes);
        self.executor.tracing = false;
        gain
    }
}
