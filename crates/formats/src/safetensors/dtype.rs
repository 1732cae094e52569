//! The element types.

use crate::shared::floats::FloatLayout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtype {
    pub name: &'static str,
    pub bits: u64,
}

const fn dtype(name: &'static str, bits: u64) -> Dtype {
    Dtype { name, bits }
}

pub const F16: Dtype = dtype("F16", 16);
pub const BF16: Dtype = dtype("BF16", 16);
pub const F32: Dtype = dtype("F32", 32);
pub const F64: Dtype = dtype("F64", 64);
pub const I64: Dtype = dtype("I64", 64);

/// The first [`COMMON`] are those that most loaders take.
pub const ALL: &[Dtype] = &[
    F32,
    F16,
    BF16,
    F64,
    I64,
    dtype("I32", 32),
    dtype("F8_E4M3", 8),
    dtype("F8_E5M2", 8),
    dtype("U8", 8),
    dtype("BOOL", 8),
    dtype("I8", 8),
    dtype("I16", 16),
    dtype("U16", 16),
    dtype("U32", 32),
    dtype("U64", 64),
    dtype("C64", 64),
    dtype("F4", 4),
    dtype("F6_E2M3", 6),
    dtype("F6_E3M2", 6),
    dtype("F8_E8M0", 8),
    dtype("F8_E4M3FNUZ", 8),
    dtype("F8_E5M2FNUZ", 8),
];
pub const COMMON: usize = 9;

impl Dtype {
    pub fn named(name: &[u8]) -> Option<Self> {
        ALL.iter().copied().find(|dtype| dtype.name.as_bytes() == name)
    }

    /// The bytes that a shape takes, unless its bits overflow or do not fill whole bytes.
    pub fn size(self, shape: &[u64]) -> Option<u64> {
        let bits =
            shape.iter().chain([&self.bits]).try_fold(1u64, |all, &it| all.checked_mul(it))?;
        bits.is_multiple_of(8).then_some(bits / 8)
    }

    pub fn float_layout(self) -> Option<FloatLayout> {
        match self {
            F16 => Some(FloatLayout::F16),
            BF16 => Some(FloatLayout::BF16),
            F32 => Some(FloatLayout::F32),
            F64 => Some(FloatLayout::F64),
            _ => None,
        }
    }

    /// Data that, repeated, gives ordinary numbers.
    pub fn filler(self) -> &'static [u8] {
        match self.float_layout() {
            Some(_) => &[0x3c, 0x3c],
            None => &[1, 0, 0, 0, 0, 0, 0, 0],
        }
    }
}
