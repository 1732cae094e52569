//! What the loader made of an input. A new kind of rejection is progress even where it shares all
//! its code with an old one, and without coverage so is a new structure that it accepts.

use crate::feedback::Run;
use crucible_formats::Format;
use foldhash::{HashSet, fast::FixedState};
use std::hash::BuildHasher;

const REMEMBERED: usize = 1 << 16;
/// A format tells apart far more structures than a loader does, so only this many count.
const FORMAT_STRUCTURES: u64 = 128;

#[derive(Clone, Copy)]
pub enum Outcome {
    Rejected(u64),
    Accepted(u64),
}

pub struct Outcomes {
    black_box: bool,
    format: Option<&'static dyn Format>,
    seen: HashSet<u64>,
}

impl Outcomes {
    pub fn new(black_box: bool, format: Option<&'static dyn Format>) -> Self {
        Self { black_box, format, seen: HashSet::default() }
    }

    /// The kind of the run's outcome, unless this very message or structure has been seen.
    pub fn if_unseen(&mut self, run: &Run, input: &[u8]) -> Option<Outcome> {
        if self.seen.len() >= REMEMBERED {
            self.seen.clear();
        }
        if !run.returned || run.messages.is_empty() && !self.black_box {
            return None;
        }
        let hasher = FixedState::default();
        if !run.messages.is_empty() && self.seen.insert(hasher.hash_one(&run.messages)) {
            return Some(Outcome::Rejected(kind(&run.messages, input)));
        }
        if !self.black_box || !run.messages.is_empty() && run.stages.unwrap_or(0) == 0 {
            return None;
        }
        let own = || {
            let document = self.format.filter(|_| run.stages != Some(0))?.parse(input).ok()?;
            Some(document.structure() % FORMAT_STRUCTURES)
        };
        let structure = hasher.hash_one((run.stages, run.structure.map(u64::from).or_else(own)));
        self.seen.insert(structure).then_some(Outcome::Accepted(structure))
    }
}

/// A message's own words: without numbers, quotations, dotted names and what it echoes of the input.
fn kind(messages: &str, input: &[u8]) -> u64 {
    let unquoted = messages.split(['\'', '"']).next().unwrap_or(messages);
    let last = messages
        .rsplit(['\'', '"'])
        .next()
        .filter(|_| unquoted.len() < messages.len())
        .unwrap_or_default();
    let words = unquoted
        .split_whitespace()
        .chain(last.split_whitespace())
        .map(|word| word.trim_end_matches([':', ',', ';']));
    let is_own = |word: &&str| {
        word.len() > 4
            && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
            && memchr::memmem::find(input, word.as_bytes()).is_none()
    };
    FixedState::default().hash_one(words.filter(is_own).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_black_box_search_counts_accepted_structures() {
        let run = |structure| Run { returned: true, stages: Some(1), structure, ..Run::default() };
        let new = |black_box| {
            let mut outcomes = Outcomes::new(black_box, None);
            [Some(1), Some(1), Some(2), None].map(|it| outcomes.if_unseen(&run(it), b"").is_some())
        };
        assert_eq!((new(true), new(false)), ([true, false, true, true], [false; 4]));
    }

    #[test]
    fn values_and_echoes_make_no_new_kind() {
        let first = kind("tensor 'a b' has wrong shape; expected 8, under alpha", b"alpha");
        assert_eq!(
            first,
            kind("tensor 'others' has wrong shape; expected 16, under gamma", b"gamma")
        );
        assert_ne!(first, kind("tensor 'a b' is missing", b"alpha"));
    }
}
