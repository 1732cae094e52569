//! Integers in groups of seven bits.

use crate::shared::wire::Sink;

pub const MAX_WIDTH: u8 = 10;
/// Tags and lengths have 32 bits.
pub const MAX_PREFIX_WIDTH: u8 = 5;

/// Takes a varint of at most `max_width` bytes and 64 bits, and gives its value and its width.
pub fn read(rest: &mut &[u8], max_width: u8) -> Option<(u64, u8)> {
    let mut value = 0;
    for (width, &byte) in (1..=max_width).zip(*rest) {
        value |= u64::from(byte & 0x7f) << (7 * (width - 1));
        if byte < 0x80 && (width < MAX_WIDTH || byte <= 1) {
            *rest = &rest[width.into()..];
            return Some((value, width));
        }
    }
    None
}

/// The bytes that `value` takes, padded to `width`.
pub fn len(value: u64, width: u8) -> u8 {
    ((value | 1).ilog2() as u8 / 7 + 1).max(width)
}

pub fn write(sink: &mut impl Sink, mut value: u64, width: u8) {
    let (mut bytes, len) = ([0; MAX_WIDTH as usize], usize::from(len(value, width)));
    for byte in &mut bytes[..len] {
        *byte = value as u8 | 0x80;
        value >>= 7;
    }
    bytes[len - 1] &= 0x7f;
    sink.put(&bytes[..len]);
}
