//! LibAFL's executor over the fork server.

use crate::{
    feedback::Run,
    pool::{Pool, ceiling},
};
use crucible_evidence::{Ending, Limit};
use crucible_harness::Purpose;
use crucible_process::forkserver::{ForkServer, Outcome, Request, Shared};
use foldhash::HashMap;
use libafl::{
    Error,
    executors::{Executor, ExitKind, HasObservers},
    inputs::BytesInput,
    state::HasExecutions,
};
use libafl_bolts::tuples::RefIndexable;
use std::{
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

/// An input gets this many times the usual cost before it is set aside as slow.
const SLOW_FACTOR: u32 = 30;
const LEAST_TIME: Duration = Duration::from_millis(25);
const QUICK_ALLOCATION: u64 = 64 << 20;
/// The share of a campaign that may go into running slow inputs under the harness's real limits:
/// for those that stop in a new place, and for the rest.
const PATIENCE: [f64; 2] = [0.25, 0.03];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Slow,
    Hangs,
}

pub type Observers = (Run, ());

pub struct TargetExecutor<'a> {
    pool: &'a Pool<'a>,
    server: ForkServer,
    observers: Observers,
    /// Whether the next executions record their comparisons.
    pub tracing: bool,
    /// Whether they skip the quick limits, as seeds do.
    pub patient: bool,
    usual_cost: Duration,
    least_time: Duration,
    spent_on_slow: Duration,
    slow_places: HashMap<String, Place>,
}

impl<'a> TargetExecutor<'a> {
    pub fn new(pool: &'a Pool<'a>) -> Result<Self, Error> {
        Ok(Self {
            pool,
            server: start(pool)?,
            observers: Default::default(),
            tracing: false,
            patient: false,
            usual_cost: Duration::ZERO,
            least_time: LEAST_TIME,
            spent_on_slow: Duration::ZERO,
            slow_places: HashMap::default(),
        })
    }

    pub fn last_run(&self) -> &Run {
        &self.observers.0
    }

    pub fn results(&self) -> &Shared {
        self.server.results()
    }

    fn run(&mut self, input: &[u8], request: &Request) -> Result<(Outcome, Duration), Error> {
        if self.server.is_lost() {
            self.server = start(self.pool)?;
        }
        let started = Instant::now();
        let outcome = self.server.run(input, request).map_err(|cause| self.pool.fail(cause))?;
        // What a process does after an abort is not worth keeping until a sound one has done it too.
        let results = self.server.results();
        if results.ran_after_abort()
            && outcome.ending != Ending::Returned
            && outcome.limit.is_none()
            && self.pool.bank.is_new(&fault(results, outcome))
        {
            return self.run(input, &Request { fresh: true, ..*request });
        }
        Ok((outcome, started.elapsed()))
    }

    /// Most inputs that pass the quick limits would end within the real ones, and teach nothing.
    /// `None` means that this one was set aside, and so is neither a crash nor known to be clean.
    fn run_within_budget(&mut self, input: &[u8]) -> Result<Option<(Outcome, Duration)>, Error> {
        let full =
            Request { trace: self.tracing, ..self.pool.plan.target.request(Purpose::Campaign) };
        if self.patient {
            return self.run(input, &full).map(Some);
        }
        let time = (self.usual_cost * SLOW_FACTOR).max(self.least_time).min(full.time);
        let quick =
            self.run(input, &Request { time, allocation_bytes: QUICK_ALLOCATION, ..full })?;
        if quick.0.limit.is_none() {
            return Ok(Some(quick));
        }
        let place = self.pool.bank.key(&self.results().fault());
        let known = self.slow_places.get(&place).copied();
        if self.spent_on_slow
            > self.pool.started.elapsed().mul_f64(PATIENCE[usize::from(known.is_some())])
        {
            return Ok(None);
        }
        // Once a hang in this place is banked, waiting for the next one to its end gains little.
        let time = if known == Some(Place::Hangs) { (time * 4).min(full.time) } else { full.time };
        // In a new process, so that memory which earlier inputs leaked is not blamed on this one.
        let patient = self.run(input, &Request { time, ..full })?;
        self.spent_on_slow += patient.1;
        let over_time = patient.0.limit == Some(Limit::Time);
        let verdict = self.slow_places.entry(place).or_insert(Place::Slow);
        if over_time {
            *verdict = Place::Hangs;
        }
        Ok((!over_time || time == full.time).then_some(patient))
    }

    fn observe(&mut self, outcome: Outcome, cost: Duration) -> ExitKind {
        let (run, results) = (&mut self.observers.0, self.server.results());
        run.cost = cost;
        (run.stages, run.structure) = (results.stages(), results.structure());
        run.messages.push_str(&results.messages());
        if outcome.ending != Ending::Returned {
            run.fault = Some(fault(results, outcome));
            return if outcome.limit.is_some() { ExitKind::Timeout } else { ExitKind::Crash };
        }
        run.returned = true;
        run.edges.extend(results.edges());
        let ceilings = self.server.ceilings();
        for edge in &run.edges {
            if let Some(known) = ceilings.get_mut(edge.index()) {
                *known = ceiling(edge.hits()).max(*known);
            }
        }
        // A heavy runtime sets itself up on the first input of each process, as it did on this one.
        if self.pool.black_box && self.usual_cost.is_zero() {
            self.least_time = LEAST_TIME.max(cost * 2);
        }
        if self.patient || self.pool.black_box || !run.edges.is_empty() {
            self.usual_cost =
                if self.usual_cost.is_zero() { cost } else { (self.usual_cost * 31 + cost) / 32 };
        }
        ExitKind::Ok
    }
}

/// Files and processes pile up over many inputs, so a passed quota is not laid to the last one.
fn is_the_inputs_own(ending: Ending) -> bool {
    use crucible_evidence::quota_signal::{PROCESSES, SCRATCH};
    !matches!(ending, Ending::Stopped | Ending::Signalled(SCRATCH | PROCESSES))
}

/// The runtime's record, or how the process ended where it left none.
fn fault(results: &Shared, outcome: Outcome) -> String {
    let record = results.fault();
    if record.is_empty() { format!("{:?}", outcome.ending) } else { record.into() }
}

fn start(pool: &Pool<'_>) -> Result<ForkServer, Error> {
    pool.plan.target.serve(Purpose::Campaign).map_err(|cause| pool.fail(cause))
}

impl<EM, S: HasExecutions, Z> Executor<EM, BytesInput, S, Z> for TargetExecutor<'_> {
    fn run_target(
        &mut self,
        _: &mut Z,
        state: &mut S,
        _: &mut EM,
        input: &BytesInput,
    ) -> Result<ExitKind, Error> {
        if self.pool.is_over() {
            return Err(Error::shutting_down());
        }
        let input: &[u8] = input.as_ref();
        self.observers.0.clear();
        let started = Instant::now();
        let exit = match self.run_within_budget(input)? {
            Some((outcome, cost)) if is_the_inputs_own(outcome.ending) => {
                self.observe(outcome, cost)
            }
            _ => {
                self.pool.set_aside.fetch_add(1, Relaxed);
                ExitKind::Ok
            }
        };
        *state.executions_mut() += 1;
        self.pool.executions.fetch_add(1, Relaxed);
        if let Some(tap) = self.pool.plan.tap {
            tap(input, self.last_run().returned, started.elapsed());
        }
        Ok(exit)
    }
}

impl HasObservers for TargetExecutor<'_> {
    type Observers = Observers;

    fn observers(&self) -> RefIndexable<&Observers, Observers> {
        RefIndexable::from(&self.observers)
    }

    fn observers_mut(&mut self) -> RefIndexable<&mut Observers, Observers> {
        RefIndexable::from(&mut self.observers)
    }
}
