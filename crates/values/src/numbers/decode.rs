//! From stored elements to 64-bit numbers.

use super::vectors::Vectors;
use crate::element::{Element, Float};

#[inline(always)]
fn each<const N: usize, T>(bytes: &[u8], out: &mut [T], decode: impl Fn([u8; N]) -> T) {
    for (out, &element) in out.iter_mut().zip(bytes.as_chunks().0) {
        *out = decode(element);
    }
}

#[inline(always)]
fn rewrite<const N: usize>(bytes: &mut [u8], change: impl Fn([u8; N]) -> [u8; N]) {
    for element in bytes.as_chunks_mut().0 {
        *element = change(*element);
    }
}

pub fn swap_bytes(width: usize, bytes: &mut [u8]) {
    Vectors::widest().run(
        #[inline(always)]
        || match width {
            2 => rewrite(bytes, |it| u16::from_be_bytes(it).to_le_bytes()),
            4 => rewrite(bytes, |it| u32::from_be_bytes(it).to_le_bytes()),
            8 => rewrite(bytes, |it| u64::from_be_bytes(it).to_le_bytes()),
            _ => {}
        },
    );
}

/// A float of `width` bits with a sign. `special` gives the infinities and NaNs.
#[inline(always)]
fn narrow(bits: u32, width: u32, float: Float, special: impl Fn(u32) -> Option<f32>) -> f64 {
    let (mantissa, lowest) = float.precision();
    let magnitude = bits & ((1 << (width - 1)) - 1);
    let normal = f32::from_bits((magnitude << (23 - mantissa)) + (((126 + lowest) as u32) << 23));
    let least = f32::from_bits(((127 + lowest) as u32 - mantissa) << 23);
    let number = if magnitude >> mantissa == 0 { magnitude as i32 as f32 * least } else { normal };
    let unsigned = special(magnitude).unwrap_or(number);
    f32::from_bits(unsigned.to_bits() | bits >> (width - 1) << 31).into()
}

#[inline(always)]
fn half(bits: u16) -> f64 {
    narrow(bits.into(), 16, Float::F16, |magnitude| {
        (magnitude >= 0x7c00).then_some(f32::from_bits(magnitude << 13 | 0x7f80_0000))
    })
}

#[inline(always)]
fn without_negative_zero(bits: u8, float: Float) -> f64 {
    narrow(bits.into(), 8, float, |_| (bits == 0x80).then_some(f32::NAN))
}

/// Exact, but for integers above 2^53.
pub fn values(vectors: Vectors, element: Element, bytes: &[u8], out: &mut [f64]) {
    use {crate::element::Float::*, Element::*};
    vectors.run(
        #[inline(always)]
        || match element {
            Float(F64) => each(bytes, out, f64::from_le_bytes),
            Float(F32) => each(bytes, out, |it| f32::from_le_bytes(it).into()),
            Float(F16) => each(bytes, out, |it| half(u16::from_le_bytes(it))),
            Float(Bf16) => each(bytes, out, |it| {
                f32::from_bits(u32::from(u16::from_le_bytes(it)) << 16).into()
            }),
            Float(E5M2) => each(bytes, out, |[it]| half(u16::from(it) << 8)),
            Float(E4M3) => each(bytes, out, |[it]| {
                narrow(it.into(), 8, E4M3, |magnitude| (magnitude == 0x7f).then_some(f32::NAN))
            }),
            Float(E4M3Fnuz) => each(bytes, out, |[it]| without_negative_zero(it, E4M3Fnuz)),
            Float(E5M2Fnuz) => each(bytes, out, |[it]| without_negative_zero(it, E5M2Fnuz)),
            Float(E8M0) => each(bytes, out, |[it]| match it {
                0xff => f64::NAN,
                _ => f64::from_bits((u64::from(it) + 1023 - 127) << 52),
            }),
            Signed(1) => each(bytes, out, |it| i8::from_le_bytes(it).into()),
            Signed(2) => each(bytes, out, |it| i16::from_le_bytes(it).into()),
            Signed(4) => each(bytes, out, |it| i32::from_le_bytes(it).into()),
            Signed(_) => each(bytes, out, |it| i64::from_le_bytes(it) as f64),
            Bool | Unsigned(1) => each(bytes, out, |[it]| it.into()),
            Unsigned(2) => each(bytes, out, |it| u16::from_le_bytes(it).into()),
            Unsigned(4) => each(bytes, out, |it| u32::from_le_bytes(it).into()),
            Unsigned(_) => each(bytes, out, |it| u64::from_le_bytes(it) as f64),
        },
    );
}

/// What is added to an integer of this type so that none is negative.
pub fn bias(element: Element) -> u64 {
    if let Element::Signed(width) = element { 1 << (8 * width - 1) } else { 0 }
}

/// Integers with their [`bias`], which leaves their differences exact.
pub fn biased(vectors: Vectors, element: Element, bytes: &[u8], out: &mut [u64]) {
    let bias = bias(element);
    vectors.run(
        #[inline(always)]
        || match element.width() {
            1 => each(bytes, out, |[it]| u64::from(it) ^ bias),
            2 => each(bytes, out, |it| u64::from(u16::from_le_bytes(it)) ^ bias),
            4 => each(bytes, out, |it| u64::from(u32::from_le_bytes(it)) ^ bias),
            _ => each(bytes, out, |it| u64::from_le_bytes(it) ^ bias),
        },
    );
}
