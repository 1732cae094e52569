//! Kinds of rejection. A new one is progress even where it shares all its code with an old one.

use crate::feedback::Run;
use foldhash::{HashSet, fast::FixedState};
use std::hash::BuildHasher;

const REMEMBERED: usize = 1 << 16;

#[derive(Default)]
pub struct Rejections {
    messages: HashSet<u64>,
}

impl Rejections {
    /// The kind of the run's rejection, unless this very message has been seen.
    pub fn if_unseen(&mut self, run: &Run, input: &[u8]) -> Option<u64> {
        if self.messages.len() >= REMEMBERED {
            self.messages.clear();
        }
        let rejected = run.returned && !run.messages.is_empty();
        (rejected && self.messages.insert(FixedState::default().hash_one(&run.messages)))
            .then(|| kind(&run.messages, input))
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
    fn values_and_echoes_make_no_new_kind() {
        let first = kind("tensor 'a b' has wrong shape; expected 8, under alpha", b"alpha");
        assert_eq!(
            first,
            kind("tensor 'others' has wrong shape; expected 16, under gamma", b"gamma")
        );
        assert_ne!(first, kind("tensor 'a b' is missing", b"alpha"));
    }
}
