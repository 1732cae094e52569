//! A message as it lies on the wire. A clone shares its fields until one of the two is edited.

use std::borrow::Cow;
use std::rc::Rc;

use crate::shared::claim::Claim;

pub const MAX_NUMBER: u32 = (1 << 29) - 1;

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Varint(u64),
    Fixed32(u32),
    Fixed64(u64),
    Bytes(Cow<'a, [u8]>),
    Message(Message<'a>),
    Group(Message<'a>),
}

#[derive(Clone, Debug)]
pub struct Field<'a> {
    pub number: u32,
    pub value: Value<'a>,
    /// The bytes that the tag is padded to.
    pub tag_width: u8,
    /// The bytes that the varint after the tag is padded to, be it the value or its length.
    pub varint_width: u8,
    pub length: Claim,
}

#[derive(Clone, Debug, Default)]
struct Body<'a> {
    fields: Vec<Field<'a>>,
    unread: Cow<'a, [u8]>,
    /// The bytes that it came from and its height, until it is edited.
    source: Option<(&'a [u8], usize)>,
}

#[derive(Clone, Debug, Default)]
pub struct Message<'a>(Rc<Body<'a>>);

impl<'a> Value<'a> {
    pub fn integer(&self) -> Option<u64> {
        match *self {
            Self::Varint(value) | Self::Fixed64(value) => Some(value),
            Self::Fixed32(value) => Some(value.into()),
            _ => None,
        }
    }

    /// Changes a number and keeps its wire type.
    pub fn set_integer(&mut self, new: u64) {
        match self {
            Self::Varint(value) | Self::Fixed64(value) => *value = new,
            Self::Fixed32(value) => *value = new as u32,
            _ => {}
        }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    pub fn message(&self) -> Option<&Message<'a>> {
        if let Self::Message(inner) | Self::Group(inner) = self { Some(inner) } else { None }
    }

    pub fn message_mut(&mut self) -> Option<&mut Message<'a>> {
        if let Self::Message(inner) | Self::Group(inner) = self { Some(inner) } else { None }
    }
}

macro_rules! value_from {
    ($life:lifetime; $($from:ty, $convert:expr;)*) => {$(
        impl<$life> From<$from> for Value<$life> {
            fn from(value: $from) -> Self {
                let convert: fn($from) -> Self = $convert;
                convert(value)
            }
        }
    )*};
}

value_from! {
    'a;
    u64, Value::Varint;
    bool, |flag| Value::Varint(flag.into());
    f32, |number| Value::Fixed32(number.to_bits());
    &'a [u8], |bytes| Value::Bytes(bytes.into());
    &'a str, |text| Value::Bytes(text.as_bytes().into());
    Vec<u8>, |bytes| Value::Bytes(bytes.into());
    Message<'a>, Value::Message;
}

impl<'a> Field<'a> {
    pub fn new(number: u32, value: impl Into<Value<'a>>) -> Self {
        Self { number, value: value.into(), tag_width: 0, varint_width: 0, length: Claim::TRUE }
    }
}

fn height_of(fields: &[Field<'_>]) -> usize {
    let inner = fields.iter().filter_map(|field| field.value.message());
    inner.map(|message| message.height() + 1).max().unwrap_or(0)
}

impl<'a> Message<'a> {
    pub fn parsed(source: &'a [u8], fields: Vec<Field<'a>>, unread: &'a [u8]) -> Self {
        let source = Some((source, height_of(&fields)));
        Self(Rc::new(Body { fields, unread: unread.into(), source }))
    }

    /// A message of one field.
    pub fn of(number: u32, value: impl Into<Value<'a>>) -> Self {
        Self::default().with(number, value)
    }

    pub fn fields(&self) -> &[Field<'a>] {
        &self.0.fields
    }

    /// What follows the last field that could be read.
    pub fn unread(&self) -> &[u8] {
        &self.0.unread
    }

    /// The encoding of a message that has not been edited.
    pub fn source(&self) -> Option<&'a [u8]> {
        self.0.source.map(|(bytes, _)| bytes)
    }

    /// How many levels of messages lie below this one.
    pub fn height(&self) -> usize {
        self.0.source.map_or_else(|| height_of(self.fields()), |(_, height)| height)
    }

    fn body_mut(&mut self) -> &mut Body<'a> {
        let body = Rc::make_mut(&mut self.0);
        body.source = None;
        body
    }

    pub fn fields_mut(&mut self) -> &mut Vec<Field<'a>> {
        &mut self.body_mut().fields
    }

    pub fn set_unread(&mut self, bytes: Vec<u8>) {
        self.body_mut().unread = bytes.into();
    }

    pub fn all(&self, number: u32) -> impl DoubleEndedIterator<Item = &Value<'a>> {
        self.fields().iter().filter(move |field| field.number == number).map(|field| &field.value)
    }

    pub fn has(&self, number: u32) -> bool {
        self.all(number).next().is_some()
    }

    /// Where the fields with this number are.
    pub fn positions(&self, number: u32) -> Vec<usize> {
        (0..self.fields().len()).filter(|&at| self.fields()[at].number == number).collect()
    }

    pub fn integer(&self, number: u32) -> Option<u64> {
        self.all(number).next_back()?.integer()
    }

    pub fn texts(&self, number: u32) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.all(number).filter_map(Value::bytes)
    }

    /// Empty if the field is absent.
    pub fn text(&self, number: u32) -> &[u8] {
        self.texts(number).next_back().unwrap_or_default()
    }

    pub fn children(&self, number: u32) -> impl DoubleEndedIterator<Item = &Self> {
        self.all(number).filter_map(Value::message)
    }

    pub fn child(&self, number: u32) -> Option<&Self> {
        self.children(number).next_back()
    }

    pub fn children_mut(&mut self, number: u32) -> impl DoubleEndedIterator<Item = &mut Self> {
        let fields = self.fields_mut().iter_mut().filter(move |field| field.number == number);
        fields.filter_map(|field| field.value.message_mut())
    }

    /// An absent child is added.
    pub fn child_mut(&mut self, number: u32) -> &mut Self {
        if self.child(number).is_none() {
            self.push(number, Self::default());
        }
        self.children_mut(number).next_back().expect("it is there now")
    }

    /// The message that a path of positions leads to.
    pub fn at(&self, path: &[usize]) -> Option<&Self> {
        path.iter().try_fold(self, |message, &at| message.fields().get(at)?.value.message())
    }

    pub fn at_mut(&mut self, path: &[usize]) -> Option<&mut Self> {
        path.iter()
            .try_fold(self, |message, &at| message.fields_mut().get_mut(at)?.value.message_mut())
    }

    pub fn field_mut(&mut self, path: &[usize]) -> Option<&mut Field<'a>> {
        let (&at, parent) = path.split_last()?;
        self.at_mut(parent)?.fields_mut().get_mut(at)
    }

    pub fn push(&mut self, number: u32, value: impl Into<Value<'a>>) {
        self.fields_mut().push(Field::new(number, value));
    }

    pub fn with(mut self, number: u32, value: impl Into<Value<'a>>) -> Self {
        self.push(number, value);
        self
    }

    pub fn with_all(
        mut self,
        number: u32,
        values: impl IntoIterator<Item: Into<Value<'a>>>,
    ) -> Self {
        values.into_iter().for_each(|value| self.push(number, value));
        self
    }

    /// Replaces the last field with this number, which is the one that counts, or adds it.
    pub fn set(&mut self, number: u32, value: impl Into<Value<'a>>) {
        match self.fields_mut().iter_mut().rfind(|field| field.number == number) {
            Some(field) => *field = Field::new(number, value),
            None => self.push(number, value),
        }
    }

    pub fn remove(&mut self, number: u32) {
        self.fields_mut().retain(|field| field.number != number);
    }

    /// Removes the children with this number that are `unwanted`.
    pub fn remove_children(&mut self, number: u32, mut unwanted: impl FnMut(&Self) -> bool) {
        self.fields_mut().retain(|field| {
            field.number != number || !field.value.message().is_some_and(&mut unwanted)
        });
    }
}
