//! What the field numbers mean.

use super::write::{DELIMITED, FIXED32, FIXED64, START_GROUP, VARINT};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Integer,
    Bool,
    /// Never empty.
    Enum(Vec<u64>),
    Fixed32,
    Fixed64,
    Float,
    Double,
    /// A string that may hold any bytes, as in proto2.
    Text,
    Utf8,
    Data,
    /// With an index into [`Schema::types`].
    Message(usize),
    Group(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Optional,
    Required,
    Repeated,
    /// Repeated, and changed only by a strategy that knows what it means.
    Sealed,
}

#[derive(Clone, Debug)]
pub struct Declared {
    pub number: u32,
    /// Printable.
    pub name: String,
    pub kind: Kind,
    pub label: Label,
}

#[derive(Clone, Debug)]
pub struct MessageType {
    pub name: String,
    /// Sorted by number.
    pub fields: Vec<Declared>,
}

/// Without any types, nested messages are guessed.
#[derive(Debug)]
pub struct Schema {
    pub types: Vec<MessageType>,
    pub root: usize,
}

impl Kind {
    pub fn wire_type(&self) -> u64 {
        match self {
            Self::Integer | Self::Bool | Self::Enum(_) => VARINT,
            Self::Fixed32 | Self::Float => FIXED32,
            Self::Fixed64 | Self::Double => FIXED64,
            Self::Text | Self::Utf8 | Self::Data | Self::Message(_) => DELIMITED,
            Self::Group(_) => START_GROUP,
        }
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

impl Declared {
    pub fn is_repeated(&self) -> bool {
        matches!(self.label, Label::Repeated | Label::Sealed)
    }

    pub fn may_be_packed(&self) -> bool {
        self.is_repeated() && matches!(self.kind.wire_type(), VARINT | FIXED32 | FIXED64)
    }
}

impl MessageType {
    pub fn field(&self, number: u32) -> Option<&Declared> {
        let at = self.fields.binary_search_by_key(&number, |field| field.number).ok()?;
        Some(&self.fields[at])
    }
}

impl Schema {
    pub const fn none() -> Self {
        Self { types: Vec::new(), root: 0 }
    }

    /// Reads one of our own tables: `Type: 1 name kind, 2 name kind;` for each type, the root first.
    /// A `*` before the kind means repeated, and a `#` sealed. An enum is written `first-last`.
    pub fn from_table(table: &str) -> Self {
        let rows: Vec<_> = table.split(';').filter_map(|row| row.trim().split_once(':')).collect();
        let number = |text: &str| text.parse::<u32>().expect("a table has numbers there");
        let declare = |entry: &str| {
            let words: Vec<_> = entry.split_whitespace().collect();
            let (label, kind) = match words[2].split_at(1) {
                ("*", kind) => (Label::Repeated, kind),
                ("#", kind) => (Label::Sealed, kind),
                _ => (Label::Optional, words[2]),
            };
            let kind = match (kind, kind.split_once('-')) {
                ("int", _) => Kind::Integer,
                ("bool", _) => Kind::Bool,
                ("float", _) => Kind::Float,
                ("double", _) => Kind::Double,
                ("text", _) => Kind::Text,
                ("data", _) => Kind::Data,
                (_, Some((first, last))) => {
                    Kind::Enum((number(first)..=number(last)).map(u64::from).collect())
                }
                _ => Kind::Message(rows.iter().position(|row| row.0 == kind).expect(kind)),
            };
            Declared { number: number(words[0]), name: words[1].into(), kind, label }
        };
        let types = rows.iter().map(|&(name, entries)| {
            let mut fields: Vec<_> = entries.split(',').map(declare).collect();
            fields.sort_by_key(|field| field.number);
            MessageType { name: name.into(), fields }
        });
        Self { types: types.collect(), root: 0 }
    }

    pub fn root_type(&self) -> Option<&MessageType> {
        self.types.get(self.root)
    }

    /// The type of the message that a field holds.
    pub fn type_in(&self, declared: Option<&Declared>) -> Option<&MessageType> {
        match declared?.kind {
            Kind::Message(index) | Kind::Group(index) => self.types.get(index),
            _ => None,
        }
    }
}
