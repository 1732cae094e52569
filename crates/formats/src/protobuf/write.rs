//! From a message to its bytes.

use super::message::{Field, Message, Value};
use super::varint;
use crate::shared::wire::{ByteOrder, Sink};

pub const VARINT: u64 = 0;
pub const FIXED64: u64 = 1;
pub const DELIMITED: u64 = 2;
pub const START_GROUP: u64 = 3;
pub const END_GROUP: u64 = 4;
pub const FIXED32: u64 = 5;

pub fn tag(number: u32, wire_type: u64) -> u64 {
    u64::from(number) << 3 | wire_type
}

impl Value<'_> {
    pub fn wire_type(&self) -> u64 {
        match self {
            Self::Varint(_) => VARINT,
            Self::Fixed64(_) => FIXED64,
            Self::Bytes(_) | Self::Message(_) => DELIMITED,
            Self::Group(_) => START_GROUP,
            Self::Fixed32(_) => FIXED32,
        }
    }

    /// The length of a value that is preceded by its length.
    pub fn delimited_len(&self) -> Option<u64> {
        match self {
            Self::Bytes(bytes) => Some(bytes.len() as u64),
            Self::Message(message) => Some(message.encoded_len()),
            _ => None,
        }
    }
}

impl Field<'_> {
    pub fn encoded_len(&self) -> u64 {
        let varint_len = |value, width| u64::from(varint::len(value, width));
        let delimited = |len| varint_len(self.length.stated(len), self.varint_width) + len;
        let value_len = match &self.value {
            Value::Varint(value) => varint_len(*value, self.varint_width),
            Value::Fixed32(_) => 4,
            Value::Fixed64(_) => 8,
            Value::Bytes(bytes) => delimited(bytes.len() as u64),
            Value::Message(message) => delimited(message.encoded_len()),
            Value::Group(group) => group.encoded_len() + varint_len(tag(self.number, END_GROUP), 0),
        };
        varint_len(tag(self.number, VARINT), self.tag_width) + value_len
    }

    fn write(&self, sink: &mut impl Sink) {
        varint::write(sink, tag(self.number, self.value.wire_type()), self.tag_width);
        if let Some(len) = self.value.delimited_len() {
            varint::write(sink, self.length.stated(len), self.varint_width);
        }
        match &self.value {
            Value::Varint(value) => varint::write(sink, *value, self.varint_width),
            Value::Fixed32(value) => sink.uint(ByteOrder::Little, (*value).into(), 4),
            Value::Fixed64(value) => sink.uint(ByteOrder::Little, *value, 8),
            Value::Bytes(bytes) => sink.put(bytes),
            Value::Message(message) => message.write(sink),
            Value::Group(group) => {
                group.write(sink);
                varint::write(sink, tag(self.number, END_GROUP), 0);
            }
        }
    }
}

impl Message<'_> {
    pub fn encoded_len(&self) -> u64 {
        match self.source() {
            Some(bytes) => bytes.len() as u64,
            None => {
                let fields = self.fields().iter().map(Field::encoded_len);
                fields.sum::<u64>() + self.unread().len() as u64
            }
        }
    }

    pub fn write(&self, sink: &mut impl Sink) {
        if let Some(bytes) = self.source() {
            return sink.put(bytes);
        }
        for field in self.fields() {
            field.write(sink);
        }
        sink.put(self.unread());
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }
}
