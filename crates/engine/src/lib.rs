//! One campaign on LibAFL: scheduling, feedback, repair and telemetry. LibAFL's types stay in here.

mod bank;
mod campaign;
mod executor;
pub mod external;
mod feedback;
mod lottery;
mod outcomes;
mod peers;
mod pool;
mod resident;
mod rules;
mod scheduler;
mod stages;
mod telemetry;
mod worker;

pub use bank::{CrashKey, CrashKeys};
pub use campaign::{repaired_seeds, run};
pub use peers::{Peers, Shelf};
pub use telemetry::{StrategyCounts, Telemetry};

use crucible_evidence::{campaign::Progress, store::StoreError};
use crucible_formats::Format;
use crucible_harness::{HarnessError, Target};
use crucible_process::ProcessError;
use std::{path::Path, time::Duration};

pub const CORPUS: &str = "corpus";
pub const CRASHES: &str = "crashes";

/// Shown each input of a campaign, whether the target survived it, and how long it took.
pub type Tap<'a> = &'a (dyn Fn(&[u8], bool, Duration) + Sync);

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub target: &'a Target,
    pub format: Option<&'static dyn Format>,
    /// Its `corpus/` holds the inputs to start from.
    pub folder: &'a Path,
    pub time: Duration,
    pub jobs: usize,
    pub seed: u64,
    pub max_len: usize,
    /// Whether rejected inputs are repaired from the target's messages and comparisons.
    pub repair: bool,
    pub tap: Option<Tap<'a>>,
    /// Only Crucible's own engine works with them.
    pub peers: Option<&'a dyn Peers>,
}

impl<'a> Plan<'a> {
    /// One worker with repair, no format, a fixed seed and inputs of up to 1 MiB.
    pub fn new(target: &'a Target, folder: &'a Path, time: Duration) -> Self {
        let (format, tap, peers) = (None, None, None);
        Self {
            target,
            format,
            folder,
            time,
            jobs: 1,
            seed: 1,
            max_len: 1 << 20,
            repair: true,
            tap,
            peers,
        }
    }

    pub(crate) fn tell_peers(&self, shelf: Shelf, input: crucible_evidence::Sha256) {
        self.peers.iter().for_each(|peers| peers.kept(shelf, input));
    }
}

/// Told the totals of this run about once a second, and at its end. An error ends the campaign.
pub type Monitor<'a> = &'a mut dyn FnMut(Progress) -> Result<(), StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Harness(#[from] HarnessError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("the fuzzing loop failed: {0}")]
    Loop(#[from] libafl::Error),
    #[error("no seed ran to its end with any coverage or outcome, so there is nothing to mutate")]
    NoCorpus,
    #[error(
        "libFuzzer's jobs share one folder, so they would overwrite each other's model: use --jobs 1"
    )]
    SharedModelFile,
    #[error("repair rule {number} of harness.toml: {cause}")]
    Rule { number: usize, cause: String },
    #[error("{engine} stopped early:\n{output}")]
    External { engine: &'static str, output: String },
}
