//! Times until an event that some trials never see.

use crucible_evidence::experiment::{LogRank, Survival};
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// A product of fractions can miss one half by a rounding error.
const HALF: f64 = 0.5 + 1e-12;

#[derive(Clone, Copy, Debug)]
pub struct Wait {
    pub seconds: f64,
    /// False if the trial ended first: it is censored.
    pub observed: bool,
}

pub fn kaplan_meier(waits: &[Wait]) -> Survival {
    let mut share = 1.0;
    let step = |time| {
        let (events, at_risk) = tally(waits, time);
        share *= 1.0 - events / at_risk;
        (time, share)
    };
    let steps: Vec<_> = event_times(waits).into_iter().map(step).collect();
    let events = waits.iter().filter(|wait| wait.observed).count();
    Survival {
        events,
        censored: waits.len() - events,
        median_seconds: steps.iter().find(|(_, share)| *share <= HALF).map(|(time, _)| *time),
        steps,
    }
}

/// `None` where the statistic has no variance, as when no trial saw the event.
pub fn log_rank(sample: &[Wait], other: &[Wait]) -> Option<LogRank> {
    let pooled = [sample, other].concat();
    let (mut excess, mut variance) = (0.0, 0.0);
    for time in event_times(&pooled) {
        let ((events, at_risk), (own_events, own_at_risk)) =
            (tally(&pooled, time), tally(sample, time));
        let share = own_at_risk / at_risk;
        excess += own_events - events * share;
        if at_risk > 1.0 {
            variance += events * share * (1.0 - share) * (at_risk - events) / (at_risk - 1.0);
        }
    }
    let chi_squared = (variance > 0.0).then(|| excess * excess / variance)?;
    Some(LogRank { chi_squared, p: ChiSquared::new(1.0).ok()?.sf(chi_squared) })
}

fn event_times(waits: &[Wait]) -> Vec<f64> {
    let mut times: Vec<_> =
        waits.iter().filter(|wait| wait.observed).map(|wait| wait.seconds).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// The events at `time`, and the trials that were still waiting just before.
fn tally(waits: &[Wait], time: f64) -> (f64, f64) {
    let events = waits.iter().filter(|wait| wait.observed && wait.seconds == time).count();
    (events as f64, waits.iter().filter(|wait| wait.seconds >= time).count() as f64)
}
