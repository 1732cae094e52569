//! The smallest input with the same Exact identity.

use crate::TriageError;
use crucible_evidence::Fault;
use crucible_formats::{Format, shrink};
use crucible_harness::Replayer;
use std::{
    ops::ControlFlow::{Break, Continue},
    time::{Duration, Instant},
};

pub struct Minimized {
    pub bytes: Vec<u8>,
    pub fault: Fault,
    /// False if the time ran out while cuts were left to try.
    pub finished: bool,
}

pub fn minimize(
    replayer: &mut Replayer<'_>,
    format: Option<&dyn Format>,
    input: &[u8],
    time: Duration,
) -> Result<Minimized, TriageError> {
    let deadline = Instant::now() + time;
    let (_, _, observed) = replayer.examine(input, "minimize")?;
    match observed.finding() {
        Some(fault) => minimize_fault(replayer, format, input, fault, deadline),
        None => {
            Err(TriageError::NoFault { observation: observed.observation, reason: observed.reason })
        }
    }
}

pub(crate) fn minimize_fault(
    replayer: &mut Replayer<'_>,
    format: Option<&dyn Format>,
    input: &[u8],
    fault: &Fault,
    deadline: Instant,
) -> Result<Minimized, TriageError> {
    // Most cuts lose the fault, and a persistent process shows that many times faster than a replay.
    let at_limit = fault.class.is_at_a_limit();
    let screen = match at_limit {
        true => None,
        false => replayer.screen(input, None)?.filter(|first| !first.survived),
    };
    let screen_time = screen.map(|first| first.cost * 10 + Duration::from_millis(50));
    let mut still_fails = |candidate: &[u8]| -> Result<bool, TriageError> {
        if screen_time.is_some()
            && replayer
                .screen(candidate, screen_time)?
                .is_some_and(|run| run.survived || run.at_limit)
        {
            return Ok(false);
        }
        Ok(replayer.reproduces(candidate, &fault.exact)?)
    };
    let shrunk = shrink(format.or_else(|| crucible_formats::detect(input)), input, |candidate| {
        if Instant::now() >= deadline || crucible_process::interrupted() {
            return Break(Ok(()));
        }
        still_fails(candidate).map_or_else(|error| Break(Err(error)), Continue)
    });
    let finished = shrunk.stopped.transpose()?.is_none();
    Ok(Minimized { bytes: shrunk.bytes, fault: fault.clone(), finished })
}
