//! Making up values that fit a schema.

use super::data::{Data, Element, Form, Scalar};
use super::node::{MAX_DEPTH, Node};
use super::schema::{Kind, Schema, Type};
use crate::Rng;
use crate::shared::floats::plausible;
use crate::shared::integers::small;
use crate::shared::text::random_word;

/// Required fields may ask for any number of tables, or for no end of them.
const MAX_TABLES: usize = 4096;
/// After this many tables, only required fields are filled.
const OPTIONAL_TABLES: usize = 128;

/// The bits of an ordinary value.
pub fn number(rng: &mut Rng, schema: Option<&Schema>, element: Element) -> u64 {
    let members = schema.zip(element.names).map_or(&[][..], |(it, names)| it.members(names));
    match (rng.choice(members), element.scalar) {
        (Some(member), _) => member.value as u64,
        (_, Scalar::Bool) => rng.u64(..2),
        (_, Scalar::Float(_)) => element.scalar.bits_of_float(plausible(rng)),
        _ => small(rng),
    }
}

pub struct Generator<'r> {
    rng: &'r mut Rng,
    schema: &'static Schema,
    /// Of a hundred optional fields, how many are filled.
    percent: u32,
    /// How many levels of tables get optional fields.
    levels: usize,
    tables: usize,
}

impl<'r> Generator<'r> {
    pub fn new(rng: &'r mut Rng, schema: &'static Schema, percent: u32, levels: usize) -> Self {
        Self { rng, schema, percent, levels, tables: 0 }
    }

    fn numbers(&mut self, form: Form, element: Element, count: usize) -> Node<'static> {
        let cells = count * element.size / usize::from(element.scalar.width());
        let cells = (0..cells).map(|_| number(self.rng, Some(self.schema), element));
        Data::from_cells(form, element, cells).into()
    }

    fn list(&mut self, holds: Type, count: usize, depth: usize) -> Option<Node<'static>> {
        (0..count).map(|_| self.value(holds, depth)).collect::<Option<_>>().map(Node::list)
    }

    /// `None` if the type's required fields have no end.
    pub fn value(&mut self, holds: Type, depth: usize) -> Option<Node<'static>> {
        let count = if self.percent == 100 { 4 } else { self.rng.usize(1..=4) };
        match holds {
            Type::Inline(element) => Some(self.numbers(Form::Inline, element, 1)),
            Type::Vector(element) => Some(self.numbers(Form::Vector, element, count)),
            Type::Text => Some(Data::text(random_word(self.rng)).into()),
            Type::Texts => self.list(Type::Text, count, depth),
            Type::Tables(index) => {
                let count = if depth < self.levels { count } else { 0 };
                self.list(Type::Table(index), count, depth)
            }
            Type::Table(index) => self.table(Kind { schema: self.schema, index }, depth),
            Type::Tag(_) | Type::Union(_) | Type::Unused => None,
        }
    }

    /// Gives one field of a table a new value.
    pub fn fill(&mut self, table: &mut Node<'_>, slot: usize, depth: usize) -> Option<()> {
        match table.kind()?.slots()[slot].holds {
            Type::Union(union) => {
                let member = self.rng.choice(self.schema.members(union))?;
                table.put_member(slot, member.value, self.value(member.holds, depth)?).map(drop)
            }
            holds => table.put(slot, self.value(holds, depth)?).map(drop),
        }
    }

    fn table(&mut self, kind: Kind, depth: usize) -> Option<Node<'static>> {
        self.tables += 1;
        if depth >= MAX_DEPTH || self.tables > MAX_TABLES {
            return None;
        }
        let mut table = Node::table(Some(kind), Vec::new());
        for (number, slot) in kind.slots().iter().enumerate() {
            let has_room = depth < self.levels && self.tables < OPTIONAL_TABLES;
            if slot.required {
                self.fill(&mut table, number, depth + 1)?;
            } else if has_room && self.rng.u32(..100) < self.percent {
                self.fill(&mut table, number, depth + 1);
            }
        }
        Some(table)
    }
}
