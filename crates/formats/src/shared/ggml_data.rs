//! The data of ggml tensors, held as a pattern that is repeated or cut to the tensor's size.

use super::ggml_type::TensorType;
use super::wire::{ByteOrder, Sink};
use crate::Rng;

/// New data is a pattern of at most this many bytes.
pub const PATTERN_LEN: u64 = 256;

pub fn random_bytes(rng: &mut Rng, len: u64) -> Vec<u8> {
    let mut bytes = vec![0; len as usize];
    rng.fill(&mut bytes);
    bytes
}

/// A pattern in which one float of `data`, or every one, is a NaN, an infinity or the like.
pub fn with_special_float(
    rng: &mut Rng,
    kind: TensorType,
    order: ByteOrder,
    data: &[u8],
    stored: u64,
) -> Option<Vec<u8>> {
    let layout = kind.float_layout();
    let width = usize::from(layout.width());
    let mut pattern = Vec::new();
    Sink::repeat(&mut pattern, data, stored.min(PATTERN_LEN));
    // Most quantized blocks start with their scale.
    let stride = kind.block().map_or(width, |block| width.max(block.bytes as usize));
    let slot = rng.choice(0..(pattern.len() + stride - width) / stride)? * stride;
    let mut special = Vec::new();
    special.uint(order, layout.special(rng), layout.width());
    pattern[slot..slot + width].copy_from_slice(&special);
    Some(if rng.bool() { pattern } else { special })
}

/// The smaller sizes worth trying in place of `size`.
pub fn reductions(size: u64) -> impl Iterator<Item = u64> {
    let mut sizes = vec![1, 2, size / 2, size.saturating_sub(1)];
    sizes.retain(|new| (1..size).contains(new));
    sizes.sort_unstable();
    sizes.dedup();
    sizes.into_iter()
}
