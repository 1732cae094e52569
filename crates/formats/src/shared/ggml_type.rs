//! ggml's tensor types.

use std::fmt;

use super::floats::FloatLayout;
use super::integers::boundary;
use super::shape::Shape;
use super::{one_in, pick};
use crate::Rng;

/// A type code as the file states it, known or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TensorType(pub u32);

/// Elements are stored in blocks, and a row holds whole blocks.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub name: &'static str,
    pub elements: u64,
    pub bytes: u64,
}

const fn block(name: &'static str, elements: u64, bytes: u64) -> Option<Block> {
    Some(Block { name, elements, bytes })
}

/// Indexed by type code. The gaps are types that ggml has withdrawn.
static BLOCKS: [Option<Block>; TensorType::CODES as usize] = [
    block("f32", 1, 4),
    block("f16", 1, 2),
    block("q4_0", 32, 18),
    block("q4_1", 32, 20),
    None,
    None,
    block("q5_0", 32, 22),
    block("q5_1", 32, 24),
    block("q8_0", 32, 34),
    block("q8_1", 32, 36),
    block("q2_K", 256, 84),
    block("q3_K", 256, 110),
    block("q4_K", 256, 144),
    block("q5_K", 256, 176),
    block("q6_K", 256, 210),
    block("q8_K", 256, 292),
    block("iq2_xxs", 256, 66),
    block("iq2_xs", 256, 74),
    block("iq3_xxs", 256, 98),
    block("iq1_s", 256, 50),
    block("iq4_nl", 32, 18),
    block("iq3_s", 256, 110),
    block("iq2_s", 256, 82),
    block("iq4_xs", 256, 136),
    block("i8", 1, 1),
    block("i16", 1, 2),
    block("i32", 1, 4),
    block("i64", 1, 8),
    block("f64", 1, 8),
    block("iq1_m", 256, 56),
    block("bf16", 1, 2),
    None,
    None,
    None,
    block("tq1_0", 256, 54),
    block("tq2_0", 256, 66),
    None,
    None,
    None,
    block("mxfp4", 32, 17),
    block("nvfp4", 64, 36),
    block("q1_0", 128, 18),
    block("q2_0", 64, 18),
];

/// The blocks of every type that ggml knows.
pub fn blocks() -> impl Iterator<Item = Block> {
    BLOCKS.iter().flatten().copied()
}

impl TensorType {
    pub const F32: Self = Self(0);
    pub const F16: Self = Self(1);
    pub const Q8_0: Self = Self(8);
    pub const I8: Self = Self(24);
    pub const I64: Self = Self(27);
    pub const F64: Self = Self(28);
    pub const BF16: Self = Self(30);
    /// One more than the highest known code.
    pub const CODES: u32 = 43;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::CODES).map(Self).filter(|kind| kind.block().is_some())
    }

    /// A known type.
    pub fn random(rng: &mut Rng) -> Self {
        let kind = Self(rng.u32(..Self::CODES));
        kind.block().map_or(pick(rng, &[Self::F16, Self::BF16]), |_| kind)
    }

    /// One draw for a type that is unknown, or whose blocks a row of this length cannot hold.
    pub fn random_misfit(rng: &mut Rng, row: u64) -> Option<Self> {
        let code = if one_in(rng, 4) { boundary(rng, 4) as u32 } else { rng.u32(..=Self::CODES) };
        Some(Self(code)).filter(|kind| !kind.fits_row(row))
    }

    pub fn block(self) -> Option<Block> {
        *BLOCKS.get(self.0 as usize)?
    }

    /// Whether the type is known and a row of this length holds whole blocks.
    pub fn fits_row(self, row: u64) -> bool {
        self.block().is_some_and(|block| block.elements == 1 || row.is_multiple_of(block.elements))
    }

    /// The bytes that a tensor takes, if the type suits the shape and nothing overflows.
    pub fn size(self, shape: &Shape) -> Option<u64> {
        let (block, elements) = (self.block()?, shape.elements()?);
        let blocks = elements >> block.elements.trailing_zeros();
        blocks.checked_mul(block.bytes).filter(|_| self.fits_row(shape.along(0)))
    }

    /// The floats in the data: the elements, or the scales that most quantized blocks hold.
    pub fn float_layout(self) -> FloatLayout {
        match self {
            Self::F32 => FloatLayout::F32,
            Self::F64 => FloatLayout::F64,
            Self::BF16 => FloatLayout::BF16,
            _ => FloatLayout::F16,
        }
    }

    /// Bytes that, repeated, are harmless data: zero for integers, which may be used as indices,
    /// and otherwise a modest finite number in every float layout and either byte order.
    pub fn filler(self) -> &'static [u8] {
        if (Self::I8.0..=Self::I64.0).contains(&self.0) { &[] } else { &[0x34; 256] }
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.block() {
            Some(block) => f.write_str(block.name),
            None => write!(f, "unknown type {}", self.0),
        }
    }
}
