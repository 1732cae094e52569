//! One file in an archive.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::record::{CENTRAL, Field, LOCAL, Record, SEE_ZIP64, Slot, ZIP64, extra_field, patch};
use crate::shared::claim::Claim;

pub const STORED: u64 = 0;
pub const DEFLATED: u64 = 8;
/// The flag that says that the checksum and the sizes follow the data.
pub const HAS_DESCRIPTOR: u64 = 8;
pub const DESCRIPTOR: &[u8] = b"PK\x07\x08";
/// The extra field with which PyTorch aligns a member's data.
pub const PADDING: u64 = u16::from_le_bytes(*b"FB") as u64;
pub const ALIGNMENT: u64 = 64;
const DEFAULT_LEVEL: u8 = 6;
/// Midnight on 1 January 1980, the earliest time that there is.
const EPOCH: u64 = 0x21 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    Absent,
    Signed,
    Bare,
}

/// The choices that a writer has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// How hard to deflate, or `None` to store.
    pub level: Option<u8>,
    pub descriptor: Descriptor,
    pub zip64: bool,
    pub aligned: bool,
}

impl Style {
    pub const PLAIN: Self =
        Self { level: None, descriptor: Descriptor::Absent, zip64: false, aligned: false };
    pub const DEFLATED: Self = Self { level: Some(DEFAULT_LEVEL), ..Self::PLAIN };
}

#[derive(Clone, Debug)]
pub struct Member<'a> {
    /// What lies between the member before and this one.
    pub gap: &'a [u8],
    pub local: Record<'a>,
    pub packed: Cow<'a, [u8]>,
    pub descriptor: Cow<'a, [u8]>,
    pub central: Record<'a>,
    pub offset: Claim,
    /// Whether the padding follows the member's place in the file.
    pub aligned: bool,
    /// Filled on first use and shared among mutants. `None` if stored, or past the limit.
    pub inflated: Option<Rc<OnceCell<Option<Vec<u8>>>>>,
}

impl<'a> Member<'a> {
    pub fn new(name: &[u8], content: Vec<u8>, style: Style) -> Option<Self> {
        let record = |signature: &[u8], movable: &[Field], padded: bool| {
            let (mut record, mut extra) = (Record::blank(signature), Vec::new());
            record.set(Field::Version, if style.zip64 { 45 } else { 20 });
            record.set(Field::Method, style.level.map_or(STORED, |_| DEFLATED));
            record.set(Field::Time, EPOCH);
            if style.descriptor != Descriptor::Absent {
                record.set(Field::Flags, HAS_DESCRIPTOR);
            }
            if style.zip64 {
                movable.iter().for_each(|&field| record.set(field, SEE_ZIP64));
                extra = extra_field(ZIP64, &vec![0; 8 * movable.len()]);
            }
            if padded {
                extra.extend(extra_field(PADDING, &[]));
            }
            record.with(name, &extra, &[])
        };
        let numbers = vec![0; if style.zip64 { 20 } else { 12 }];
        let descriptor = match style.descriptor {
            Descriptor::Absent => Vec::new(),
            Descriptor::Signed => [DESCRIPTOR, &numbers].concat(),
            Descriptor::Bare => numbers,
        };
        let mut member = Self {
            gap: &[],
            local: record(LOCAL, &[Field::Size, Field::PackedSize], style.aligned)?,
            packed: Cow::default(),
            descriptor: descriptor.into(),
            central: record(CENTRAL, &[Field::Size, Field::PackedSize, Field::Offset], false)?,
            offset: Claim::TRUE,
            aligned: style.aligned,
            inflated: None,
        };
        member.pack(content, style.level.unwrap_or(DEFAULT_LEVEL));
        Some(member)
    }

    pub fn name(&self) -> &[u8] {
        self.central.name()
    }

    /// The stated length of the content.
    pub fn size(&self) -> u64 {
        self.central.get(Field::Size)
    }

    pub fn is_deflated(&self) -> bool {
        self.central.get(Field::Method) == DEFLATED
    }

    pub fn style(&self) -> Style {
        let descriptor = match self.descriptor.len() {
            0 => Descriptor::Absent,
            16 | 24 => Descriptor::Signed,
            _ => Descriptor::Bare,
        };
        let level = self.is_deflated().then_some(DEFAULT_LEVEL);
        Style { level, descriptor, zip64: self.local.has_extra(ZIP64), aligned: self.aligned }
    }

    /// `None` for an unknown method, a broken stream, or one that passes its stated size.
    pub fn content(&self) -> Option<&[u8]> {
        if self.central.get(Field::Method) == STORED {
            return Some(&self.packed);
        }
        let inflate = || {
            let limit = self.size().min(super::MAX_INFLATED) as usize;
            miniz_oxide::inflate::decompress_to_vec_with_limit(&self.packed, limit + 1).ok()
        };
        self.inflated.as_ref()?.get_or_init(inflate).as_deref()
    }

    /// Changes the checksum and the sizes too.
    pub fn set_content(&mut self, content: Vec<u8>) {
        self.pack(content, DEFAULT_LEVEL);
    }

    fn pack(&mut self, content: Vec<u8>, level: u8) {
        let (crc, size) = (crc32fast::hash(&content).into(), content.len() as u64);
        if self.is_deflated() {
            self.packed = miniz_oxide::deflate::compress_to_vec(&content, level).into();
            self.inflated = Some(Rc::new(Some(content).into()));
        } else {
            self.packed = content.into();
        }
        let packed_size = self.packed.len() as u64;
        for (field, value) in
            [(Field::Crc, crc), (Field::PackedSize, packed_size), (Field::Size, size)]
        {
            self.state(field, value);
        }
    }

    /// Puts a number into each record that has a place for it.
    pub fn state(&mut self, field: Field, value: u64) {
        self.central.set(field, value);
        match self.descriptor_slot(field) {
            Some(slot) => patch(&mut self.descriptor, slot, value),
            None => self.local.set(field, value),
        }
    }

    pub fn descriptor_slot(&self, field: Field) -> Option<Slot> {
        let (start, width) = match self.descriptor.len() {
            12 => (0, 4),
            16 => (4, 4),
            20 => (0, 8),
            24 => (4, 8),
            _ => return None,
        };
        match field {
            Field::Crc => Some((start, 4)),
            Field::PackedSize => Some((start + 4, width)),
            Field::Size => Some((start + 4 + usize::from(width), width)),
            _ => None,
        }
    }

    pub fn rename(&mut self, name: &[u8]) -> Option<()> {
        let renamed = |record: &Record<'a>| record.with(name, record.extra(), record.comment());
        (self.local, self.central) = (renamed(&self.local)?, renamed(&self.central)?);
        Some(())
    }

    /// The local header with the padding that it needs at `offset`, if that is not what it has.
    pub fn repadded(&self, offset: u64) -> Option<Record<'a>> {
        let excess = |len: usize| (offset + len as u64) % ALIGNMENT;
        (self.aligned && excess(self.local.bytes.len()) != 0).then_some(())?;
        let others = self.local.extra_fields().filter(|(id, ..)| *id != PADDING);
        let mut extra: Vec<u8> = others.flat_map(|(id, _, body)| extra_field(id, body)).collect();
        let unpadded = self.local.bytes.len() - self.local.extra().len() + extra.len() + 4;
        let padding = (ALIGNMENT - excess(unpadded)) % ALIGNMENT;
        extra.extend(extra_field(PADDING, &vec![b'Z'; padding as usize]));
        self.local.with(self.local.name(), &extra, &[])
    }
}
