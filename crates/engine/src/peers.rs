//! Other campaigns on the same build, as the engine sees them.

use crate::{CORPUS, CRASHES};
use crucible_evidence::Sha256;
use std::time::Duration;

/// Where a campaign keeps an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shelf {
    Crashes,
    Corpus,
}

impl Shelf {
    pub const ALL: [Self; 2] = [Self::Crashes, Self::Corpus];

    pub fn folder(self) -> &'static str {
        match self {
            Self::Crashes => CRASHES,
            Self::Corpus => CORPUS,
        }
    }
}

/// Workers call these between executions, so none may wait.
pub trait Peers: Sync {
    /// The input is in the campaign's folder now.
    fn kept(&self, shelf: Shelf, input: Sha256);
    /// An input that another campaign kept, if one is due.
    fn next(&self) -> Option<Vec<u8>>;
    /// How long it took to run that input.
    fn tried(&self, time: Duration);
}
