//! What a mutant found, and what an activity finds per second.

use crucible_evidence::Sha256;
use std::time::Duration;

/// What came of one mutant, with its repairs.
#[derive(Clone, Debug, Default)]
pub struct Gain {
    pub new_structure: bool,
    pub inputs: u32,
    pub edges: u32,
    pub outcomes: u32,
    pub crashes: Vec<Sha256>,
}

impl Gain {
    pub fn add(&mut self, more: Self) {
        self.inputs += more.inputs;
        self.edges += more.edges;
        self.outcomes += more.outcomes;
        self.crashes.extend(more.crashes);
    }

    /// New edges, and the new outcomes of a black-box search.
    pub fn finds(&self) -> u32 {
        self.edges + self.outcomes
    }

    /// Many edges at once are usually one discovery, and a new hit count is a small one.
    pub fn reward(&self) -> f64 {
        f64::from(self.finds()).sqrt()
            + 0.03 * f64::from(self.inputs.min(1))
            + 0.3 * self.crashes.len() as f64
    }
}

/// What an activity has lately found in its time.
#[derive(Clone, Copy, Default)]
pub struct Rate {
    reward: f64,
    seconds: f64,
}

impl Rate {
    /// Older results fade as the activity itself spends this much time.
    const MEMORY_SECONDS: f64 = 3.0;

    pub fn record(&mut self, reward: f64, cost: Duration) {
        let kept = (-cost.as_secs_f64() / Self::MEMORY_SECONDS).exp();
        *self = Self {
            reward: self.reward * kept + reward,
            seconds: self.seconds * kept + cost.as_secs_f64(),
        };
    }

    /// The part of the time that this activity deserves beside `other`.
    pub fn share_beside(self, other: Self) -> f64 {
        let [own, other] = [self, other].map(|rate| (rate.reward + 0.5) / (rate.seconds + 0.05));
        (own / (own + other)).clamp(0.1, 0.9)
    }
}
