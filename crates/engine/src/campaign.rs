//! Starting the workers, and reporting on them until they end.

use crate::{
    CORPUS, EngineError, Monitor, Plan,
    pool::Pool,
    worker::{self, Backlog},
};
use crucible_evidence::store;
use crucible_formats::Rng;
use parking_lot::Mutex;
use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

pub(crate) const REPORT_INTERVAL: Duration = Duration::from_secs(1);

/// Fuzzes until the time is up or Crucible is interrupted. Every find is on disk as it is made.
pub fn run(plan: Plan<'_>, monitor: Monitor<'_>) -> Result<(), EngineError> {
    let pool = &Pool::new(plan)?;
    let mut files = store::files_below(&plan.folder.join(CORPUS))?;
    // The smallest runs first, and so is the one that is kept for what several inputs reach.
    files
        .sort_by_cached_key(|file| std::cmp::Reverse(file.metadata().map_or(0, |file| file.len())));
    let backlog = &Mutex::new(Backlog { files, loading: plan.jobs });
    let mut rng = Rng::with_seed(plan.seed);
    let mut report = || pool.save().and_then(|()| monitor(pool.progress()));

    thread::scope(|scope| {
        let (working, ended) = mpsc::channel::<()>();
        for id in 0..plan.jobs {
            let (rng, working) = (rng.fork(), working.clone());
            scope.spawn(move || {
                match worker::work(pool, id, rng, backlog) {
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
