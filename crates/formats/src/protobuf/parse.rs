//! From any bytes to a message. No byte is read twice.

use super::message::{Field, MAX_NUMBER, Message, Value};
use super::schema::{Kind, MessageType, Schema};
use super::varint::{self, MAX_PREFIX_WIDTH, MAX_WIDTH};
use super::write::{DELIMITED, END_GROUP, FIXED32, FIXED64, START_GROUP, VARINT, tag};
use crate::shared::claim::Claim;

/// The levels below the root that protobuf's own parsers read by default.
pub const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy)]
struct Level<'s> {
    schema: &'s Schema,
    of_type: Option<&'s MessageType>,
    depth: usize,
}

pub fn parse<'a>(schema: &Schema, bytes: &'a [u8]) -> Message<'a> {
    Level { schema, of_type: schema.root_type(), depth: 0 }.message(bytes)
}

impl Level<'_> {
    fn message<'a>(self, bytes: &'a [u8]) -> Message<'a> {
        let mut rest = bytes;
        let fields = self.fields(&mut rest);
        Message::parsed(bytes, fields, rest)
    }

    fn fields<'a>(self, rest: &mut &'a [u8]) -> Vec<Field<'a>> {
        let (mut fields, mut ahead) = (Vec::new(), *rest);
        while let Some(field) = self.field(&mut ahead) {
            fields.push(field);
            *rest = ahead;
        }
        fields
    }

    fn field<'a>(self, rest: &mut &'a [u8]) -> Option<Field<'a>> {
        let (key, tag_width) = varint::read(rest, MAX_PREFIX_WIDTH)?;
        let number = Some((key >> 3) as u32).filter(|number| (1..=MAX_NUMBER).contains(number))?;
        let declared = self.of_type.and_then(|of_type| of_type.field(number));
        let below = Self { of_type: self.schema.type_in(declared), depth: self.depth + 1, ..self };
        let may_nest = self.depth < MAX_DEPTH;
        let mut field = Field::new(number, 0);
        // A width is kept only where it is padding, so that an edited value can get shorter.
        let padding = |value, width| if varint::len(value, 0) < width { width } else { 0 };
        field.tag_width = padding(key, tag_width);
        field.value = match key & 7 {
            VARINT => {
                let (value, width) = varint::read(rest, MAX_WIDTH)?;
                field.varint_width = padding(value, width);
                Value::Varint(value)
            }
            FIXED32 => Value::Fixed32(u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?)),
            FIXED64 => Value::Fixed64(u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?)),
            DELIMITED => {
                let (stated, width) = varint::read(rest, MAX_PREFIX_WIDTH)?;
                let bytes = rest.split_off(..stated.min(rest.len() as u64) as usize)?;
                field.varint_width = padding(stated, width);
                field.length = Claim::new(stated, bytes.len() as u64);
                match declared.map(|declared| &declared.kind) {
                    Some(Kind::Message(_)) if may_nest => below.message(bytes).into(),
                    None if may_nest && self.schema.types.is_empty() => below.guess(bytes),
                    _ => bytes.into(),
                }
            }
            START_GROUP if may_nest => Value::Group(below.group(number, rest)?),
            _ => return None,
        };
        Some(field)
    }

    fn group<'a>(self, number: u32, rest: &mut &'a [u8]) -> Option<Message<'a>> {
        let (start, end) = (*rest, tag(number, END_GROUP));
        let fields = self.fields(rest);
        let source = &start[..start.len() - rest.len()];
        (varint::read(rest, MAX_PREFIX_WIDTH)? == (end, varint::len(end, 0)))
            .then(|| Message::parsed(source, fields, &[]))
    }

    /// A message, if the bytes are a whole one and do not read as text.
    fn guess<'a>(self, bytes: &'a [u8]) -> Value<'a> {
        if bytes.iter().take(64).all(|byte| (b' '..=b'~').contains(byte)) {
            return bytes.into();
        }
        let message = self.message(bytes);
        let is_whole = message.unread().is_empty()
            && message.fields().last().is_some_and(|field| field.length == Claim::TRUE);
        if is_whole { message.into() } else { bytes.into() }
    }
}
