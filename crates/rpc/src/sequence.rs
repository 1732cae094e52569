//! Steps, with what is expected of each.

use crate::Script;
use crucible_formats::Rng;

/// A prime, so that a copy which is shifted by any power of two differs.
pub(crate) const MARKER_SIZE: usize = 61;

/// Random bytes that only the client knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker([u8; MARKER_SIZE]);

impl Marker {
    pub fn new(rng: &mut Rng) -> Self {
        Self(std::array::from_fn(|_| rng.u8(..)))
    }

    pub(crate) fn repeated(&self, size: usize) -> Vec<u8> {
        let mut bytes = self.0.repeat(size.div_ceil(MARKER_SIZE));
        bytes.truncate(size);
        bytes
    }

    /// Only a whole, exact copy counts.
    pub(crate) fn is_in(&self, bytes: &[u8]) -> bool {
        memchr::memmem::find(bytes, &self.0).is_some()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Expectation {
    /// If the server closes the connection instead, the rest proves nothing.
    #[default]
    Served,
    /// The server closes the connection.
    Refused,
    /// The server may do either, as long as it survives.
    Any,
    /// The reply is exactly this.
    Reply(Vec<u8>),
    NoMarker,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Demand {
    pub line: usize,
    pub expectation: Expectation,
    /// Names the rule, in a finding and its identity.
    pub check: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Sequence {
    pub script: Script,
    /// One for each step.
    pub(crate) demands: Vec<Demand>,
    pub(crate) marker: Marker,
}

impl Sequence {
    /// Whether it looks for the marker in memory that was freed and allocated again.
    pub fn looks_for_residue(&self) -> bool {
        self.demands.iter().any(|demand| demand.expectation == Expectation::NoMarker)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_marker_counts() {
        let marker = Marker::new(&mut Rng::with_seed(1));
        let mut bytes = [vec![7; 5], marker.repeated(MARKER_SIZE)].concat();
        assert!(marker.is_in(&bytes) && !marker.is_in(&bytes[..bytes.len() - 1]));
        bytes[30] ^= 1;
        assert!(!marker.is_in(&bytes));
    }
}
