//! Tensors and their types.

use super::schema::{dimension, holder, map, shape, sparse, tensor, tensor_type, types, value};
use crate::protobuf::message::{Message, Value};
use crate::protobuf::packed::{MAX_EDITED_LEN, pack, unpack};
use crate::protobuf::write::{FIXED32, FIXED64, VARINT};
use crate::shared::integers::sign_extend;

pub const FLOAT: u64 = 1;
pub const INT32: u64 = 6;
pub const INT64: u64 = 7;
pub const STRING: u64 = 8;
pub const BOOL: u64 = 9;
pub const DOUBLE: u64 = 11;
/// The bits of an element, by its type's code.
pub const BITS: [u64; 29] = [
    0, 32, 8, 8, 16, 16, 32, 64, 0, 8, 16, 64, 32, 64, 64, 128, 16, 8, 8, 8, 8, 4, 4, 4, 8, 2, 2,
    6, 6,
];
/// Strategies write no larger tensor.
pub const MAX_ELEMENTS: usize = 256;

/// A tensor as strategies see it.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub element: u64,
    pub dims: Vec<u64>,
    /// Repeated to fill the tensor. None at all means zeros.
    pub values: Vec<f64>,
}

/// A repeated integer field, packed or not.
pub fn integers(message: &Message<'_>, number: u32) -> Vec<u64> {
    let all = message.all(number).flat_map(|value| {
        value.integer().into_iter().chain(unpack(VARINT, value.bytes().unwrap_or_default()))
    });
    all.take(MAX_EDITED_LEN).collect()
}

pub fn sized<'a>(size: u64) -> Message<'a> {
    Message::of(dimension::VALUE, size)
}

/// A sequence, an optional or a map of `inner`, by the field of `Type` that holds such a one.
pub fn wrapped<'a>(wrapper: u32, key: u64, inner: Message<'a>) -> Message<'a> {
    match wrapper {
        types::MAP => Message::of(wrapper, Message::of(map::KEY, key).with(map::TYPE, inner)),
        _ => Message::of(wrapper, Message::of(holder::TYPE, inner)),
    }
}

pub fn typed<'a>(name: &[u8], of_type: Message<'a>) -> Message<'a> {
    Message::of(value::NAME, name.to_vec()).with(value::TYPE, of_type)
}

impl Tensor {
    pub fn new(element: u64, dims: &[u64]) -> Self {
        Self { element, dims: dims.into(), values: Vec::new() }
    }

    /// Only values that shape inference reads are taken: the first of the wide integers and floats.
    pub fn read(message: &Message<'_>) -> Self {
        let element = message.integer(tensor::ELEMENT).unwrap_or(FLOAT);
        let (field, wire_type, width) = match element {
            FLOAT => (tensor::FLOATS, FIXED32, 4),
            INT32 => (tensor::INT32S, FIXED32, 4),
            _ => (tensor::INT64S, FIXED64, 8),
        };
        let listed = unpack(if element == FLOAT { FIXED32 } else { VARINT }, message.text(field));
        let values =
            unpack(wire_type, message.text(tensor::RAW)).chain(listed).map(|bits| match element {
                FLOAT => f32::from_bits(bits as u32).into(),
                _ => sign_extend(bits, width) as i64 as f64,
            });
        let count = if matches!(element, FLOAT | INT32 | INT64) { MAX_ELEMENTS } else { 0 };
        Self {
            element,
            dims: integers(message, tensor::DIMS),
            values: values.take(count).collect(),
        }
    }

    pub fn elements(&self) -> Option<usize> {
        let count = self.dims.iter().try_fold(1u64, |count, &size| count.checked_mul(size))?;
        (count <= MAX_ELEMENTS as u64).then_some(count as usize)
    }

    pub fn to_type<'a>(&self) -> Message<'a> {
        let sizes = self.dims.iter().map(|&size| sized(size));
        let shape = Message::default().with_all(shape::DIMENSION, sizes);
        let inner = Message::of(tensor_type::ELEMENT, self.element).with(tensor_type::SHAPE, shape);
        Message::of(types::TENSOR, inner)
    }

    /// Everything but the data.
    pub fn header<'a>(&self, name: &[u8]) -> Message<'a> {
        let header = Message::default().with_all(tensor::DIMS, self.dims.iter().copied());
        header.with(tensor::ELEMENT, self.element).with(tensor::NAME, name.to_vec())
    }

    /// With the data as raw bytes, or in the field for its type.
    pub fn to_message<'a>(&self, name: &[u8], raw: bool) -> Option<Message<'a>> {
        let (count, bits) = (self.elements()?, *BITS.get(self.element as usize)?);
        let values = self.values.iter().copied().cycle().chain([0.0; MAX_ELEMENTS]).take(count);
        if self.element == STRING {
            let texts = values.map(|value| (value as i64).to_string().into_bytes());
            return Some(self.header(name).with_all(tensor::STRINGS, texts));
        }
        let words = values.map(|value| match self.element {
            FLOAT => (value as f32).to_bits().into(),
            DOUBLE => value.to_bits(),
            BOOL => u64::from(value != 0.0),
            _ => value as i64 as u64,
        });
        let (field, data) = match self.element {
            FLOAT if !raw => (tensor::FLOATS, pack(FIXED32, words)),
            DOUBLE if !raw => (tensor::DOUBLES, pack(FIXED64, words)),
            INT64 if !raw => (tensor::INT64S, pack(VARINT, words)),
            12 | 13 if !raw => (tensor::UINT64S, pack(VARINT, words)),
            _ if !raw && (8..=32).contains(&bits) => (tensor::INT32S, pack(VARINT, words)),
            _ => {
                let width = (bits / 8) as usize;
                let mut data: Vec<u8> = words
                    .flat_map(|word| u128::from(word).to_le_bytes().into_iter().take(width))
                    .collect();
                data.resize((count as u64 * bits).div_ceil(8) as usize, 0);
                (tensor::RAW, data)
            }
        };
        Some(self.header(name).with(field, Value::from(data)))
    }

    /// Its first elements, indexed by position or by coordinates.
    pub fn to_sparse<'a>(&self, name: &[u8], by_coordinates: bool) -> Option<Message<'a>> {
        let (last, rank) = (*self.dims.last()?, self.dims.len() as u64);
        let count = last.min(3).min(self.elements()? as u64);
        let width = if by_coordinates { rank } else { 1 };
        let index =
            |at: u64| (1..=width).map(move |axis| if axis == width { at as f64 } else { 0.0 });
        let indices = Self {
            element: INT64,
            dims: if by_coordinates { vec![count, rank] } else { vec![count] },
            values: (0..count).flat_map(index).collect(),
        };
        let values = Self { dims: vec![count], ..self.clone() };
        let sparse = Message::of(sparse::VALUES, values.to_message(name, false)?)
            .with(sparse::INDICES, indices.to_message(b"", false)?);
        Some(sparse.with_all(sparse::DIMS, self.dims.iter().copied()))
    }
}
