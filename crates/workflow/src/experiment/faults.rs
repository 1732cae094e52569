//! Which faults a trial found, and when. Only a crash that replays counts.

use super::{
    judge::Find,
    record::{Faults, Identity},
    stop_if_interrupted,
};
use crate::WorkflowError;
use crucible_evidence::store;
use crucible_harness::{Replayer, Target};

/// libFuzzer keeps every crash, so that one shallow fault leaves thousands of files.
const MOST_REPLAYS: usize = 2000;
/// These are replayed in any case, so that sampling does not move the time of the first fault.
const EARLIEST: usize = 200;

/// `crashes` are sorted by time.
pub fn identify(target: &Target, crashes: &[Find]) -> Result<Faults, WorkflowError> {
    let mut faults = Faults { crash_files: crashes.len(), ..Faults::default() };
    let mut replayer = Replayer::new(target);
    for crash in sample(crashes) {
        stop_if_interrupted()?;
        let (_, _, observed) = replayer.examine(&store::read(&crash.path)?, "experiment")?;
        faults.replayed += 1;
        faults.inconclusive += usize::from(observed.observation.is_inconclusive());
        if let Some(fault) = observed.finding() {
            faults.identities.entry(fault.stable.clone()).or_insert_with(|| Identity {
                class: fault.class,
                function: fault.site.function.clone(),
                first_ms: crash.ms,
            });
        }
    }
    Ok(faults)
}

/// The earliest, and the rest at even steps.
fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> {
    let (earliest, rest) = items.split_at(items.len().min(EARLIEST));
    let taken = rest.len().min(MOST_REPLAYS - EARLIEST);
    earliest.iter().chain((1..=taken).map(move |step| &rest[step * rest.len() / taken - 1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_list_is_sampled_and_its_ends_are_kept() {
        let items: Vec<usize> = (0..9999).collect();
        assert!(sample(&items[..MOST_REPLAYS]).eq(&items[..MOST_REPLAYS]));
        let taken: Vec<usize> = sample(&items).copied().collect();
        assert_eq!((taken.len(), taken.last()), (MOST_REPLAYS, items.last()));
        assert!(taken.starts_with(&items[..EARLIEST]) && taken.is_sorted_by(|a, b| a < b));
    }
}
