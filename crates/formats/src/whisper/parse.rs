//! Bytes to a tree. Whatever cannot be read becomes the tail.

use std::borrow::Cow;

use super::NAME;
use super::header::Header;
use super::model::{HEADER_LEN, MAGIC, Model, Tensor};
use crate::ParseError;
use crate::shared::claim::Claim;
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::shared::wire::{ByteOrder::Little, Reader};

pub fn parse(bytes: &[u8]) -> Result<Model<'_>, ParseError> {
    let rest = (bytes.strip_prefix(MAGIC.as_bytes()))
        .ok_or(ParseError::WrongMagic { format: NAME, magic: MAGIC })?;
    let mut reader = Reader { rest, order: Little };
    let too_short = ParseError::TooShort { format: NAME, len: bytes.len(), needed: HEADER_LEN };
    let (header, mut filters) = read_header(&mut reader).ok_or(too_short)?;
    read_data(&mut reader, &mut filters);

    let (stated, mut tokens, mut tensors) = (reader.uint(4), Vec::new(), Vec::new());
    // The count is signed, and a negative one is followed by no tokens.
    let count = stated.map_or(0, |count| (count as i32).max(0) as usize);
    tokens.extend((0..count).map_while(|_| whole(&mut reader, read_token)).map(Cow::Borrowed));
    while tokens.len() == count
        && let Some(mut tensor) = whole(&mut reader, read_record)
    {
        // Without a size there is no telling where the next tensor starts.
        let is_last = tensor.size().is_none();
        if !is_last {
            read_data(&mut reader, &mut tensor);
        }
        tensors.push(tensor);
        if is_last {
            break;
        }
    }
    let token_count = stated.map(|stated| Claim::new(stated, tokens.len() as u64));
    let tail = reader.rest.into();
    Ok(Model { header, filters, token_count, tokens, tensors, tail, misstated: None })
}

/// Moves on only if `read` succeeds.
fn whole<'a, T>(reader: &mut Reader<'a>, read: fn(&mut Reader<'a>) -> Option<T>) -> Option<T> {
    let mut ahead = *reader;
    read(&mut ahead).inspect(|_| *reader = ahead)
}

fn read_header<'a>(reader: &mut Reader<'a>) -> Option<(Header, Tensor<'a>)> {
    let mut header = Header::default();
    for field in header.fields_mut() {
        *field = reader.uint(4)? as u32;
    }
    Some((header, Tensor::filters(reader.uint(4)?, reader.uint(4)?)))
}

fn read_token<'a>(reader: &mut Reader<'a>) -> Option<&'a [u8]> {
    let len = reader.uint(4)?;
    reader.take(len)
}

/// A tensor up to its data.
fn read_record<'a>(reader: &mut Reader<'a>) -> Option<Tensor<'a>> {
    let rank = reader.uint(4).filter(|&rank| rank <= Shape::MAX_RANK as u64)?;
    let (name_len, kind) = (reader.uint(4)?, TensorType(reader.uint(4)? as u32));
    let shape = (0..rank).map(|_| reader.uint(4)).collect::<Option<Shape>>()?;
    Some(Tensor { stored: 0, ..Tensor::new(reader.take(name_len)?, shape, kind) })
}

fn read_data<'a>(reader: &mut Reader<'a>, tensor: &mut Tensor<'a>) {
    let data = reader.take_up_to(tensor.size().unwrap_or(u64::MAX));
    (tensor.data, tensor.stored) = (data.into(), data.len() as u64);
}
