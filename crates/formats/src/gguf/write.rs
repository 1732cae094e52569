//! A tree to bytes.

use super::tree::{Entry, MAGIC, Site, Tree};
use super::value::Value;
use crate::Declined;
use crate::shared::wire::{ByteOrder, Counter, Sink};

/// The distance from `position` to the next multiple of `alignment`, a power of two.
pub fn padding_after(position: u64, alignment: u64) -> u64 {
    position.wrapping_neg() & (alignment - 1)
}

/// The offset that each tensor ought to state. It follows the shapes, not the data that is
/// present, so a tensor that is cut short is one fault and not one for each tensor after it.
pub fn offsets<'t>(tree: &'t Tree<'_>) -> impl Iterator<Item = u64> + 't {
    let alignment = tree.alignment();
    tree.tensors.iter().scan(0u64, move |next, tensor| {
        let end = next.wrapping_add(tensor.size().unwrap_or(tensor.stored));
        Some(std::mem::replace(next, end.wrapping_add(padding_after(end, alignment))))
    })
}

/// Writes a value without its type, as an array holds it.
pub fn write_value(sink: &mut impl Sink, order: ByteOrder, value: &Value<'_>) {
    write_stated_value(sink, order, value, None, None);
}

#[inline]
fn write_stated_value(
    sink: &mut impl Sink,
    order: ByteOrder,
    value: &Value<'_>,
    element: Option<u64>,
    len: Option<u64>,
) {
    match value {
        Value::Number(number) => sink.uint(order, number.bits, number.width()),
        Value::String(text) => write_string(sink, order, text, len),
        Value::Array(array) => {
            sink.uint(order, element.unwrap_or(array.element as u64), 4);
            sink.uint(order, len.unwrap_or(array.len as u64), 8);
            sink.put(&array.body);
        }
    }
}

#[inline]
fn write_string(sink: &mut impl Sink, order: ByteOrder, text: &[u8], len: Option<u64>) {
    sink.uint(order, len.unwrap_or(text.len() as u64), 8);
    sink.put(text);
}

impl Tree<'_> {
    pub fn write(&self, sink: &mut impl Sink) {
        self.write_tables(sink);
        self.write_data(sink, self.tables_len());
    }

    /// The size of the file.
    pub fn file_len(&self) -> u64 {
        let tables_len = self.tables_len();
        let mut counter = Counter(tables_len);
        self.write_data(&mut counter, tables_len);
        counter.0
    }

    pub fn fits(&self, max_len: usize) -> bool {
        self.file_len() <= max_len.min(isize::MAX as usize) as u64
    }

    /// The size of the header, the keys and the tensor table.
    pub fn tables_len(&self) -> u64 {
        let mut counter = Counter::default();
        self.write_tables(&mut counter);
        counter.0
    }

    /// Replaces `out` with the file, if that takes at most `max_len` bytes.
    pub fn write_within(&self, max_len: usize, out: &mut Vec<u8>) -> Result<(), Declined> {
        out.clear();
        // The tables are in memory already. Only the data can be huge, so it alone is measured.
        self.write_tables(out);
        let tables_len = out.len() as u64;
        let mut counter = Counter(tables_len);
        self.write_data(&mut counter, tables_len);
        let len = usize::try_from(counter.0).ok().filter(|&len| len <= max_len);
        let len = len.ok_or(Declined::TooLarge)?;
        out.try_reserve(len - out.len()).map_err(|_| Declined::TooLarge)?;
        self.write_data(out, tables_len);
        Ok(())
    }

    #[inline]
    fn misstated(&self, site: Site) -> Option<u64> {
        self.misstated.filter(|(at, _)| *at == site).map(|(_, stated)| stated)
    }

    fn write_tables(&self, sink: &mut impl Sink) {
        let order = self.order;
        sink.put(MAGIC.as_bytes());
        sink.uint(order, self.version.into(), 4);
        sink.uint(order, self.tensor_count.stated(self.tensors.len() as u64), 8);
        sink.uint(order, self.key_count.stated(self.entries.len() as u64), 8);
        for (index, Entry { key, value }) in self.entries.iter().enumerate() {
            write_string(sink, order, key, self.misstated(Site::KeyLength(index)));
            let kind = self.misstated(Site::ValueType(index)).unwrap_or(value.kind() as u64);
            sink.uint(order, kind, 4);
            let element = self.misstated(Site::ElementType(index));
            write_stated_value(
                sink,
                order,
                value,
                element,
                self.misstated(Site::ValueLength(index)),
            );
        }
        for (index, (tensor, offset)) in self.tensors.iter().zip(offsets(self)).enumerate() {
            write_string(sink, order, &tensor.name, self.misstated(Site::NameLength(index)));
            let rank = self.misstated(Site::Rank(index)).unwrap_or(tensor.shape.len() as u64);
            sink.uint(order, rank, 4);
            tensor.shape.iter().for_each(|&dimension| sink.uint(order, dimension, 8));
            sink.uint(order, tensor.kind.0.into(), 4);
            sink.uint(order, tensor.offset.stated(offset), 8);
        }
    }

    fn write_data(&self, sink: &mut impl Sink, tables_len: u64) {
        let alignment = self.alignment();
        // Padding waits for the data after it, because the file may end within the last one.
        let (mut padding, mut padding_len) = (self.padding, padding_after(tables_len, alignment));
        for tensor in self.tensors.iter().filter(|tensor| tensor.stored > 0) {
            sink.repeat(padding, padding_len);
            sink.repeat(&tensor.data, tensor.stored);
            (padding, padding_len) = (tensor.padding, padding_after(tensor.stored, alignment));
        }
        sink.repeat(padding, padding_len.min(self.last_padding.unwrap_or(u64::MAX)));
        sink.put(&self.tail);
    }
}
