//! Reading a buffer by its schema.

use super::data::{Data, Element, Form};
use super::node::{Fault, Node};
use super::schema::{Kind, Schema, Slot, Type};
use super::source::{Flaw, Source, TableAt};

pub fn read<'a>(source: &mut Source<'a>, schema: &'static Schema, at: usize) -> Node<'a> {
    Typed { source, schema, depth: 0 }.value("the root", Type::Table(schema.root), at)
}

struct Typed<'s, 'a> {
    source: &'s mut Source<'a>,
    schema: &'static Schema,
    depth: usize,
}

impl<'a> Typed<'_, 'a> {
    /// The object that the offset at `at` points to.
    fn value(&mut self, name: &str, holds: Type, at: usize) -> Node<'a> {
        let read = self.source.follow(at).and_then(|start| match holds {
            Type::Vector(element) => self.vector(start, Form::Vector, element),
            Type::Text => self.text(name, start),
            Type::Texts => self.list(name, Type::Text, start),
            Type::Tables(index) => self.list(name, Type::Table(index), start),
            Type::Table(index) => self.table(Kind { schema: self.schema, index }, start),
            // A member that the schema does not know: the verifier does not look at it either.
            _ => Ok(Node::table(None, Vec::new())),
        });
        self.source.settle(read, name, at).placed(0, at)
    }

    fn vector(&mut self, start: usize, form: Form, element: Element) -> Result<Node<'a>, Flaw> {
        let range = self.source.vector(start, element.size)?;
        self.source.spend(&range)?;
        Ok(Data { form, element, bytes: self.source.bytes[range].into() }.into())
    }

    fn text(&mut self, name: &str, start: usize) -> Result<Node<'a>, Flaw> {
        let mut text = self.vector(start, Form::Text, Element::BYTE)?;
        if !self.source.is_terminated(&self.source.vector(start, 1)?) {
            self.source.complain(name, start, "it does not end with a zero");
            text.fault = Some(Fault::Unterminated);
        }
        Ok(text)
    }

    fn list(&mut self, name: &str, holds: Type, start: usize) -> Result<Node<'a>, Flaw> {
        let range = self.source.vector(start, 4)?;
        self.source.spend(&range)?;
        Ok(Node::list(range.step_by(4).map(|at| self.value(name, holds, at)).collect()))
    }

    fn table(&mut self, kind: Kind, start: usize) -> Result<Node<'a>, Flaw> {
        let table = self.source.table(start)?;
        self.source.enter(table, self.depth)?;
        self.depth += 1;
        let mut fields = Vec::with_capacity(table.slots().min(kind.slots().len()).min(8));
        for (number, slot) in kind.slots().iter().enumerate() {
            match self.source.place(table, number) {
                _ if slot.holds == Type::Unused => {}
                Some(place) => {
                    let field = self.field(table, number, slot, place);
                    let field = self.source.settle(field, &slot.name, start + place);
                    fields.push(field.placed(number, start + place));
                }
                None if slot.required => {
                    self.source.complain(&slot.name, start, "this required field is missing");
                }
                None => {}
            }
        }
        self.depth -= 1;
        Ok(Node::table(Some(kind), fields))
    }

    fn field(
        &mut self,
        table: TableAt,
        number: usize,
        slot: &Slot,
        place: usize,
    ) -> Result<Node<'a>, Flaw> {
        let (at, inline) = (table.start + place, slot.holds.inline());
        let (size, align) = inline.map_or((4, 4), |element| (element.size, element.align));
        let bytes =
            self.source.bytes.get(at..at + size).filter(|_| at.is_multiple_of(align.into()));
        let misplaced = (Fault::Place(place as u16), "it is outside the file or not aligned");
        let bytes = bytes.ok_or(misplaced)?;
        self.source.spend(&(at..at + size))?;
        if let Some(element) = inline {
            return Ok(Data { form: Form::Inline, element, bytes: bytes.into() }.into());
        }
        let Type::Union(union) = slot.holds else {
            return Ok(self.value(&slot.name, slot.holds, at));
        };
        let tag = self.source.place(table, number - 1);
        let tag = tag.and_then(|place| self.source.uint(table.start + place, 1)).unwrap_or(0);
        let member = self.schema.member(union, tag as i64);
        Ok(self.value(&slot.name, member.map_or(Type::Unused, |member| member.holds), at))
    }
}
