//! A member's local header or directory entry, kept as bytes and changed in place.

use std::borrow::Cow;

use crate::shared::wire::{ByteOrder, Reader, Sink};

pub const LOCAL: &[u8] = b"PK\x03\x04";
pub const CENTRAL: &[u8] = b"PK\x01\x02";
/// The id of the extra field that holds 64-bit sizes and offsets.
pub const ZIP64: u64 = 1;
/// In a 32-bit field: the number is in the zip64 extra field.
pub const SEE_ZIP64: u64 = 0xffff_ffff;

/// Where a number lies, and its width in bytes.
pub type Slot = (usize, u8);

pub fn read(bytes: &[u8], (at, width): Slot) -> Option<u64> {
    Reader { rest: bytes.get(at..)?, order: ByteOrder::Little }.uint(width)
}

/// Copies the bytes only if the number changes.
pub fn patch(bytes: &mut Cow<'_, [u8]>, (at, width): Slot, value: u64) {
    let new = &value.to_le_bytes()[..width.into()];
    if bytes.get(at..at + new.len()).is_some_and(|old| old != new) {
        bytes.to_mut()[at..at + new.len()].copy_from_slice(new);
    }
}

pub fn extra_field(id: u64, body: &[u8]) -> Vec<u8> {
    let mut field = Vec::new();
    field.uint(ByteOrder::Little, id | (body.len() as u64) << 16, 4);
    field.put(body);
    field
}

/// Those from `CommentLen` on are in directory entries only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Version,
    Flags,
    Method,
    Time,
    Crc,
    PackedSize,
    Size,
    NameLen,
    ExtraLen,
    CommentLen,
    Disk,
    Attributes,
    Offset,
}

#[derive(Clone, Debug)]
pub struct Record<'a> {
    pub bytes: Cow<'a, [u8]>,
    is_central: bool,
}

impl<'a> Record<'a> {
    /// A record of zeros.
    pub fn blank(signature: &[u8]) -> Self {
        let mut record =
            Self { bytes: signature.to_vec().into(), is_central: signature == CENTRAL };
        let len = record.fixed_len();
        record.bytes.to_mut().resize(len, 0);
        record
    }

    /// The whole record that `bytes` start with.
    pub fn parse(bytes: &'a [u8], signature: &[u8]) -> Option<Self> {
        bytes.starts_with(signature).then_some(())?;
        let open = Self { bytes: bytes.into(), is_central: signature == CENTRAL };
        let len = open.extra_end() + open.get(Field::CommentLen) as usize;
        Some(Self { bytes: bytes.get(..len)?.into(), ..open })
    }

    fn fixed_len(&self) -> usize {
        if self.is_central { 46 } else { 30 }
    }

    fn name_end(&self) -> usize {
        self.fixed_len() + self.get(Field::NameLen) as usize
    }

    fn extra_end(&self) -> usize {
        self.name_end() + self.get(Field::ExtraLen) as usize
    }

    fn fixed_slot(&self, field: Field) -> Option<Slot> {
        let (at, width) = match field {
            Field::Version => (4, 2),
            Field::Flags => (6, 2),
            Field::Method => (8, 2),
            Field::Time => (10, 4),
            Field::Crc => (14, 4),
            Field::PackedSize => (18, 4),
            Field::Size => (22, 4),
            Field::NameLen => (26, 2),
            Field::ExtraLen => (28, 2),
            Field::CommentLen => (30, 2),
            Field::Disk => (32, 2),
            Field::Attributes => (36, 4),
            Field::Offset => (40, 4),
        };
        // An entry has one more field, ahead of the others.
        let at = at + 2 * usize::from(self.is_central);
        (at < self.fixed_len()).then_some((at, width))
    }

    fn wide_slot(&self, field: Field) -> Option<Slot> {
        let is_moved = |field: &Field| {
            self.fixed_slot(*field).and_then(|slot| read(&self.bytes, slot)) == Some(SEE_ZIP64)
        };
        let movable = [Field::Size, Field::PackedSize, Field::Offset];
        movable.contains(&field).then_some(())?;
        let index = movable.into_iter().filter(is_moved).position(|moved| moved == field)?;
        let (_, at, body) = self.extra_fields().find(|(id, ..)| *id == ZIP64)?;
        (8 * index + 8 <= body.len()).then_some((at + 8 * index, 8))
    }

    pub fn slot(&self, field: Field) -> Option<Slot> {
        self.wide_slot(field).or_else(|| self.fixed_slot(field))
    }

    /// Zero for a field that this kind of record lacks.
    pub fn get(&self, field: Field) -> u64 {
        self.slot(field).and_then(|slot| read(&self.bytes, slot)).unwrap_or(0)
    }

    pub fn set(&mut self, field: Field, value: u64) {
        if let Some(slot) = self.slot(field) {
            patch(&mut self.bytes, slot, value);
        }
    }

    pub fn name(&self) -> &[u8] {
        self.bytes.get(self.fixed_len()..self.name_end()).unwrap_or_default()
    }

    pub fn extra(&self) -> &[u8] {
        self.bytes.get(self.name_end()..self.extra_end()).unwrap_or_default()
    }

    pub fn comment(&self) -> &[u8] {
        self.bytes.get(self.extra_end()..).unwrap_or_default()
    }

    /// Each whole extra field: its id, where its body lies in the record, and the body.
    pub fn extra_fields(&self) -> impl Iterator<Item = (u64, usize, &[u8])> {
        let mut reader = Reader { rest: self.extra(), order: ByteOrder::Little };
        std::iter::from_fn(move || {
            let (id, len) = (reader.uint(2)?, reader.uint(2)?);
            let at = self.extra_end() - reader.rest.len();
            Some((id, at, reader.take(len)?))
        })
    }

    pub fn has_extra(&self, id: u64) -> bool {
        self.extra_fields().any(|(held, ..)| held == id)
    }

    /// The same numbers with other strings, if their lengths can be stated.
    pub fn with(&self, name: &[u8], extra: &[u8], comment: &[u8]) -> Option<Self> {
        let bytes = [&self.bytes[..self.fixed_len()], name, extra, comment].concat();
        let mut record = Self { bytes: bytes.into(), is_central: self.is_central };
        for (field, part) in
            [(Field::NameLen, name), (Field::ExtraLen, extra), (Field::CommentLen, comment)]
        {
            record.set(field, u16::try_from(part.len()).ok()?.into());
        }
        Some(record)
    }
}
