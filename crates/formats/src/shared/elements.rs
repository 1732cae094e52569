//! Shapes and contents for the dense arrays of NumPy and PyTorch.

use super::floats::FloatLayout;
use super::integers::small;
use super::shape::Shape;
use super::wire::{ByteOrder, Sink};
use super::{one_in, pick};
use crate::Rng;

/// Bytes that read as small, finite numbers in every float type.
pub const FILLER: &[u8] = &[0x00, 0x3c, 0x80, 0x3f, 0x00, 0x38, 0x00, 0x3f];

/// Names that an array in a model may have.
pub const NAMES: &[&str] =
    &["weight", "bias", "fc.weight", "norm.bias", "state_dict", "alpha", "step", "arr_0"];

/// A shape with few elements, of any rank from a scalar's on.
pub fn tiny_shape(rng: &mut Rng) -> Shape {
    let rank = pick(rng, &[0, 1, 1, 2, 2, 3, 4, 5, 6, Shape::MAX_RANK]);
    let longest = if rank > 3 { 2 } else { 5 };
    (0..rank).map(|_| if one_in(rng, 16) { 0 } else { rng.u64(1..=longest) }).collect()
}

/// `shape` with another size along one axis or its elements over other axes, or a new one.
pub fn reshaped(rng: &mut Rng, mut shape: Shape) -> Shape {
    match (rng.u8(..3), rng.choice(0..shape.len())) {
        (0, Some(axis)) => {
            shape[axis] = small(rng);
            shape
        }
        (1, _) => {
            let rank = rng.usize(1..=Shape::MAX_RANK);
            shape.refactored(rng, rank)
        }
        _ => tiny_shape(rng),
    }
}

/// Data to repeat through an array: special floats if it holds floats, or else random bytes.
pub fn awkward_pattern(rng: &mut Rng, floats: Option<FloatLayout>, order: ByteOrder) -> Vec<u8> {
    let Some(layout) = floats.filter(|_| rng.bool()) else {
        return (0..64).map(|_| rng.u8(..)).collect();
    };
    let mut pattern = Vec::new();
    (0..4).for_each(|_| pattern.uint(order, layout.special(rng), layout.width()));
    pattern
}
