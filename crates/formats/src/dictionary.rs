//! Strings learnt from a target.

use std::collections::{BTreeSet, VecDeque};

use crate::Rng;

/// A target that compares an input's own strings with each other offers new ones without end.
const MOST_WORDS: usize = 1 << 14;

/// Names that the target looked up or compared: keys, tensor names, architectures and the like.
///
/// Words with a dot (`llama.rope.freq_base`) are kept apart from plain ones (`gemma`), since the
/// first tend to name fields and the second tend to be values.
#[derive(Clone, Debug, Default)]
pub struct Dictionary {
    known: BTreeSet<Vec<u8>>,
    dotted: VecDeque<Vec<u8>>,
    plain: VecDeque<Vec<u8>>,
}

impl Dictionary {
    /// An empty dictionary.
    pub const fn new() -> Self {
        Self { known: BTreeSet::new(), dotted: VecDeque::new(), plain: VecDeque::new() }
    }

    /// Adds a word, and says whether it is new. The empty word is never added. In a full dictionary,
    /// the oldest word of its kind makes room.
    pub fn insert(&mut self, word: &[u8]) -> bool {
        if word.is_empty() || self.known.contains(word) {
            return false;
        }
        let group = if word.contains(&b'.') { &mut self.dotted } else { &mut self.plain };
        if group.len() == MOST_WORDS
            && let Some(oldest) = group.pop_front()
        {
            self.known.remove(&oldest);
        }
        group.push_back(word.to_vec());
        self.known.insert(word.to_vec())
    }

    /// A random word with a dot in it.
    pub fn dotted_word(&self, rng: &mut Rng) -> Option<&[u8]> {
        rng.choice(&self.dotted).map(Vec::as_slice)
    }

    /// A random word without a dot.
    pub fn plain_word(&self, rng: &mut Rng) -> Option<&[u8]> {
        rng.choice(&self.plain).map(Vec::as_slice)
    }
}

impl<W: AsRef<[u8]>> FromIterator<W> for Dictionary {
    fn from_iter<I: IntoIterator<Item = W>>(words: I) -> Self {
        let mut dictionary = Self::new();
        for word in words {
            dictionary.insert(word.as_ref());
        }
        dictionary
    }
}

#[test]
fn a_full_dictionary_still_learns() {
    let mut dictionary = Dictionary::from_iter((0..=MOST_WORDS).map(|word| word.to_string()));
    assert_eq!(dictionary.known.len(), MOST_WORDS);
    assert!(!dictionary.insert(MOST_WORDS.to_string().as_bytes()) && dictionary.insert(b"0"));
}
