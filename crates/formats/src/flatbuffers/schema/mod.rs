//! What a schema says about a buffer's layout.

mod binary;
pub mod compact;
mod resolve;
mod text;

use super::data::Element;
use crate::SchemaError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Inline(Element),
    Vector(Element),
    Text,
    Texts,
    Table(usize),
    Tables(usize),
    /// Says which member the union in the next slot holds.
    Tag(Element),
    Union(u16),
    /// A deprecated field, or a slot that no field has.
    Unused,
}

impl Type {
    pub fn inline(self) -> Option<Element> {
        if let Self::Inline(element) | Self::Tag(element) = self { Some(element) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub name: String,
    pub holds: Type,
    pub required: bool,
}

/// A value of an enumeration, or a member of a union.
#[derive(Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub value: i64,
    pub holds: Type,
}

#[derive(Debug, PartialEq)]
pub struct Schema {
    /// This list and the next have an entry for each declaration, empty where it is of another sort.
    tables: Vec<Vec<Slot>>,
    enumerations: Vec<Vec<Member>>,
    pub root: usize,
    pub identifier: Option<[u8; 4]>,
}

impl Schema {
    /// Reads `.fbs` text or a `.bfbs` file. `root` takes the place of its `root_type`.
    pub fn read(bytes: &[u8], root: Option<&str>) -> Result<Self, SchemaError> {
        let is_binary = bytes.get(4..8) == Some(b"BFBS");
        let declared = if is_binary { binary::read(bytes) } else { text::read(bytes) };
        declared.and_then(|declared| resolve::resolve(&declared, root)).map_err(SchemaError)
    }

    pub fn members(&self, enumeration: u16) -> &[Member] {
        &self.enumerations[usize::from(enumeration)]
    }

    pub fn member(&self, enumeration: u16, value: i64) -> Option<&Member> {
        let members = self.members(enumeration);
        members.binary_search_by_key(&value, |member| member.value).ok().map(|at| &members[at])
    }

    pub fn root_kind(&'static self) -> Kind {
        Kind { schema: self, index: self.root }
    }
}

/// A type of table.
#[derive(Clone, Copy)]
pub struct Kind {
    pub schema: &'static Schema,
    pub index: usize,
}

impl std::fmt::Debug for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.index.fmt(f)
    }
}

impl Kind {
    pub fn slots(self) -> &'static [Slot] {
        &self.schema.tables[self.index]
    }

    pub fn other(self, index: usize) -> Self {
        Self { index, ..self }
    }
}

/// A schema as it was written, with types by name.
#[derive(Default)]
struct Declarations {
    types: Vec<Declaration>,
    root: Option<String>,
    identifier: Option<[u8; 4]>,
}

struct Declaration {
    /// With its namespace.
    name: String,
    sort: Sort,
    entries: Vec<Entry>,
    align: Option<i64>,
}

#[derive(Clone, PartialEq)]
enum Sort {
    Table,
    Struct,
    /// With the name of its scalar type.
    Enum(String),
    Union,
}

/// A field, a value of an enumeration or a member of a union.
#[derive(Default)]
struct Entry {
    name: String,
    of: String,
    is_vector: bool,
    /// The length of an array in a struct.
    count: Option<i64>,
    /// A field's slot or a member's value, if it is not the next one.
    number: Option<i64>,
    align: Option<i64>,
    required: bool,
    deprecated: bool,
}
