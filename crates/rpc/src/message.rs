//! A request's bytes, in which some numbers count from an address that the server has yet to give.

use crate::profile::Address;
use std::ops::Range;

/// One of the places where a sequence keeps an address. Handle 0 is always zero.
pub type Handle = u8;
pub type Handles = [u64; 256];

/// One number in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub offset: usize,
    pub width: usize,
    pub address: Option<Address>,
}

impl Slot {
    pub fn plain(offset: usize, width: usize) -> Self {
        Self { offset, width, address: None }
    }

    pub fn largest(self) -> u64 {
        u64::MAX >> (64 - 8 * self.width)
    }

    pub fn read(self, bytes: &[u8]) -> Option<u64> {
        let mut number = [0; 8];
        number[..self.width].copy_from_slice(bytes.get(self.offset..self.offset + self.width)?);
        Some(u64::from_le_bytes(number))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    pub bytes: Vec<u8>,
    /// The handle is added to the eight bytes at the offset, which lie within the message.
    pub links: Vec<(usize, Handle)>,
}

impl From<Vec<u8>> for Message {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, links: Vec::new() }
    }
}

impl Message {
    pub fn zeroed(size: usize) -> Self {
        vec![0; size].into()
    }

    pub fn get(&self, slot: Slot) -> u64 {
        slot.read(&self.bytes).unwrap_or(0)
    }

    /// Keeps the low bytes of `value`, and any link.
    pub fn set(&mut self, slot: Slot, value: u64) {
        if let Some(bytes) = self.bytes.get_mut(slot.offset..slot.offset + slot.width) {
            bytes.copy_from_slice(&value.to_le_bytes()[..slot.width]);
        }
    }

    pub fn handle(&self, slot: Slot) -> Option<Handle> {
        self.links.iter().find(|link| link.0 == slot.offset).map(|link| link.1)
    }

    /// Makes the slot hold `value` more than the handle, or just `value`.
    pub fn point(&mut self, slot: Slot, handle: Option<Handle>, value: u64) {
        self.links.retain(|link| link.0 != slot.offset);
        let fits = slot.offset + 8 <= self.bytes.len();
        self.links.extend(handle.filter(|_| fits).map(|handle| (slot.offset, handle)));
        self.set(slot, value);
    }

    pub fn resize(&mut self, size: usize) {
        self.bytes.resize(size, 0);
        self.links.retain(|link| link.0 + 8 <= size);
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        let within = self.links.iter().filter(|it| range.start <= it.0 && it.0 + 8 <= range.end);
        let links = within.map(|&(offset, handle)| (offset - range.start, handle)).collect();
        Self { bytes: self.bytes[range].into(), links }
    }

    pub fn append(&mut self, other: &Self) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&other.bytes);
        self.links.extend(other.links.iter().map(|&(offset, handle)| (start + offset, handle)));
    }

    /// Puts `other` at `start`, which is at most the message's length.
    pub fn replace(&mut self, start: usize, other: &Self) {
        let end = start + other.bytes.len();
        self.bytes.resize(end.max(self.bytes.len()), 0);
        self.bytes[start..end].copy_from_slice(&other.bytes);
        self.links.retain(|link| !(start..end).contains(&link.0));
        self.links.extend(other.links.iter().map(|&(offset, handle)| (start + offset, handle)));
    }

    pub fn resolved(&self, handles: &Handles) -> Vec<u8> {
        let mut resolved = Self::from(self.bytes.clone());
        for &(offset, handle) in &self.links {
            let slot = Slot::plain(offset, 8);
            resolved.set(slot, resolved.get(slot).wrapping_add(handles[usize::from(handle)]));
        }
        resolved.bytes
    }
}
