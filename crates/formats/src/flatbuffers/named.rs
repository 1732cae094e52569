//! A table's fields by the names that its schema gives them. What is absent reads as zero or empty.

use std::borrow::Cow;

use super::data::{Data, Element, Form, Scalar};
use super::node::Node;
use super::schema::Type;

impl<'a> Node<'a> {
    fn declared(&self, name: &str) -> Option<(usize, Type)> {
        let slots = self.kind()?.slots();
        let slot = slots.iter().position(|slot| slot.name == name)?;
        Some((slot, slots[slot].holds))
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.field(self.declared(name)?.0)
    }

    pub fn ints(&self, name: &str) -> impl Iterator<Item = i64> {
        self.get(name).and_then(Self::data).into_iter().flat_map(Data::cells).map(|it| it as i64)
    }

    pub fn int(&self, name: &str) -> i64 {
        self.ints(name).next().unwrap_or(0)
    }

    pub fn bytes(&self, name: &str) -> &[u8] {
        self.get(name).and_then(Self::data).map_or(&[], |data| &data.bytes)
    }

    pub fn items(&self, name: &str) -> &[Self] {
        self.get(name).map_or(&[], Self::children)
    }

    pub fn unset(&mut self, name: &str) -> Option<Self> {
        let index = self.position_of(self.declared(name)?.0).ok()?;
        Some(self.children_mut()?.remove(index))
    }

    fn set_data(&mut self, name: &str, make: impl FnOnce(Form, Element) -> Data<'a>) -> Option<()> {
        let (slot, holds) = self.declared(name)?;
        let data = match holds {
            Type::Inline(element) => make(Form::Inline, element),
            Type::Vector(element) => make(Form::Vector, element),
            Type::Text => make(Form::Text, Element::BYTE),
            _ => return None,
        };
        self.put(slot, data.into()).map(drop)
    }

    fn set_cells<N>(
        &mut self,
        name: &str,
        numbers: impl IntoIterator<Item = N>,
        bits: fn(Scalar, N) -> u64,
    ) -> Option<()> {
        self.set_data(name, |form, element| {
            Data::from_cells(form, element, numbers.into_iter().map(|it| bits(element.scalar, it)))
        })
    }

    pub fn set_ints(&mut self, name: &str, numbers: impl IntoIterator<Item = i64>) -> Option<()> {
        self.set_cells(name, numbers, Scalar::bits_of)
    }

    pub fn set_int(&mut self, name: &str, number: i64) -> Option<()> {
        self.set_ints(name, [number])
    }

    pub fn set_floats(&mut self, name: &str, numbers: impl IntoIterator<Item = f64>) -> Option<()> {
        self.set_cells(name, numbers, Scalar::bits_of_float)
    }

    pub fn set_bytes(&mut self, name: &str, bytes: impl Into<Cow<'a, [u8]>>) -> Option<()> {
        self.set_data(name, |form, element| Data { form, element, bytes: bytes.into() })
    }

    /// A field that is a table or a list of tables. It is made if it is absent.
    pub fn entry(&mut self, name: &str) -> Option<&mut Self> {
        let (slot, holds) = self.declared(name)?;
        let empty = match (self.position_of(slot), holds) {
            (Ok(index), _) => return self.children_mut()?.get_mut(index),
            (_, Type::Table(index)) => Self::table(Some(self.kind()?.other(index)), Vec::new()),
            (_, Type::Tables(_)) => Self::list(Vec::new()),
            _ => return None,
        };
        self.put(slot, empty)
    }

    pub fn items_mut(&mut self, name: &str) -> Option<&mut Vec<Self>> {
        self.entry(name)?.children_mut()
    }

    pub fn item_mut(&mut self, name: &str, index: usize) -> Option<&mut Self> {
        self.items_mut(name)?.get_mut(index)
    }

    /// Appends an empty table to a list.
    pub fn push_table(&mut self, name: &str) -> Option<&mut Self> {
        let (_, Type::Tables(index)) = self.declared(name)? else { return None };
        let table = Self::table(Some(self.kind()?.other(index)), Vec::new());
        let items = self.items_mut(name)?;
        items.push(table);
        items.last_mut()
    }

    /// Makes a union hold an empty table of the member with this name.
    pub fn set_member(&mut self, name: &str, member: &str) -> Option<&mut Self> {
        let (slot, Type::Union(union)) = self.declared(name)? else { return None };
        let kind = self.kind()?;
        let member = kind.schema.members(union).iter().find(|it| it.name == member)?;
        let Type::Table(index) = member.holds else { return None };
        self.put_member(slot, member.value, Self::table(Some(kind.other(index)), Vec::new()))
    }

    /// Sets a union's value together with the tag in the slot before it.
    pub fn put_member(&mut self, slot: usize, tag: i64, value: Self) -> Option<&mut Self> {
        let Type::Tag(element) = self.kind()?.slots().get(slot.checked_sub(1)?)?.holds else {
            return None;
        };
        self.put(slot - 1, Data::from_cells(Form::Inline, element, [tag as u64]).into())?;
        self.put(slot, value)
    }
}
