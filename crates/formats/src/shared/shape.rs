//! Tensor shapes and their arithmetic.

use std::ops::{Deref, DerefMut};

use super::pick;
use crate::Rng;

/// A list of dimensions, held inline so that copying a tensor table allocates nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    dimensions: [u64; Self::MAX_RANK],
    rank: u8,
}

impl Shape {
    pub const MAX_RANK: usize = 8;

    /// Dimensions past [`Shape::MAX_RANK`] are dropped.
    pub fn new(dimensions: &[u64]) -> Self {
        dimensions.iter().copied().collect()
    }

    /// The product of the dimensions, unless it or a partial product overflows.
    pub fn elements(&self) -> Option<u64> {
        self.iter().try_fold(1u64, |product, &dimension| product.checked_mul(dimension))
    }

    /// The size along an axis, which is 1 beyond the rank.
    pub fn along(&self, axis: usize) -> u64 {
        self.get(axis).copied().unwrap_or(1)
    }

    /// Cut to `rank` axes, or extended with ones.
    pub fn with_rank(&self, rank: usize) -> Self {
        (0..rank).map(|axis| self.along(axis)).collect()
    }

    /// The same elements over `rank` axes, after a small factor has moved to another axis.
    pub fn refactored(&self, rng: &mut Rng, rank: usize) -> Self {
        let mut shape = self.with_rank(rank);
        for &dropped in self.iter().skip(rank) {
            shape[rank - 1] = shape[rank - 1].wrapping_mul(dropped);
        }
        let (from, to, factor) = (rng.usize(..rank), rng.usize(..rank), rng.u64(2..=4));
        if shape[from].is_multiple_of(factor) {
            shape[from] /= factor;
            shape[to] = shape[to].wrapping_mul(factor);
        }
        shape
    }

    /// A shape whose size in elements, or in bytes of `unit` an element, just passes the range of a
    /// 32-bit or 64-bit integer. The first dimension is `row`.
    pub fn overflowing(rng: &mut Rng, row: u64, unit: u64) -> Self {
        let row = row.max(1);
        let limit = 1u128 << pick(rng, &[31, 32, 63, 64]);
        let per_row = u128::from(row) * u128::from(if rng.bool() { unit.max(1) } else { 1 });
        let planes = 1u64 << rng.u32(1..16);
        let rows = limit.div_ceil(per_row).div_ceil(planes.into()) as u64;
        Self::new(&[row, rows + rng.u64(..2), planes])
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Deref for Shape {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.dimensions[..self.rank.into()]
    }
}

impl DerefMut for Shape {
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.dimensions[..self.rank.into()]
    }
}

impl FromIterator<u64> for Shape {
    fn from_iter<I: IntoIterator<Item = u64>>(dimensions: I) -> Self {
        let mut shape = Self::default();
        for (slot, dimension) in shape.dimensions.iter_mut().zip(dimensions) {
            *slot = dimension;
            shape.rank += 1;
        }
        shape
    }
}
