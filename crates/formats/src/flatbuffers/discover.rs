//! Guessing at a buffer's objects without a schema.
//!
//! Tables, lists and text can be told by their look. Any other offset is a guess, which
//! [`extents`](super::extents) confirms and measures once all of those are known.

use std::ops::Range;

use super::data::{Data, Element, Form, Scalar};
use super::extents;
use super::node::{Fault, Node};
use super::source::{Flaw, Source, TableAt};

pub const MAX_SLOTS: usize = 256;

pub fn discover<'a>(source: &mut Source<'a>, at: usize) -> Node<'a> {
    let mut discovery = Discovery { source, certain: Vec::new(), depth: 0 };
    let root = discovery.item(at, true);
    let Discovery { source, certain, .. } = discovery;
    let mut root = source.settle(root, "the root", at).placed(0, at);
    extents::measure(source, certain, &mut root);
    root
}

/// The table at `start` and its size, if all about it is as a builder would have left it.
pub fn likely_table(source: &Source<'_>, start: usize) -> Result<(TableAt, usize), Flaw> {
    let table = source.table(start)?;
    let size = source.uint(table.vtable + 2, 2).unwrap_or(0);
    let is_apart = table.vtable + table.vtable_len <= start || table.vtable >= start + 4;
    let is_inside = |place| (4..size).contains(&place);
    let is_likely = (4..=4 + 2 * MAX_SLOTS).contains(&table.vtable_len)
        && is_apart
        && (4..=source.bytes.len() - start).contains(&size)
        && (0..table.slots()).filter_map(|slot| source.place(table, slot)).all(is_inside);
    let flaw = (Fault::VtableLength(1), "its vtable does not fit it");
    if is_likely { Ok((table, size)) } else { Err(flaw) }
}

/// A number of this many bytes, or a struct.
pub fn element_at(at: usize, size: usize) -> Element {
    let align = 1 << (at | size).trailing_zeros().min(4);
    let scalar = match (size, align) {
        (_, 1) => Scalar::Unsigned(1),
        (8, 8) => Scalar::Signed(8),
        _ => Scalar::Signed(u8::min(align, 4)),
    };
    Element { scalar, size, align, names: None }
}

/// What was taken for an offset at `at`, as a number.
pub fn as_number<'a>(source: &Source<'a>, field: &Node<'a>) -> Node<'a> {
    let bytes = source.bytes[field.at..field.at + 4].into();
    let number = Data { form: Form::Inline, element: Element::of(Scalar::Signed(4)), bytes };
    Node::from(number).placed(field.slot.into(), field.at)
}

struct Discovery<'s, 'a> {
    source: &'s mut Source<'a>,
    /// The bytes of the objects that were told by their look.
    certain: Vec<Range<usize>>,
    depth: usize,
}

impl<'a> Discovery<'_, 'a> {
    fn claim(&mut self, range: Range<usize>) -> Result<(), Flaw> {
        self.source.spend(&range).map(|()| self.certain.push(range))
    }

    fn string(&self, start: usize) -> Result<Range<usize>, Flaw> {
        let range = self.source.vector(start, 1)?;
        let flaw = (Fault::Unterminated, "it does not end with a zero");
        if self.source.is_terminated(&range) { Ok(range) } else { Err(flaw) }
    }

    fn is_readable(&self, start: usize) -> bool {
        let is_text = |byte: &u8| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r' | 0x80..=0xf4);
        self.string(start).is_ok_and(|range| {
            !range.is_empty() && self.source.bytes[range].iter().take(64).all(is_text)
        })
    }

    fn text(&mut self, start: usize) -> Result<Node<'a>, Flaw> {
        let range = self.string(start)?;
        self.claim(start..range.end + 1)?;
        Ok(Data::text(&self.source.bytes[range]).into())
    }

    fn item(&mut self, at: usize, is_table: bool) -> Result<Node<'a>, Flaw> {
        let start = self.source.follow(at)?;
        if is_table { self.table(start) } else { self.text(start) }
    }

    fn table(&mut self, start: usize) -> Result<Node<'a>, Flaw> {
        let (table, size) = likely_table(self.source, start)?;
        self.source.enter(table, self.depth)?;
        let present = |slot| Some((start + self.source.place(table, slot)?, slot));
        let mut places: Vec<_> = (0..table.slots()).filter_map(present).collect();
        places.sort_unstable();
        places.dedup_by_key(|(at, _)| *at);
        let last = places.last().map_or(start, |(at, _)| *at);
        self.source.spend(&(start..start + size))?;
        self.certain.extend([start..last + 1, table.vtable..table.vtable + table.vtable_len]);
        self.depth += 1;
        let mut fields = Vec::with_capacity(places.len());
        for (index, &(at, slot)) in places.iter().enumerate() {
            let end = places.get(index + 1).map_or(start + size, |(next, _)| *next);
            let field = self.object(at..end, last).unwrap_or_else(|| Ok(self.inline(at..end)));
            fields.push(self.source.settle(field, "a field", at).placed(slot, at));
        }
        self.depth -= 1;
        fields.sort_unstable_by_key(|field| field.slot);
        Ok(Node::table(None, fields))
    }

    /// The number or struct in `room`, less what looks like padding.
    fn inline(&self, room: Range<usize>) -> Node<'a> {
        let (at, bytes) = (room.start, &self.source.bytes[room]);
        let unit = 1 << at.trailing_zeros().min(bytes.len().ilog2()).min(2);
        let whole = bytes.len() / unit * unit;
        let size = if bytes[whole..].iter().all(|&byte| byte == 0) { whole } else { bytes.len() };
        Data { form: Form::Inline, element: element_at(at, size), bytes: bytes[..size].into() }
            .into()
    }

    /// What the field in `room` points to beyond its table's `last` field, if it may be an offset.
    fn object(&mut self, room: Range<usize>, last: usize) -> Option<Result<Node<'a>, Flaw>> {
        let padding = self.source.bytes[room.clone()].get(4..)?;
        let is_padded = padding.len() < 8 && padding.iter().all(|&byte| byte == 0);
        let start = self.source.follow(room.start).ok().filter(|&it| is_padded && it > last)?;
        if likely_table(self.source, start).is_ok() {
            return Some(self.table(start));
        }
        let range = self.source.vector(start, 1).ok()?;
        if let Some(of_tables) = [true, false].into_iter().find(|&it| self.is_list(start, it)) {
            return Some(self.list(start, of_tables));
        }
        if range.len() > 1 && self.is_readable(start) {
            return Some(self.text(start));
        }
        let bytes = self.source.bytes[range].into();
        Some(Ok(Data { form: Form::Vector, element: Element::BYTE, bytes }.into()))
    }

    /// Whether the first elements point to tables, or to strings. Among three, one may be damaged.
    fn is_list(&self, start: usize, of_tables: bool) -> bool {
        const SAMPLED: usize = 16;
        let Ok(range) = self.source.vector(start, 4) else { return false };
        let (mut seen, mut sound, mut telling) = (0, 0, 0);
        for at in range.clone().step_by(4).take(SAMPLED) {
            seen += 1;
            let Some(item) = self.source.follow(at).ok().filter(|&it| it >= range.end) else {
                continue;
            };
            let is_table = likely_table(self.source, item).is_ok();
            sound += usize::from(if of_tables { is_table } else { self.string(item).is_ok() });
            telling += usize::from(if of_tables { is_table } else { self.is_readable(item) });
        }
        (seen > 0 && sound == seen && telling * 2 >= seen) || (seen >= 3 && telling + 1 == seen)
    }

    fn list(&mut self, start: usize, of_tables: bool) -> Result<Node<'a>, Flaw> {
        let range = self.source.vector(start, 4)?;
        self.claim(start..range.end)?;
        let read = |at| {
            let item = self.item(at, of_tables);
            self.source.settle(item, "an element", at).placed(0, at)
        };
        let mut items: Vec<_> = range.step_by(4).map(read).collect();
        // The tables of a list have one type, so what is a number in one is a number in all.
        let mut is_number = [false; MAX_SLOTS];
        for field in items.iter().flat_map(Node::children) {
            is_number[usize::from(field.slot)] |= field.has_form(Form::Inline);
        }
        for field in items.iter_mut().filter_map(Node::children_mut).flatten() {
            if is_number[usize::from(field.slot)] && !field.has_form(Form::Inline) {
                *field = as_number(self.source, field);
            }
        }
        Ok(Node::list(items))
    }
}
