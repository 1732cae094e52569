//! The parts of parsing and mutating that no one format owns.

pub mod charsmap;
pub mod claim;
pub mod elements;
pub mod floats;
pub mod ggml_data;
pub mod ggml_type;
pub mod integers;
pub mod shape;
pub mod splice;
pub mod syntax;
pub mod text;
pub mod wire;

use crate::Rng;

/// True once in `n` times.
pub fn one_in(rng: &mut Rng, n: u32) -> bool {
    rng.u32(..n) == 0
}

/// A random element of a list that is known not to be empty.
pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// The index of a random item among those that `suits` accepts.
pub fn pick_index<T>(rng: &mut Rng, items: &[T], suits: impl Fn(&T) -> bool) -> Option<usize> {
    // Most filters accept most items, so a few blind draws save scanning a long table.
    let drawn = (0..4).filter_map(|_| rng.choice(0..items.len())).find(|&at| suits(&items[at]));
    drawn.or_else(|| {
        let suitable = || (0..items.len()).filter(|&at| suits(&items[at]));
        suitable().nth(rng.choice(0..suitable().count())?)
    })
}
