//! Greedy minimizing: structure first, then bytes.

use std::ops::ControlFlow;

use crate::Format;
use crate::shared::splice::{halvings, replaced};

/// The result of [`shrink`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shrunk<Stop> {
    /// The shortest input that still failed.
    pub bytes: Vec<u8>,
    /// What the caller stopped the search with, if it did.
    pub stopped: Option<Stop>,
}

/// Makes a failing input as short as it can.
///
/// `still_fails` answers `Continue(true)` if a candidate has the same fault, `Continue(false)` if
/// not, and `Break` to end the search (a deadline, an error). It is not asked about `bytes` itself.
pub fn shrink<Stop>(
    format: Option<&dyn Format>,
    bytes: &[u8],
    mut still_fails: impl FnMut(&[u8]) -> ControlFlow<Stop, bool>,
) -> Shrunk<Stop> {
    let mut bytes = bytes.to_vec();
    let stopped = shrink_in_place(format, &mut bytes, &mut still_fails).break_value();
    Shrunk { bytes, stopped }
}

type Check<'a, Stop> = &'a mut dyn FnMut(&[u8]) -> ControlFlow<Stop, bool>;

fn shrink_in_place<Stop>(
    format: Option<&dyn Format>,
    best: &mut Vec<u8>,
    still_fails: Check<'_, Stop>,
) -> ControlFlow<Stop> {
    loop {
        if let Some(format) = format {
            while cut_structure(format, best, still_fails)? {}
        }
        if !cut_bytes(best, still_fails)? {
            return ControlFlow::Continue(());
        }
    }
}

/// One pass over the structural candidates. Says whether any was kept.
fn cut_structure<Stop>(
    format: &dyn Format,
    best: &mut Vec<u8>,
    still_fails: Check<'_, Stop>,
) -> ControlFlow<Stop, bool> {
    let len = best.len();
    // After a success the pass goes on where it was: the cuts before it have just been refused.
    let mut refused = 0;
    loop {
        let mut kept = None;
        if let Ok(document) = format.parse(best) {
            for candidate in document.smaller().skip(refused) {
                if still_fails(&candidate)? {
                    kept = Some(candidate);
                    break;
                }
                refused += 1;
            }
        }
        match kept {
            Some(candidate) => *best = candidate,
            None => return ControlFlow::Continue(best.len() < len),
        }
    }
}

/// One pass that deletes ever shorter runs of bytes. Says whether any deletion was kept.
fn cut_bytes<Stop>(best: &mut Vec<u8>, still_fails: Check<'_, Stop>) -> ControlFlow<Stop, bool> {
    let len = best.len();
    for run in halvings(len) {
        // From the end, because a cut there disturbs no offsets.
        let mut end = best.len();
        while end > 0 {
            let start = end.saturating_sub(run);
            let candidate = replaced(best, start..end, &[]);
            if still_fails(&candidate)? {
                *best = candidate;
            }
            end = start;
        }
    }
    ControlFlow::Continue(best.len() < len)
}
