//! Runs of a sequence, to copy, cut or replace.

use std::ops::Range;

use crate::Rng;

/// A random run of one to `longest` items, out of `len`.
pub fn random_run(rng: &mut Rng, len: usize, longest: usize) -> Option<Range<usize>> {
    let start = rng.choice(0..len)?;
    Some(start..start + rng.usize(1..=longest.clamp(1, len - start)))
}

/// `len`, half of it rounded up, and so on down to 1.
pub fn halvings(len: usize) -> impl Iterator<Item = usize> {
    std::iter::successors((len > 0).then_some(len), |&run| (run > 1).then(|| run.div_ceil(2)))
}

/// The whole, its halves, its quarters and so on, while a division has at most `most_parts` parts.
pub fn divisions(len: usize, most_parts: usize) -> impl Iterator<Item = Range<usize>> {
    halvings(len)
        .take_while(move |&run| len.div_ceil(run) <= most_parts)
        .flat_map(move |run| (0..len).step_by(run).map(move |start| start..len.min(start + run)))
}

/// A copy of `bytes` with `range` replaced.
pub fn replaced(bytes: &[u8], range: Range<usize>, with: &[u8]) -> Vec<u8> {
    [&bytes[..range.start], with, &bytes[range.end..]].concat()
}

/// Copies `items` into `table`, each over the one that is the `same`, or else to the end.
pub fn merge<T>(
    table: &mut Vec<T>,
    items: impl IntoIterator<Item = T>,
    same: impl Fn(&T, &T) -> bool,
) {
    for item in items {
        match table.iter_mut().find(|held| same(held, &item)) {
            Some(held) => *held = item,
            None => table.push(item),
        }
    }
}
