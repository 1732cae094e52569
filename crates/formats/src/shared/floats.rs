//! Floating-point numbers worth trying.

use super::pick;
use crate::Rng;

/// A binary floating-point layout, in bits.
#[derive(Clone, Copy, Debug)]
pub struct FloatLayout {
    exponent: u32,
    mantissa: u32,
}

impl FloatLayout {
    pub const F16: Self = Self { exponent: 5, mantissa: 10 };
    pub const BF16: Self = Self { exponent: 8, mantissa: 7 };
    pub const F32: Self = Self { exponent: 8, mantissa: 23 };
    pub const F64: Self = Self { exponent: 11, mantissa: 52 };

    /// The size in bytes.
    pub fn width(self) -> u8 {
        ((1 + self.exponent + self.mantissa) / 8) as u8
    }

    /// The bits of a zero, a subnormal, the largest number, an infinity or a NaN, of either sign.
    pub fn special(self, rng: &mut Rng) -> u64 {
        let infinity = ((1u64 << self.exponent) - 1) << self.mantissa;
        let nan = infinity | rng.u64(1..1 << self.mantissa);
        let magnitude = pick(rng, &[0, 1, infinity - 1, infinity, nan]);
        magnitude | u64::from(rng.bool()) << (self.exponent + self.mantissa)
    }
}

/// A number that could be an epsilon, a scale or a frequency.
pub fn plausible(rng: &mut Rng) -> f64 {
    if rng.bool() {
        pick(rng, &[0.0, 1.0, -1.0, 0.5, 2.0, 1e-5, 8.0, 1e4])
    } else {
        f64::from(rng.u32(1..1000)) * 10f64.powi(rng.i32(-7..3))
    }
}
