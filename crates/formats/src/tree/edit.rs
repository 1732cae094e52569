//! A mutant in the making, and the table that names the ways to change it.

use super::Tree;
use crate::shared::{one_in, pick};
use crate::{Dictionary, Rng};

pub struct Edit<'a, T> {
    pub tree: T,
    pub rng: &'a mut Rng,
    pub dictionary: &'a Dictionary,
    /// Another file to cross over with, in any state and perhaps of another format.
    pub donor: Option<&'a [u8]>,
    pub max_len: usize,
    /// Where to cut the written file short.
    pub cut_at: Option<usize>,
}

impl<'a, T> Edit<'a, T> {
    /// One of `known`, or once in `odds` times a plain word that the target uses.
    pub fn word(&mut self, known: &[&'static str], odds: u32) -> &'a [u8] {
        let learnt = one_in(self.rng, odds).then(|| self.dictionary.plain_word(self.rng));
        learnt.flatten().unwrap_or_else(|| pick(self.rng, known).as_bytes())
    }

    /// An edit of a file that lies inside this one.
    pub fn nested<U>(&mut self, tree: U) -> Edit<'_, U> {
        let Self { dictionary, donor, max_len, .. } = *self;
        Edit { tree, rng: self.rng, dictionary, donor, max_len, cut_at: None }
    }

    /// Tries a few times for something that a random draw may fail to give.
    pub fn draw<R>(&mut self, mut attempt: impl FnMut(&mut Self) -> Option<R>) -> Option<R> {
        (0..8).find_map(|_| attempt(self))
    }
}

impl<'a, T: Tree<'a>> Edit<'a, T> {
    /// Cuts the file short behind its header, so that the mutant can be parsed and mutated again.
    pub fn truncate(&mut self, header_len: usize) -> Option<()> {
        let len = self.tree.file_len().min(self.max_len as u64) as usize;
        self.cut_at = Some(self.rng.choice(header_len..len)?);
        Some(())
    }
}

pub const KEEPS: bool = true;
pub const BREAKS: bool = false;

/// Lists each strategy once, for both `STRATEGIES` and the function `apply`. After the prefix of
/// the names and the tree's type, with `'a` as its borrow, each row has a name, a function,
/// `KEEPS` or `BREAKS`, a weight and a summary.
macro_rules! strategies {
    (
        $prefix:literal for<$life:lifetime> $tree:ty;
        $($name:literal, $edit:expr, $keeps_valid:ident, $weight:literal, $summary:literal;)*
    ) => {
        pub static STRATEGIES: &[$crate::Strategy] = &[$($crate::Strategy {
            name: concat!($prefix, ".", $name),
            summary: $summary,
            keeps_valid: $crate::tree::$keeps_valid,
            weight: $weight,
        }),*];

        pub fn apply<$life>(edit: &mut $crate::tree::Edit<$life, $tree>, index: usize) -> Option<()> {
            type Change = for<$life> fn(&mut $crate::tree::Edit<$life, $tree>) -> Option<()>;
            static EDITS: &[Change] = &[$($edit),*];
            EDITS.get(index)?(edit)
        }
    };
}
pub(crate) use strategies;
