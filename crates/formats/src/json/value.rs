//! Making and reading values, whatever their spelling.

use std::rc::Rc;
use std::str::FromStr;

use super::escape::{decoded, escaped};
use super::node::{List, Node, Text, Value};

impl<'a> Value<'a> {
    pub fn literal(word: &'a str) -> Self {
        Self::Word(word.as_bytes().into())
    }

    /// A finite number, or a boolean.
    pub fn of(number: impl ToString) -> Self {
        Self::Word(number.to_string().into_bytes().into())
    }

    pub fn string(text: impl AsRef<[u8]>) -> Self {
        Self::String(escaped(text.as_ref()).into())
    }

    pub fn array(values: impl IntoIterator<Item = Self>) -> Self {
        Self::list(false, values.into_iter().map(Node::from).collect())
    }

    pub fn object<N: AsRef<[u8]>>(members: impl IntoIterator<Item = (N, Self)>) -> Self {
        Self::list(true, members.into_iter().map(|(name, it)| Node::member(name, it)).collect())
    }

    pub fn list(is_object: bool, items: Vec<Node<'a>>) -> Self {
        Self::List(List { is_object, items: items.into(), blank: &[], is_closed: true })
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::List(list) if list.is_object)
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::List(list) if !list.is_object)
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Self::String(_))
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self.word(), Some(b"true" | b"false"))
    }

    pub fn is_number(&self) -> bool {
        matches!(self.word(), Some([b'-' | b'0'..=b'9', ..]))
    }

    pub fn word(&self) -> Option<&[u8]> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub fn number<N: FromStr>(&self) -> Option<N> {
        str::from_utf8(self.word().filter(|_| self.is_number())?).ok()?.parse().ok()
    }

    /// What a string says.
    pub fn text(&self) -> Option<Text<'_>> {
        if let Self::String(text) = self { Some(decoded(text)) } else { None }
    }

    pub fn items(&self) -> &[Node<'a>] {
        if let Self::List(list) = self { &list.items } else { &[] }
    }

    pub fn items_mut(&mut self) -> Option<&mut Vec<Node<'a>>> {
        if let Self::List(list) = self { Some(Rc::make_mut(&mut list.items)) } else { None }
    }

    /// The last member of this name, which is the one that most parsers keep.
    pub fn position(&self, name: impl AsRef<[u8]>) -> Option<usize> {
        self.items().iter().rposition(|item| item.is_named(&name))
    }

    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<&Self> {
        Some(&self.items()[self.position(name)?].value)
    }

    /// The member of this object, which starts as `default` if there is none.
    pub fn entry(&mut self, name: impl AsRef<[u8]>, default: Self) -> Option<&mut Self> {
        let (found, is_object) = (self.position(&name), self.is_object());
        let items = self.items_mut().filter(|_| is_object)?;
        let index = found.unwrap_or_else(|| {
            items.push(Node::member(name, default));
            items.len() - 1
        });
        Some(&mut items[index].value)
    }

    pub fn set(&mut self, name: impl AsRef<[u8]>, value: Self) -> Option<()> {
        *self.entry(name, Self::literal("null"))? = value;
        Some(())
    }

    pub fn remove(&mut self, name: impl AsRef<[u8]>) -> Option<Self> {
        let index = self.position(name)?;
        Some(self.items_mut()?.remove(index).value)
    }
}
