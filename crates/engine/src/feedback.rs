//! What an execution showed, and the two judgements of it: new coverage, and a crash to keep.

use crate::{
    Shelf,
    executor::Observers,
    outcomes::Outcomes,
    pool::{Pool, Profile},
};
use crucible_evidence::Sha256;
use crucible_process::forkserver::Edge;
use libafl::{
    Error, HasMetadata,
    corpus::Testcase,
    executors::ExitKind,
    feedbacks::{Feedback, StateInitializer},
    inputs::BytesInput,
    observers::Observer,
};
use libafl_bolts::Named;
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, path::PathBuf, time::Duration};

macro_rules! named {
    ($type:ty, $name:literal) => {
        impl Named for $type {
            fn name(&self) -> &Cow<'static, str> {
                &Cow::Borrowed($name)
            }
        }
    };
}

/// The last execution.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub returned: bool,
    /// Empty unless the run may be new.
    #[serde(skip)]
    pub edges: Vec<Edge>,
    pub cost: Duration,
    pub stages: Option<u32>,
    pub structure: Option<u32>,
    pub fault: Option<String>,
    /// What the target passed to `crucible_message`.
    pub messages: String,
}

impl Run {
    pub fn reached(&self, stages: Option<u32>) -> bool {
        self.returned && self.stages >= stages
    }

    /// The target crashed or complained.
    pub fn is_stuck(&self) -> bool {
        self.fault.is_some() || !self.messages.is_empty()
    }

    pub fn clear(&mut self) {
        self.edges.clear();
        self.messages.clear();
        (self.returned, self.stages, self.fault) = (false, None, None);
    }
}

named!(Run, "run");
impl<I, S> Observer<I, S> for Run {}

pub struct NewCoverage<'a> {
    pub pool: &'a Pool<'a>,
    pub worker: usize,
    /// The file of the input now being run, if that comes from the corpus folder.
    pub loading: Option<PathBuf>,
    /// The input now being run is to be kept, new or not.
    pub milestone: bool,
    pub found: Option<Profile>,
    pub outcomes: Outcomes,
}

named!(NewCoverage<'_>, "new coverage");
impl<S> StateInitializer<S> for NewCoverage<'_> {}

impl<EM, S> Feedback<EM, BytesInput, Observers, S> for NewCoverage<'_> {
    fn is_interesting(
        &mut self,
        _: &mut S,
        _: &mut EM,
        input: &BytesInput,
        (run, ()): &Observers,
        _: &ExitKind,
    ) -> Result<bool, Error> {
        let outcome = self.outcomes.if_unseen(run, input.as_ref());
        // Without coverage, nothing shows that one seed can stand in for another.
        let milestone =
            self.milestone || self.pool.black_box && self.loading.is_some() && run.returned;
        if run.edges.is_empty() && outcome.is_none() && !(milestone && self.pool.black_box) {
            return Ok(false);
        }
        let profile = Profile {
            cost: run.cost,
            stages: run.stages,
            finder: self.worker,
            milestone,
            ..Profile::default()
        };
        let offered =
            self.pool.offer(input.as_ref(), &run.edges, outcome, profile, self.loading.as_deref());
        self.found = offered.map_err(|cause| self.pool.fail(cause))?;
        Ok(self.found.is_some())
    }

    fn append_metadata(
        &mut self,
        _: &mut S,
        _: &mut EM,
        _: &Observers,
        testcase: &mut Testcase<BytesInput>,
    ) -> Result<(), Error> {
        testcase.add_metadata(self.found.clone().unwrap_or_default());
        Ok(())
    }
}

pub struct NewCrash<'a> {
    pub pool: &'a Pool<'a>,
    pub kept: Option<Sha256>,
}

named!(NewCrash<'_>, "new crash");
impl<S> StateInitializer<S> for NewCrash<'_> {}

impl<EM, S> Feedback<EM, BytesInput, Observers, S> for NewCrash<'_> {
    fn is_interesting(
        &mut self,
        _: &mut S,
        _: &mut EM,
        input: &BytesInput,
        (run, ()): &Observers,
        _: &ExitKind,
    ) -> Result<bool, Error> {
        let Some(fault) = &run.fault else { return Ok(false) };
        self.kept =
            self.pool.bank.record(fault, input.as_ref()).map_err(|cause| self.pool.fail(cause))?;
        self.kept.iter().for_each(|input| self.pool.plan.tell_peers(Shelf::Crashes, *input));
        Ok(self.kept.is_some())
    }
}
