//! Reading a buffer's parts under the verifier's rules, with a budget for shared objects.

use std::ops::Range;

use super::node::{Fault, MAX_DEPTH, Node};
use crate::shared::wire::{ByteOrder, Reader};

/// With every shared object counted each time it is used, a buffer may be this many times its size.
pub const MAX_EXPANSION: usize = 8;
const FREE_EXPANSION: usize = 1 << 16;
const MAX_PROBLEMS: usize = 16;

/// What is wrong with an object, and how to write it wrongly again.
pub type Flaw = (Fault, &'static str);

/// A table's position and its vtable's.
#[derive(Clone, Copy)]
pub struct TableAt {
    pub start: usize,
    pub vtable: usize,
    pub vtable_len: usize,
}

impl TableAt {
    pub fn slots(self) -> usize {
        self.vtable_len.saturating_sub(4) / 2
    }
}

pub struct Source<'a> {
    pub bytes: &'a [u8],
    pub problems: Vec<String>,
    /// Where the last object that was read ends.
    pub end: usize,
    budget: usize,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let budget = bytes.len().saturating_mul(MAX_EXPANSION).saturating_add(FREE_EXPANSION);
        Self { bytes, problems: Vec::new(), end: 0, budget }
    }

    /// An unsigned number, if it is inside the file and aligned.
    pub fn uint(&self, at: usize, width: u8) -> Option<usize> {
        let rest = self.bytes.get(at..).filter(|_| at.is_multiple_of(width.into()))?;
        Reader { rest, order: ByteOrder::Little }.uint(width).map(|value| value as usize)
    }

    /// Where the offset at `at` points. Offsets only go forward, so none can form a cycle.
    pub fn follow(&self, at: usize) -> Result<usize, Flaw> {
        let offset = self.uint(at, 4).unwrap_or(0);
        let why = match offset {
            0 => "its offset is zero or missing",
            0x8000_0000.. => "its offset points backwards",
            _ if !offset.is_multiple_of(4) => "its offset is not aligned",
            _ if self.uint(at + offset, 4).is_none() => "its offset points outside the file",
            _ => return Ok(at + offset),
        };
        Err((Fault::Offset(offset as u32), why))
    }

    pub fn table(&self, start: usize) -> Result<TableAt, Flaw> {
        let distance = self.uint(start, 4).unwrap_or(0) as u32;
        let vtable = start.wrapping_sub(distance as i32 as usize);
        let misplaced = (Fault::Vtable(distance), "its vtable is outside the file or not aligned");
        let vtable_len = self.uint(vtable, 2).ok_or(misplaced)?;
        if !vtable_len.is_multiple_of(2) || vtable + vtable_len > self.bytes.len() {
            return Err((Fault::VtableLength(vtable_len as u16), "its vtable has a wrong length"));
        }
        Ok(TableAt { start, vtable, vtable_len })
    }

    /// How far into the table a field lies, if it is present.
    pub fn place(&self, table: TableAt, slot: usize) -> Option<usize> {
        self.uint(table.vtable + 4 + 2 * slot, 2).filter(|&place| place > 0 && slot < table.slots())
    }

    /// The bytes of the elements of the vector at `start`.
    pub fn vector(&self, start: usize, element_size: usize) -> Result<Range<usize>, Flaw> {
        let length = self.uint(start, 4).unwrap_or(0);
        let end = length.saturating_mul(element_size).saturating_add(start + 4);
        if end > self.bytes.len() {
            return Err((Fault::Length(length as u32), "its length passes the end of the file"));
        }
        Ok(start + 4..end)
    }

    pub fn is_terminated(&self, text: &Range<usize>) -> bool {
        self.bytes.get(text.end) == Some(&0)
    }

    /// Counts bytes as read.
    pub fn spend(&mut self, range: &Range<usize>) -> Result<(), Flaw> {
        self.end = self.end.max(range.end);
        self.budget = self.budget.saturating_sub(range.len() + 1);
        if self.budget == 0 {
            return Err((Fault::Offset(0), "shared objects expand past the limit"));
        }
        Ok(())
    }

    /// Counts a table as read, inside `depth` others.
    pub fn enter(&mut self, table: TableAt, depth: usize) -> Result<(), Flaw> {
        if depth >= MAX_DEPTH {
            return Err((Fault::Offset(0), "tables nest too deep"));
        }
        self.end = self.end.max(table.vtable + table.vtable_len);
        self.spend(&(table.start..table.start + 4))
    }

    pub fn complain(&mut self, name: &str, at: usize, why: &str) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(format!("{name} at byte {at}: {why}"));
        }
    }

    /// The object, or one that stands in for it once its flaw is noted.
    pub fn settle(&mut self, read: Result<Node<'a>, Flaw>, name: &str, at: usize) -> Node<'a> {
        read.unwrap_or_else(|(fault, why)| {
            self.complain(name, at, why);
            Node::broken(fault)
        })
    }
}
