//! The shorter files that a tree's cuts give.

use super::Tree;
use crate::{CutError, Format};

/// Shortest first. Each is written only when it is asked for.
pub struct Smaller<'t, 'a, T: Tree<'a>> {
    tree: &'t T,
    cuts: std::vec::IntoIter<(u64, T::Cut)>,
}

fn after<'a, T: Tree<'a>>(tree: &T, cut: &T::Cut) -> Option<T> {
    let mut tree = tree.clone();
    tree.cut(cut).map(|()| tree)
}

/// The cuts that shorten the file, with the length that each leaves, shortest first.
fn measured<'a, T: Tree<'a>>(tree: &T) -> Vec<(u64, T::Cut)> {
    let len = tree.file_len();
    let mut cuts: Vec<_> = (tree.cuts().into_iter())
        .filter_map(|cut| Some((after(tree, &cut)?.file_len(), cut)))
        .filter(|(new_len, _)| *new_len < len)
        .collect();
    cuts.sort_by_key(|(new_len, _)| *new_len);
    cuts
}

impl<'t, 'a, T: Tree<'a>> Smaller<'t, 'a, T> {
    pub fn new(tree: &'t T) -> Self {
        Self { tree, cuts: measured(tree).into_iter() }
    }
}

impl<'a, T: Tree<'a>> Iterator for Smaller<'_, 'a, T> {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<Vec<u8>> {
        let (_, cut) = self.cuts.nth(skipped)?;
        Some(after(self.tree, &cut)?.to_bytes())
    }
}

/// The longest valid file that one cut brings within `max_len`. If there is none, the biggest cut
/// is made and the search goes on from there. A file that is all but empty is the last resort.
pub fn cut_to_fit<'a, T: Tree<'a>>(
    format: &dyn Format,
    mut tree: T,
    max_len: usize,
) -> Result<Vec<u8>, CutError> {
    const ROUNDS: usize = 64;
    const ALL_BUT_EMPTY: usize = 32;
    let mut remnant: Option<Vec<u8>> = None;
    let valid = |tree: T| {
        let bytes = tree.to_bytes();
        let is_valid = format.parse(&bytes).is_ok_and(|file| file.problems().is_empty());
        is_valid.then_some(bytes)
    };
    for _ in 0..ROUNDS {
        let cuts = measured(&tree);
        let (fitting, longer) =
            cuts.split_at(cuts.partition_point(|(len, _)| *len <= max_len as u64));
        match fitting.iter().rev().find_map(|(_, cut)| valid(after(&tree, cut)?)) {
            Some(bytes) if bytes.len() > ALL_BUT_EMPTY => return Ok(bytes),
            None if remnant.is_some() => break,
            found => remnant = found,
        }
        match longer.first().and_then(|(_, cut)| after(&tree, cut)) {
            Some(shorter) => tree = shorter,
            None => break,
        }
    }
    remnant.ok_or(CutError::StillTooLarge { smallest: tree.file_len(), max_len })
}
