//! What playing a sequence showed.

use crucible_evidence::{Admission, Observed};
use crucible_harness::Execution;
use serde::Serialize;

#[derive(Serialize)]
pub struct Played {
    #[serde(flatten)]
    pub observed: Observed,
    /// Why the client did not reach the sequence's end.
    pub stopped: Option<String>,
    #[serde(flatten)]
    pub transcript: Transcript,
    #[serde(skip)]
    pub admission: Admission,
    #[serde(skip)]
    pub execution: Execution,
}

#[derive(Default, Serialize)]
pub struct Transcript {
    /// From the handshake.
    pub version: Option<String>,
    /// `None` where the sequence has no two connections open at once.
    pub overlap: Option<Overlap>,
    /// In the order in which they were played.
    pub steps: Vec<StepResult>,
}

/// What two connections that were open at once really overlapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Overlap {
    /// The second was served only after the first had closed, so each was played to its end in turn.
    Queued,
    /// Both were served, so the steps were played as written.
    ServedTogether,
}

#[derive(Serialize)]
pub struct StepResult {
    pub line: usize,
    pub command: String,
    pub answer: Answer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Served,
    /// The server closed the connection, which is how it refuses.
    Closed,
    /// The server had closed the connection before.
    NotSent,
    /// The sequence stopped here without one.
    None,
}
