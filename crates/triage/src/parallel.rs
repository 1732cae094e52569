//! Spreading work over several replayers.

use crate::TriageError;
use crucible_harness::{Replayer, Target};
use crucible_process::ProcessError;
use parking_lot::Mutex;

/// Calls `work` on each item, and stops at the first error.
pub fn for_each<I: Iterator + Send>(
    target: &Target,
    jobs: usize,
    items: I,
    work: impl Fn(&mut Replayer<'_>, I::Item) -> Result<(), TriageError> + Sync,
) -> Result<(), TriageError> {
    let queue = Mutex::new(Ok(items));
    std::thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                let mut replayer = Replayer::new(target);
                let next = || queue.lock().as_mut().ok()?.next();
                while let Some(item) = next() {
                    let done = work(&mut replayer, item);
                    let interrupted =
                        crucible_process::interrupted().then(|| ProcessError::Interrupted.into());
                    if let Some(error) = interrupted.or(done.err()) {
                        *queue.lock() = Err(error);
                    }
                }
            });
        }
    });
    queue.into_inner().map(drop)
}
