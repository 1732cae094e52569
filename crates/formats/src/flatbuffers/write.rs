//! Laying a tree out anew, front to back: each object before those that it points to.

use std::ops::Range;

use super::data::{Data, Form};
use super::node::{Body, Fault, Node};
use crate::shared::wire::{ByteOrder, Sink};

/// Data this long stays where it is until the file is written.
const BULK: usize = 256;
/// How many of the latest vtables a table may share.
const SHARED_VTABLES: usize = 32;

/// A place in the layout.
#[derive(Clone, Copy)]
struct Mark {
    in_frame: usize,
    in_file: usize,
}

impl Mark {
    fn plus(self, bytes: usize) -> Self {
        Self { in_frame: self.in_frame + bytes, in_file: self.in_file + bytes }
    }
}

#[derive(Default)]
pub struct Layout<'t> {
    /// The file without its bulk data.
    frame: Vec<u8>,
    /// Each with its place in the frame.
    bulk: Vec<(usize, &'t [u8])>,
    bulk_len: usize,
    /// Each in the frame, with its place in the file.
    vtables: Vec<(Range<usize>, usize)>,
    /// Lengths that are to pass the end of the file, with their elements' sizes.
    overruns: Vec<(Mark, usize)>,
    root: Option<usize>,
}

fn inline<'t, 'a>(field: &'t Node<'a>) -> Option<&'t Data<'a>> {
    field.data().filter(|data| data.form == Form::Inline)
}

/// The size and alignment of what a table holds for this field.
fn footprint(field: &Node<'_>) -> (usize, usize) {
    let Some(data) = inline(field) else { return (4, 4) };
    let align = data.element.align.into();
    (data.bytes.len().next_multiple_of(align), align)
}

impl<'t> Layout<'t> {
    pub fn new(
        root: &'t Node<'_>,
        identifier: Option<[u8; 4]>,
        has_size_prefix: bool,
        tail: &'t [u8],
    ) -> Self {
        let mut layout = Self { frame: Vec::with_capacity(2048), ..Self::default() };
        let prefix = has_size_prefix.then(|| layout.reserve(4));
        let offset = layout.reserve(4);
        layout.frame.extend(identifier.iter().flatten());
        layout.link(offset, root);
        layout.align(4, 0);
        layout.data(tail);
        let len = layout.file_len();
        if let Some(prefix) = prefix {
            layout.patch(prefix, len - 4);
        }
        for (length, size) in std::mem::take(&mut layout.overruns) {
            layout.patch(length, (len - length.in_file - 4) / size + 1);
        }
        layout
    }

    pub fn file_len(&self) -> usize {
        self.frame.len() + self.bulk_len
    }

    pub fn write(&self, sink: &mut impl Sink) {
        let mut written = 0;
        for &(at, data) in &self.bulk {
            sink.put(&self.frame[written..at]);
            sink.put(data);
            written = at;
        }
        sink.put(&self.frame[written..]);
    }

    fn reserve(&mut self, len: usize) -> Mark {
        let mark = Mark { in_frame: self.frame.len(), in_file: self.file_len() };
        self.frame.resize(mark.in_frame + len, 0);
        mark
    }

    /// Pads until what comes `ahead` bytes later is aligned.
    fn align(&mut self, alignment: usize, ahead: usize) {
        let at = self.file_len() + ahead;
        self.reserve(at.next_multiple_of(alignment) - at);
    }

    fn patch(&mut self, at: Mark, value: usize) {
        self.frame[at.in_frame..][..4].copy_from_slice(&(value as u32).to_le_bytes());
    }

    fn data(&mut self, bytes: &'t [u8]) {
        if bytes.len() < BULK {
            return self.frame.put(bytes);
        }
        self.bulk.push((self.frame.len(), bytes));
        self.bulk_len += bytes.len();
    }

    /// Writes the object, and the offset to it at `from`.
    fn link(&mut self, from: Mark, node: &'t Node<'_>) {
        let start = match &node.body {
            Body::Table(_, fields) => self.table(fields, node.fault),
            Body::List(items) => {
                let start = self.length(items.len(), 4, 4, node.fault);
                let first = self.reserve(4 * items.len());
                for (index, item) in items.iter().enumerate() {
                    self.link(first.plus(4 * index), item);
                }
                start
            }
            Body::Data(data) => {
                let (size, align) = (data.element.size, data.element.align.into());
                let start = self.length(data.elements(), size, align, node.fault);
                self.data(&data.bytes);
                match node.fault {
                    Some(Fault::Unterminated) => self.frame.push(b'x'),
                    _ if data.form == Form::Text => self.frame.push(0),
                    _ => {}
                }
                self.align(4, 0);
                start
            }
        };
        let offset = match node.fault {
            Some(Fault::Offset(offset)) => offset as usize,
            Some(Fault::Cycle) => self.root.unwrap_or(0).wrapping_sub(from.in_file),
            Some(Fault::Skew(bytes)) => start - from.in_file + usize::from(bytes),
            _ => start - from.in_file,
        };
        self.patch(from, offset);
    }

    fn length(&mut self, length: usize, size: usize, align: usize, fault: Option<Fault>) -> usize {
        self.align(align.max(4), 4);
        let start = self.reserve(4);
        match fault {
            Some(Fault::Length(stated)) => self.patch(start, stated as usize),
            Some(Fault::Overrun) => self.overruns.push((start, size)),
            _ => self.patch(start, length),
        }
        start.in_file
    }

    fn table(&mut self, fields: &'t [Node<'_>], fault: Option<Fault>) -> usize {
        // With the most aligned fields first, none needs padding.
        let mut placed: Vec<_> = fields.iter().map(|field| (0, field)).collect();
        placed.sort_by_key(|(_, field)| std::cmp::Reverse(footprint(field).1));
        let mut size = 4;
        for (place, field) in &mut placed {
            *place = size;
            size += footprint(field).0;
        }
        let vtable = self.vtable(&placed, size, fault);
        self.align(placed.first().map_or(4, |(_, field)| footprint(field).1.max(4)), 4);
        let start = self.reserve(size);
        self.root.get_or_insert(start.in_file);
        match fault {
            Some(Fault::Vtable(distance)) => self.patch(start, distance as usize),
            _ => self.patch(start, start.in_file - vtable),
        }
        for (place, field) in placed {
            match inline(field) {
                Some(data) => self.frame[start.in_frame + place..][..data.bytes.len()]
                    .copy_from_slice(&data.bytes),
                None => self.link(start.plus(place), field),
            }
        }
        start.in_file
    }

    fn vtable(
        &mut self,
        placed: &[(usize, &Node<'_>)],
        size: usize,
        fault: Option<Fault>,
    ) -> usize {
        self.align(2, 0);
        let slots = placed.iter().map(|(_, field)| usize::from(field.slot) + 1).max().unwrap_or(0);
        let (start, len) = (self.reserve(0), 4 + 2 * slots);
        let stated = if let Some(Fault::VtableLength(len)) = fault { len } else { len as u16 };
        self.frame.uint(ByteOrder::Little, stated.into(), 2);
        self.frame.uint(ByteOrder::Little, size as u64, 2);
        let entries = self.reserve(2 * slots).in_frame;
        for &(place, field) in placed {
            let place = if let Some(Fault::Place(it)) = field.fault { it } else { place as u16 };
            self.frame[entries + 2 * usize::from(field.slot)..][..2]
                .copy_from_slice(&place.to_le_bytes());
        }
        let written = start.in_frame..start.in_frame + len;
        let mut latest = self.vtables.iter().rev().take(SHARED_VTABLES);
        match latest.find(|(range, _)| self.frame[range.clone()] == self.frame[written.clone()]) {
            Some(&(_, shared)) => {
                self.frame.truncate(start.in_frame);
                shared
            }
            None => {
                self.vtables.push((written, start.in_file));
                start.in_file
            }
        }
    }
}
