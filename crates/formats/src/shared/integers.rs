//! Integers worth trying.

use super::{one_in, pick};
use crate::Rng;

/// The part of `value` that fits `width` bytes.
pub fn low_bytes(value: u64, width: u8) -> u64 {
    value & 1u64.checked_shl(u32::from(width) * 8).map_or(u64::MAX, |limit| limit - 1)
}

/// The low `width` bytes of `value`, read as a signed number.
pub fn sign_extend(value: u64, width: u8) -> u64 {
    let unused = 64 - 8 * u32::from(width.clamp(1, 8));
    (((value << unused) as i64) >> unused) as u64
}

/// A value of `width` bytes at or next to a power of two, most often the limit of an integer type.
pub fn boundary(rng: &mut Rng, width: u8) -> u64 {
    let bits = u32::from(width) * 8;
    let exponent = if one_in(rng, 3) {
        rng.u32(..bits)
    } else {
        pick(rng, &[0, 7, 8, 15, 16, 31, 32, 63, 64]).min(bits)
    };
    let power = 1u64.checked_shl(exponent).unwrap_or(0);
    low_bytes(power.wrapping_add_signed(rng.i64(-1..=1)), width)
}

/// Another value of about the same size.
pub fn near(rng: &mut Rng, value: u64) -> u64 {
    let step = if rng.bool() { 1 } else { rng.u64(2..=16) };
    match rng.u8(..6) {
        0 if value != 0 => value / 2,
        1 if value != 0 => value.wrapping_mul(rng.u64(2..=4)),
        2 | 3 if value >= step => value - step,
        _ => value.wrapping_add(step),
    }
}

/// A count that a tiny model could have.
pub fn small(rng: &mut Rng) -> u64 {
    match rng.u8(..8) {
        0..4 => rng.u64(..=4),
        4 | 5 => 1 << rng.u32(..8),
        _ => rng.u64(..=64),
    }
}

/// Anything but `actual`, in `width` bytes: a near miss or a boundary.
pub fn wrong(rng: &mut Rng, actual: u64, width: u8) -> u64 {
    let value = if rng.bool() { near(rng, actual) } else { boundary(rng, width) };
    let value = low_bytes(value, width);
    if value == actual { value ^ 1 } else { value }
}
