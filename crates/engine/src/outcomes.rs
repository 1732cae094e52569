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
            let kind = if self.black_box { fine_kind } else { coarse_kind };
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

/// Beside coverage, a rough sorting of complaints is enough.
fn coarse_kind(messages: &str, input: &[u8]) -> u64 {
    FixedState::default().hash_one(own_words(messages, 5, input).collect::<Vec<_>>())
}

/// Without it they are all that there is, so each line and each short word counts.
fn fine_kind(messages: &str, input: &[u8]) -> u64 {
    let words = messages.lines().flat_map(|line| own_words(line, 3, input));
    FixedState::default().hash_one(words.collect::<Vec<_>>())
}

/// Without numbers, quotations, dotted names and what the text echoes of the input.
fn own_words<'t>(text: &'t str, shortest: usize, input: &[u8]) -> impl Iterator<Item = &'t str> {
    let mut parts = text.split(['\'', '"']);
    let unquoted = [parts.next(), parts.next_back()].into_iter().flatten();
    let words = unquoted.flat_map(str::split_whitespace);
    words.map(|word| word.trim_end_matches([':', ',', ';'])).filter(move |word| {
        word.len() >= shortest
            && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
            && memchr::memmem::find(input, word.as_bytes()).is_none()
    })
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
    fn a_commands_error_counts_between_lines_that_quote() {
        let said = |error| fine_kind(&format!("loading 'x'\n{error}\nfailed on 'x'"), b"");
        assert_ne!(said("bad rank"), said("bad type"));
    }

    #[test]
    fn values_and_echoes_make_no_new_kind() {
        let kind = coarse_kind;
        let first = kind("tensor 'a b' has wrong shape; expected 8, under alpha", b"alpha");
        assert_eq!(
            first,
            kind("tensor 'others' has wrong shape; expected 16, under gamma", b"gamma")
        );
        assert_ne!(first, kind("tensor 'a b' is missing", b"alpha"));
    }
}
