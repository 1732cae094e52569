//! Starting the workers, and reporting on them until they end.

use crate::{
    EngineError, Monitor, Plan,
    pool::Pool,
    worker::{Backlog, Worker},
};
use crucible_formats::Rng;
use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

pub(crate) const REPORT_INTERVAL: Duration = Duration::from_secs(1);

/// Fuzzes until the time is up or Crucible is interrupted. Every find is on disk as it is made.
pub fn run(plan: Plan<'_>, monitor: Monitor<'_>) -> Result<(), EngineError> {
    let pool = &Pool::new(plan)?;
    let backlog = &Backlog::of(plan.folder, plan.jobs)?;
    let mut rng = Rng::with_seed(plan.seed);
    let mut report = || pool.save().and_then(|()| monitor(pool.progress()));

    thread::scope(|scope| {
        let (working, ended) = mpsc::channel::<()>();
        for id in 0..plan.jobs {
            let (rng, working) = (rng.fork(), working.clone());
            scope.spawn(move || {
                let _core = crucible_process::Core::claim();
                match Worker::start(pool, id, rng, backlog).and_then(|worker| worker.fuzz(backlog))
                {
                    Ok(()) | Err(libafl::Error::ShuttingDown) => {}
                    Err(cause) => _ = pool.fail(cause),
                }
                drop(working);
            });
        }
        drop(working);
        while ended.recv_timeout(REPORT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if let Err(cause) = report() {
                pool.fail(cause);
            }
        }
    });
    let reported = report();
    match pool.take_failure() {
        Some(failure) if !crucible_process::interrupted() => Err(failure),
        _ => Ok(reported?),
    }
}

/// The files that repair alone makes of the plan's corpus: one for each word, such as an
/// architecture's name, that the target compares with a value and then accepts after repairs.
pub fn repaired_seeds(plan: Plan<'_>) -> Result<Vec<Vec<u8>>, EngineError> {
    let pool = &Pool::new(plan)?;
    let mut repaired = Vec::new();
    let worker = Worker::start(pool, 0, Rng::with_seed(plan.seed), &Backlog::of(plan.folder, 1)?);
    match worker.and_then(|worker| worker.repair_seeds(&mut repaired)) {
        Ok(()) | Err(libafl::Error::ShuttingDown) => pool.take_failure().map_or(Ok(repaired), Err),
        Err(cause) => Err(cause.into()),
    }
}
