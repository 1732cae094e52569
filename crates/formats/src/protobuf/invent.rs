//! Random values and messages that a schema allows.

use super::message::{Message, Value};
use super::schema::{Declared, Kind, Label, MessageType, Schema};
use crate::Rng;
use crate::shared::floats::plausible;
use crate::shared::integers::small;
use crate::shared::text::random_word;
use crate::shared::{one_in, pick};

/// Required fields may go this deep, and make this many values. A schema may require a cycle.
const MAX_LEVELS: usize = 16;
const MAX_VALUES: usize = 2048;

pub struct Inventor<'s> {
    schema: &'s Schema,
    rng: &'s mut Rng,
    /// Optional fields are added until this many values have been made.
    wanted: usize,
    made: usize,
}

impl<'s> Inventor<'s> {
    pub fn new(schema: &'s Schema, rng: &'s mut Rng, wanted: usize) -> Self {
        Self { schema, rng, wanted, made: 0 }
    }

    pub fn message<'a>(&mut self, of_type: &MessageType, level: usize) -> Option<Message<'a>> {
        let mut message = Message::default();
        for declared in &of_type.fields {
            let has_room = self.made < self.wanted && self.rng.usize(..level + 2) < 2;
            let count = match declared.label {
                Label::Required => 1,
                Label::Optional if has_room && level < MAX_LEVELS / 2 => 1,
                Label::Repeated if has_room && level < MAX_LEVELS / 2 => self.rng.usize(1..=2),
                _ => 0,
            };
            for _ in 0..count {
                message.push(declared.number, self.value(declared, level)?);
            }
        }
        Some(message)
    }

    pub fn value<'a>(&mut self, declared: &Declared, level: usize) -> Option<Value<'a>> {
        self.made += 1;
        if level > MAX_LEVELS || self.made > MAX_VALUES {
            return None;
        }
        let (schema, rng) = (self.schema, &mut *self.rng);
        Some(match &declared.kind {
            Kind::Integer if one_in(rng, 8) => small(rng).wrapping_neg().into(),
            Kind::Integer => small(rng).into(),
            Kind::Bool => rng.bool().into(),
            Kind::Enum(values) => pick(rng, values).into(),
            Kind::Fixed32 => Value::Fixed32(small(rng) as u32),
            Kind::Fixed64 => Value::Fixed64(small(rng)),
            Kind::Float => (plausible(rng) as f32).into(),
            Kind::Double => Value::Fixed64(plausible(rng).to_bits()),
            Kind::Text | Kind::Utf8 | Kind::Data => random_word(rng).into(),
            Kind::Message(index) => self.message(&schema.types[*index], level + 1)?.into(),
            Kind::Group(index) => Value::Group(self.message(&schema.types[*index], level + 1)?),
        })
    }
}

/// A value of any wire type but a group's.
pub fn any_value<'a>(rng: &mut Rng) -> Value<'a> {
    match rng.u8(..6) {
        0 => Value::Fixed32((plausible(rng) as f32).to_bits()),
        1 => Value::Fixed64(small(rng)),
        2 => random_word(rng).into(),
        3 => Message::of(rng.u32(1..8), any_value(rng)).into(),
        _ => small(rng).into(),
    }
}
