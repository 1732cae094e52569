//! Repeated numbers that share one field.

use super::varint;
use super::write::{FIXED32, VARINT};
use crate::shared::wire::{ByteOrder, Reader, Sink};

/// A longer list counts as data: it is neither searched nor rewritten.
pub const MAX_EDITED_LEN: usize = 4096;

fn fixed_width(wire_type: u64) -> u8 {
    if wire_type == FIXED32 { 4 } else { 8 }
}

fn next(wire_type: u64, reader: &mut Reader<'_>) -> Option<u64> {
    match wire_type {
        VARINT => varint::read(&mut reader.rest, varint::MAX_WIDTH).map(|(value, _)| value),
        _ => reader.uint(fixed_width(wire_type)),
    }
}

/// The numbers, as far as they can be read.
pub fn unpack(wire_type: u64, bytes: &[u8]) -> impl Iterator<Item = u64> {
    let mut reader = Reader { rest: bytes, order: ByteOrder::Little };
    std::iter::from_fn(move || next(wire_type, &mut reader))
}

pub fn is_whole(wire_type: u64, bytes: &[u8]) -> bool {
    if wire_type != VARINT {
        return bytes.len().is_multiple_of(fixed_width(wire_type).into());
    }
    let mut reader = Reader { rest: bytes, order: ByteOrder::Little };
    while next(wire_type, &mut reader).is_some() {}
    reader.rest.is_empty()
}

pub fn pack(wire_type: u64, numbers: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for number in numbers {
        match wire_type {
            VARINT => varint::write(&mut bytes, number, 0),
            _ => bytes.uint(ByteOrder::Little, number, fixed_width(wire_type)),
        }
    }
    bytes
}
