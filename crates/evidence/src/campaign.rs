//! The record of a campaign: what ran, under which controls and limits, and how far it got.

use crate::{Isolation, Sha256};
use serde::{Deserialize, Serialize};

/// How close a harness is to the way an application uses the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Parser,
    Loader,
    Inference,
}

/// What guides the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Feedback {
    #[default]
    Instrumented,
    /// The loader gives no coverage: only its rejections, and the structures that it accepts.
    BlackBox,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detector {
    pub name: String,
    pub blind_spots: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub time_ms: u64,
    pub memory_bytes: u64,
    pub allocation_bytes: u64,
    pub output_bytes: u64,
}

/// The build that was examined.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HarnessRecord {
    /// What to pass as HARNESS to reach this build again: a catalogue name or a path.
    pub name: String,
    pub binary: Sha256,
    pub format: Option<String>,
    /// `None` for an entry point whose author did not say.
    pub tier: Option<Tier>,
    #[serde(default)]
    pub feedback: Feedback,
    /// The pinned package or the user's checkout.
    pub package: Option<String>,
    pub detectors: Vec<Detector>,
    pub limits: Limits,
    pub isolation: Isolation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ControlResult {
    Passed,
    Failed,
    NotApplicable,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    pub name: String,
    pub result: ControlResult,
    pub detail: String,
}

pub const FILE_NAME: &str = "campaign.json";

/// A campaign's totals at one moment, counted over every run in its folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub seconds: f64,
    pub executions: u64,
    /// The engine's own count, which only compares within one engine and build.
    pub edges: u64,
    /// In a black-box search: kinds of rejection, and accepted structures.
    #[serde(default)]
    pub outcomes: u64,
    pub corpus: u64,
    pub crashes: u64,
    /// Executions that were cut short as slow or large, and so are not known to be clean.
    pub set_aside: u64,
}

impl Progress {
    /// How far the search got, and in which unit.
    pub fn reached(&self) -> (u64, &'static str) {
        match (self.edges, self.outcomes) {
            (0, 1..) => (self.outcomes, "outcome"),
            _ => (self.edges, "edge"),
        }
    }
}

/// `campaign.json` in a campaign's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CampaignRecord {
    pub harness: HarnessRecord,
    pub engine: String,
    pub seed: u64,
    pub jobs: usize,
    pub max_len: usize,
    pub controls: Vec<Control>,
    /// Oldest first; the last one holds the totals.
    pub timeline: Vec<Progress>,
}

impl CampaignRecord {
    pub fn totals(&self) -> Progress {
        self.timeline.last().copied().unwrap_or_default()
    }
}
