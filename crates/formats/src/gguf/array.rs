//! Arrays, which stay encoded: a vocabulary of 200,000 tokens is one borrowed slice.

use std::borrow::Cow;
use std::ops::Range;

use super::parse::{read_value, skip_values};
use super::value::{Kind, Value};
use super::write::write_value;
use crate::shared::splice::replaced;
use crate::shared::wire::{ByteOrder, Reader};

#[derive(Clone, Debug, PartialEq)]
pub struct Array<'a> {
    pub order: ByteOrder,
    pub element: Kind,
    pub len: usize,
    /// Exactly `len` encoded elements.
    pub body: Cow<'a, [u8]>,
}

impl Array<'_> {
    /// Encodes `values`, which are all of kind `element`.
    pub fn new<'v>(
        order: ByteOrder,
        element: Kind,
        values: impl IntoIterator<Item = Value<'v>>,
    ) -> Self {
        let (mut body, mut len) = (Vec::with_capacity(64), 0);
        for value in values {
            debug_assert_eq!(value.kind(), element);
            write_value(&mut body, order, &value);
            len += 1;
        }
        Self { order, element, len, body: body.into() }
    }

    /// The elements from `index` on.
    fn reader_at(&self, index: usize) -> Reader<'_> {
        let mut reader = Reader { rest: &self.body, order: self.order };
        if index >= self.len || skip_values(&mut reader, self.element, index as u64, 0).is_err() {
            reader.rest = &[];
        }
        reader
    }

    pub fn iter(&self) -> impl Iterator<Item = Value<'_>> {
        let mut reader = self.reader_at(0);
        (0..self.len).map_while(move |_| read_value(&mut reader, self.element, 0).ok())
    }

    pub fn get(&self, index: usize) -> Option<Value<'_>> {
        read_value(&mut self.reader_at(index), self.element, 0).ok()
    }

    fn byte_range(&self, range: &Range<usize>) -> Range<usize> {
        let offset = |index| self.body.len() - self.reader_at(index).rest.len();
        offset(range.start)..offset(range.end)
    }

    fn replace(&mut self, range: Range<usize>, encoded: &[u8], count: usize) {
        self.body = replaced(&self.body, self.byte_range(&range), encoded).into();
        self.len = self.len - range.len() + count;
    }

    /// Replaces a run of elements with `values`, which are of the element kind.
    pub fn splice<'v>(&mut self, range: Range<usize>, values: impl IntoIterator<Item = Value<'v>>) {
        let new = Array::new(self.order, self.element, values);
        self.replace(range, &new.body, new.len);
    }

    pub fn set(&mut self, index: usize, value: Value<'_>) {
        self.splice(index..index + 1, [value]);
    }

    pub fn remove(&mut self, range: Range<usize>) {
        self.replace(range, &[], 0);
    }

    /// Appends `times` copies of a run of elements.
    pub fn repeat(&mut self, range: Range<usize>, times: usize) {
        let copies = self.body[self.byte_range(&range)].repeat(times);
        self.replace(self.len..self.len, &copies, range.len() * times);
    }

    /// Cuts the array, or repeats its last element. Declines to grow past `max_bytes`, or from
    /// nothing.
    pub fn resize(&mut self, len: usize, max_bytes: usize) -> Option<()> {
        if len <= self.len {
            self.remove(len..self.len);
            return Some(());
        }
        let last = self.len.checked_sub(1)?..self.len;
        let growth = self.byte_range(&last).len().checked_mul(len - self.len)?;
        (growth <= max_bytes).then(|| self.repeat(last, len - self.len))
    }
}
