//! The geometry of the coverage chart.

use crate::units;
use crucible_evidence::campaign::Progress;
use serde::Serialize;

const LEFT: f64 = 64.0;
const RIGHT: f64 = 930.0;
const TOP: f64 = 14.0;
const BOTTOM: f64 = 220.0;
const MAX_POINTS: usize = 500;

#[derive(Serialize)]
pub struct Chart {
    left: f64,
    right: f64,
    bottom: f64,
    points: String,
    times: Vec<Tick>,
    levels: Vec<Tick>,
}

#[derive(Serialize)]
struct Tick {
    at: f64,
    label: String,
}

impl Chart {
    /// `None` unless the timeline spans some time and measured some coverage.
    pub fn of(timeline: &[Progress]) -> Option<Self> {
        let last = timeline.last().filter(|last| last.seconds > 0.0 && last.seconds.is_finite())?;
        let most = timeline.iter().map(|at| at.edges).max().filter(|&most| most > 0)? as f64;
        if timeline.len() < 2 {
            return None;
        }
        let edge_step = round_step(most / 4.0).max(1.0);
        let ceiling = (most / edge_step).ceil() * edge_step;
        let unit =
            [3600.0, 60.0].into_iter().find(|unit| last.seconds >= unit * 4.0).unwrap_or(1.0);
        let time_step = round_step(last.seconds / unit / 8.0) * unit;

        let x = |seconds: f64| (LEFT + (RIGHT - LEFT) * seconds / last.seconds).round();
        let y = |edges: f64| (BOTTOM - (BOTTOM - TOP) * edges / ceiling).round();
        let sampled = timeline.iter().step_by(timeline.len().div_ceil(MAX_POINTS)).chain([last]);
        let points: Vec<_> =
            sampled.map(|at| format!("{},{}", x(at.seconds), y(at.edges as f64))).collect();
        Some(Self {
            left: LEFT,
            right: RIGHT,
            bottom: BOTTOM,
            points: points.join(" "),
            times: steps(time_step, last.seconds)
                .map(|seconds| Tick { at: x(seconds), label: units::duration(seconds) })
                .collect(),
            levels: steps(edge_step, ceiling)
                .map(|edges| Tick { at: y(edges), label: units::number(edges as u64) })
                .collect(),
        })
    }
}

fn steps(step: f64, end: f64) -> impl Iterator<Item = f64> {
    (0..=10).map(move |n| f64::from(n) * step).take_while(move |&value| value <= end)
}

/// The smallest of 1, 2 or 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0) * power
}
