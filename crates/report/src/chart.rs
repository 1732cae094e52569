//! The geometry of the charts.

use crate::units;
use crucible_evidence::campaign::Progress;
use serde::Serialize;

const LEFT: f64 = 64.0;
const RIGHT: f64 = 930.0;
const TOP: f64 = 14.0;
const BOTTOM: f64 = 220.0;
const MAX_POINTS: usize = 500;

/// Time across, a count upwards.
#[derive(Serialize)]
pub struct Axes {
    left: f64,
    right: f64,
    bottom: f64,
    seconds: f64,
    ceiling: f64,
    times: Vec<Tick>,
    levels: Vec<Tick>,
}

#[derive(Serialize)]
struct Tick {
    at: f64,
    label: String,
}

/// A campaign's edges or outcomes over time.
#[derive(Serialize)]
pub struct Chart {
    #[serde(flatten)]
    axes: Axes,
    points: String,
}

impl Axes {
    /// Both `seconds` and `most` are above zero.
    pub fn new(seconds: f64, most: f64) -> Self {
        let level_step = round_step(most / 5.0).max(1.0);
        let ceiling = (most / level_step).ceil() * level_step;
        let unit = [3600.0, 60.0].into_iter().find(|unit| seconds >= unit * 4.0).unwrap_or(1.0);
        let time_step = round_step(seconds / unit / 8.0) * unit;
        let (times, levels) = Default::default();
        let axes =
            Self { left: LEFT, right: RIGHT, bottom: BOTTOM, seconds, ceiling, times, levels };
        Self {
            times: steps(time_step, seconds)
                .map(|seconds| Tick { at: axes.x(seconds), label: units::duration(seconds) })
                .collect(),
            levels: steps(level_step, ceiling)
                .map(|level| Tick { at: axes.y(level), label: units::number(level as u64) })
                .collect(),
            ..axes
        }
    }

    /// Pairs of seconds and level, as SVG's `points`.
    pub fn points(&self, values: impl Iterator<Item = (f64, f64)>) -> String {
        let points =
            values.map(|(seconds, level)| format!("{},{}", self.x(seconds), self.y(level)));
        points.collect::<Vec<_>>().join(" ")
    }

    fn x(&self, seconds: f64) -> f64 {
        (LEFT + (RIGHT - LEFT) * seconds / self.seconds).round()
    }

    fn y(&self, level: f64) -> f64 {
        (BOTTOM - (BOTTOM - TOP) * level / self.ceiling).round()
    }
}

impl Chart {
    /// `None` unless the timeline spans some time and measured some coverage.
    pub fn of(timeline: &[Progress]) -> Option<Self> {
        let last = timeline.last().filter(|last| last.seconds > 0.0 && last.seconds.is_finite())?;
        let most = timeline.iter().map(|at| at.reached().0).max().filter(|&most| most > 0)? as f64;
        if timeline.len() < 2 {
            return None;
        }
        let axes = Axes::new(last.seconds, most);
        let sampled = timeline.iter().step_by(timeline.len().div_ceil(MAX_POINTS)).chain([last]);
        Some(Self {
            points: axes.points(sampled.map(|at| (at.seconds, at.reached().0 as f64))),
            axes,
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
