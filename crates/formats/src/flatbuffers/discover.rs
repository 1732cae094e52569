//! Guessing at a buffer's objects without a schema.
//!
//! Tables, lists and text can be told by their look. Any other offset is a guess, which
//! [`extents`](super::extents) confirms and measures once all of those are known.

use std::ops::Range;

use super::data::{Data, Element, Form, Scalar};
use super::extents;
use super::node::{Fault, Node};
use super::source::{Flaw, Source, TableAt};

const MAX_SLOTS: usize = 256;
const MISFIT: Flaw = (Fault::VtableLength(1), "its vtable does not fit it");

pub fn discover<'a>(source: &mut Source<'a>, at: usize) -> Node<'a> {
    let mut discovery = Discovery { source, certain: Vec::new(), depth: 0 };
    let root = discovery.source.follow(at).and_then(|start| discovery.table(start, &[]));
    let Discovery { source, certain, .. } = discovery;
    let mut root = source.settle(root, "the root", at).placed(0, at);
    extents::measure(source, certain, &mut root);
    root
}

/// The table at `start` and its size, if its vtable's two lengths are as a builder leaves them.
fn possible_table(source: &Source<'_>, start: usize) -> Result<(TableAt, usize), Flaw> {
    let table = source.table(start)?;
    let size = source.uint(table.vtable + 2, 2).unwrap_or(0);
    let is_apart = table.vtable + table.vtable_len <= start || table.vtable >= start + 4;
    let is_possible = (4..=4 + 2 * MAX_SLOTS).contains(&table.vtable_len)
        && is_apart
        && (4..=source.bytes.len() - start).contains(&size);
    if is_possible { Ok((table, size)) } else { Err(MISFIT) }
}

/// The same, if its fields lie inside it too.
pub fn likely_table(source: &Source<'_>, start: usize) -> Result<(TableAt, usize), Flaw> {
    let (table, size) = possible_table(source, start)?;
    let mut places = (0..table.slots()).filter_map(|slot| source.place(table, slot));
    if places.all(|place| (4..size).contains(&place)) { Ok((table, size)) } else { Err(MISFIT) }
}

/// The most that a field may be. The tables of a list have one type, so each limits the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AtMost {
    Number,
    Vector,
    Table,
}

fn limits_in_list(source: &Source<'_>, offsets: Range<usize>) -> [AtMost; MAX_SLOTS] {
    let mut limits = [AtMost::Table; MAX_SLOTS];
    let table_at = |at| source.follow(at).and_then(|start| likely_table(source, start)).ok();
    for (table, _) in offsets.step_by(4).filter_map(table_at) {
        for (slot, limit) in limits.iter_mut().enumerate().take(table.slots()) {
            let Some(place) = source.place(table, slot) else { continue };
            *limit = (*limit).min(match source.follow(table.start + place) {
                Ok(start) if possible_table(source, start).is_ok() => AtMost::Table,
                Ok(start) if source.vector(start, 1).is_ok() => AtMost::Vector,
                _ => AtMost::Number,
            });
        }
    }
    limits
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

    fn table(&mut self, start: usize, limits: &[AtMost]) -> Result<Node<'a>, Flaw> {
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
            let limit = limits.get(slot).copied().unwrap_or(AtMost::Table);
            let field =
                self.object(at..end, last, limit).unwrap_or_else(|| Ok(self.inline(at..end)));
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
        let mut element = element_at(at, size);
        // It may be eight bytes and padding, which must stay aligned.
        if size > 8 && at.is_multiple_of(8) {
            element.align = element.align.max(8);
        }
        Data { form: Form::Inline, element, bytes: bytes[..size].into() }.into()
    }

    /// What the field in `room` points to beyond its table's `last` field, if it may be an offset.
    fn object(
        &mut self,
        room: Range<usize>,
        last: usize,
        limit: AtMost,
    ) -> Option<Result<Node<'a>, Flaw>> {
        let padding =
            self.source.bytes[room.clone()].get(4..).filter(|_| limit > AtMost::Number)?;
        let is_padded = padding.len() < 8 && padding.iter().all(|&byte| byte == 0);
        let start = self.source.follow(room.start).ok().filter(|&it| is_padded && it > last)?;
        // A list's length may happen to be the distance to a vtable.
        if let Some(of_tables) = [true, false].into_iter().find(|&it| self.is_list(start, it)) {
            return Some(self.list(start, of_tables));
        }
        if limit == AtMost::Table && likely_table(self.source, start).is_ok() {
            return Some(self.table(start, &[]));
        }
        let range = self.source.vector(start, 1).ok()?;
        if range.len() > 1 && self.is_readable(start) {
            return Some(self.text(start));
        }
        let bytes = self.source.bytes[range].into();
        Some(Ok(Data { form: Form::Vector, element: Element::BYTE, bytes }.into()))
    }

    /// Whether the first elements point to tables, or to strings. Among four, one may be damaged.
    fn is_list(&self, start: usize, of_tables: bool) -> bool {
        const SAMPLED: usize = 16;
        let Ok(range) = self.source.vector(start, 4) else { return false };
        let (mut seen, mut sound, mut telling) = (0, 0, 0);
        for at in range.clone().step_by(4).take(SAMPLED) {
            if seen > sound + 1 {
                return false;
            }
            seen += 1;
            let Some(item) = self.source.follow(at).ok().filter(|&it| it >= range.end) else {
                continue;
            };
            let is_table = likely_table(self.source, item).is_ok();
            sound += usize::from(if of_tables { is_table } else { self.string(item).is_ok() });
            telling += usize::from(if of_tables { is_table } else { self.is_readable(item) });
        }
        (seen > 0 && sound == seen && telling * 2 >= seen) || (seen >= 4 && telling + 1 == seen)
    }

    fn list(&mut self, start: usize, of_tables: bool) -> Result<Node<'a>, Flaw> {
        let range = self.source.vector(start, 4)?;
        self.claim(start..range.end)?;
        let limits = limits_in_list(self.source, range.clone());
        let read = |at| {
            let item = self.source.follow(at).and_then(|start| match of_tables {
                true => self.table(start, &limits),
                false => self.text(start),
            });
            self.source.settle(item, "an element", at).placed(0, at)
        };
        Ok(Node::list(range.step_by(4).map(read).collect()))
    }
}
