//! Bytes to a tree. What cannot be read becomes the tree's tail, so no byte is ever lost.

use super::array::Array;
use super::tensor::Tensor;
use super::tree::{Entry, HEADER_LEN, MAGIC, Tree};
use super::value::{Kind, Number, Value};
use super::write::{offsets, padding_after};
use crate::ParseError;
use crate::shared::claim::Claim;
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::shared::wire::{ByteOrder, Reader};

/// How deep arrays may nest.
pub const MAX_DEPTH: usize = 16;
/// The most keys, and the most tensors, that are read. It bounds the tree's memory.
pub const MAX_RECORDS: usize = 1 << 16;

/// Why a key or a tensor could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it runs past the end of the file")]
    CutShort,
    #[error("{0} is no value type")]
    ValueType(u64),
    #[error("its arrays nest deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    #[error("it claims {0} dimensions")]
    Rank(u64),
    #[error("the table is longer than the limit of {MAX_RECORDS}")]
    TooMany,
}

/// The record at which parsing stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{record} {index} of {stated} cannot be read: {cause}")]
pub struct Stop {
    record: &'static str,
    index: usize,
    stated: u64,
    cause: Unreadable,
}

type Read<T> = Result<T, Unreadable>;

pub fn parse(bytes: &[u8]) -> Result<Tree<'_>, ParseError> {
    let format = super::NAME;
    let rest = (bytes.strip_prefix(MAGIC.as_bytes()))
        .ok_or(ParseError::WrongMagic { format, magic: MAGIC })?;
    // Nothing marks the byte order, but a version is a small number.
    let order = match rest {
        [0, 0, high, low, ..] if high | low != 0 => ByteOrder::Big,
        _ => ByteOrder::Little,
    };
    let mut reader = Reader { rest, order };
    let [Some(version), Some(tensors), Some(keys)] = [4, 8, 8].map(|width| reader.uint(width))
    else {
        return Err(ParseError::TooShort { format, len: bytes.len(), needed: HEADER_LEN });
    };

    let mut tree = Tree::new(order, version as u32);
    let stop = read_table(&mut reader, "key", keys, &mut tree.entries, read_entry)
        .and_then(|()| read_table(&mut reader, "tensor", tensors, &mut tree.tensors, read_tensor))
        .err();
    tree.key_count = Claim::new(keys, tree.entries.len() as u64);
    tree.tensor_count = Claim::new(tensors, tree.tensors.len() as u64);
    match stop {
        None => read_data(&mut tree, &mut reader, bytes.len()),
        Some(_) => tree.last_padding = Some(0),
    }
    let true_offsets: Vec<_> = offsets(&tree).collect();
    for (tensor, actual) in tree.tensors.iter_mut().zip(true_offsets) {
        tensor.offset = Claim::new(tensor.offset.stated(actual), actual);
    }
    tree.tail = reader.rest.into();
    tree.stop = stop;
    Ok(tree)
}

fn read_table<'a, T>(
    reader: &mut Reader<'a>,
    record: &'static str,
    stated: u64,
    table: &mut Vec<T>,
    read: impl Fn(&mut Reader<'a>) -> Read<T>,
) -> Result<(), Stop> {
    table.reserve(stated.min(256) as usize);
    for index in (0..).take_while(|&index| (index as u64) < stated) {
        let mut ahead = *reader;
        let item = if index < MAX_RECORDS { read(&mut ahead) } else { Err(Unreadable::TooMany) };
        table.push(item.map_err(|cause| Stop { record, index, stated, cause })?);
        *reader = ahead;
    }
    Ok(())
}

/// Deals the data out to the tensors in table order, which is the only layout that ggml reads.
fn read_data<'a>(tree: &mut Tree<'a>, reader: &mut Reader<'a>, file_len: usize) {
    let alignment = tree.alignment();
    let mut take_padding = |reader: &mut Reader<'a>| {
        let wanted = padding_after((file_len - reader.rest.len()) as u64, alignment);
        let padding = reader.take_up_to(wanted);
        if (padding.len() as u64) < wanted {
            tree.last_padding.get_or_insert(padding.len() as u64);
        }
        padding
    };
    tree.padding = take_padding(reader);
    for tensor in &mut tree.tensors {
        let data = reader.take_up_to(tensor.size().unwrap_or(0));
        (tensor.data, tensor.stored) = (data.into(), data.len() as u64);
        tensor.padding = take_padding(reader);
    }
}

#[inline]
fn read_uint(reader: &mut Reader<'_>, width: u8) -> Read<u64> {
    reader.uint(width).ok_or(Unreadable::CutShort)
}

#[inline]
fn read_string<'a>(reader: &mut Reader<'a>) -> Read<&'a [u8]> {
    let len = read_uint(reader, 8)?;
    reader.take(len).ok_or(Unreadable::CutShort)
}

fn read_kind(reader: &mut Reader<'_>) -> Read<Kind> {
    let code = read_uint(reader, 4)?;
    Kind::from_code(code).ok_or(Unreadable::ValueType(code))
}

fn read_entry<'a>(reader: &mut Reader<'a>) -> Read<Entry<'a>> {
    let (key, kind) = (read_string(reader)?.into(), read_kind(reader)?);
    Ok(Entry { key, value: read_value(reader, kind, 0)? })
}

/// Reads a value that lies inside `depth` arrays.
pub fn read_value<'a>(reader: &mut Reader<'a>, kind: Kind, depth: usize) -> Read<Value<'a>> {
    match (kind, kind.width()) {
        (_, Some(width)) => Ok(Value::Number(Number { kind, bits: read_uint(reader, width)? })),
        (Kind::String, _) => Ok(Value::String(read_string(reader)?.into())),
        _ if depth >= MAX_DEPTH => Err(Unreadable::TooDeep),
        _ => {
            let (element, len) = (read_kind(reader)?, read_uint(reader, 8)?);
            let start = reader.rest;
            skip_values(reader, element, len, depth + 1)?;
            let body = start[..start.len() - reader.rest.len()].into();
            Ok(Value::Array(Array { order: reader.order, element, len: len as usize, body }))
        }
    }
}

/// Every value takes at least a byte, so a huge `count` ends with the file.
pub fn skip_values(reader: &mut Reader<'_>, kind: Kind, count: u64, depth: usize) -> Read<()> {
    match (kind, kind.width()) {
        (_, Some(width)) => {
            reader.take(count.saturating_mul(width.into())).map(drop).ok_or(Unreadable::CutShort)
        }
        (Kind::String, _) => (0..count).try_for_each(|_| read_string(reader).map(drop)),
        _ => (0..count).try_for_each(|_| read_value(reader, kind, depth).map(drop)),
    }
}

fn read_tensor<'a>(reader: &mut Reader<'a>) -> Read<Tensor<'a>> {
    let (name, rank) = (read_string(reader)?.into(), read_uint(reader, 4)?);
    if rank > Shape::MAX_RANK as u64 {
        return Err(Unreadable::Rank(rank));
    }
    let shape = (0..rank).map(|_| read_uint(reader, 8)).collect::<Read<_>>()?;
    let kind = TensorType(read_uint(reader, 4)? as u32);
    let offset = Claim::Fixed(read_uint(reader, 8)?);
    Ok(Tensor { name, shape, kind, offset, data: Default::default(), stored: 0, padding: &[] })
}
