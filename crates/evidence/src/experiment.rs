//! What an experiment holds fixed, and what its trials add up to.

use crate::{Sha256, campaign::HarnessRecord};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// `experiment.json`: all that must be equal for trials to be compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub harness: HarnessRecord,
    /// The neutral binary on which coverage is measured.
    pub judge: Sha256,
    pub seeds: Sha256,
    /// The target's variables, limits and isolation, and the processor's model.
    pub environment: Sha256,
    pub time_ms: u64,
    pub max_len: usize,
    pub count_field: Option<String>,
    /// The seeds' own score.
    pub seed_edges: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub design: Design,
    pub baseline: String,
    pub arms: Vec<ArmScore>,
    /// What weakens these figures.
    pub caveats: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ArmScore {
    pub arm: String,
    pub trials: usize,
    pub edges: Summary,
    pub executions: Summary,
    /// Distinct Stable identities, which are not root causes.
    pub identities: Summary,
    /// For each stage from the first, how many values of the counted field reached it.
    pub field_values: Vec<Summary>,
    /// For each function that was a fault's site, the number of trials that found it.
    pub fault_sites: BTreeMap<String, usize>,
    pub first_fault: Survival,
    /// Until a trial covered as many edges as the baseline's median trial did in the end.
    pub reached_baseline: Survival,
    /// `None` for the baseline itself.
    pub against_baseline: Option<Contrast>,
    pub coverage: Vec<CoveragePoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub median: f64,
    pub range: [f64; 2],
    /// Holds the true median with a chance of at least `confidence`.
    pub interval: [f64; 2],
    /// 0.95 or more from six trials on; with fewer, the interval is the range.
    pub confidence: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct CoveragePoint {
    pub seconds: f64,
    pub median: f64,
    pub interval: [f64; 2],
}

/// A Kaplan-Meier estimate of the time until some event.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Survival {
    pub events: usize,
    pub censored: usize,
    /// `None` if the curve never falls to one half.
    pub median_seconds: Option<f64>,
    /// Seconds, and the share of trials still without the event from then on.
    pub steps: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Contrast {
    /// Of the medians; `None` if the baseline's is zero.
    pub edge_ratio: Option<f64>,
    pub edges: MannWhitney,
    pub identities: MannWhitney,
    /// `None` if the trials give the test nothing to go on.
    pub first_fault: Option<LogRank>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct MannWhitney {
    pub u: f64,
    /// Two-sided.
    pub p: f64,
    pub exact: bool,
    /// The chance that a trial of this arm beats one of the baseline, a tie counting half.
    pub a12: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct LogRank {
    pub chi_squared: f64,
    pub p: f64,
}
