//! Reading and writing binary fields.

use std::io;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ByteOrder {
    Little,
    Big,
}

/// A cursor over bytes that never reads past their end.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    pub rest: &'a [u8],
    pub order: ByteOrder,
}

impl<'a> Reader<'a> {
    pub fn take(&mut self, len: u64) -> Option<&'a [u8]> {
        self.rest.split_off(..usize::try_from(len).ok()?)
    }

    /// `len` bytes, or as many as are left.
    pub fn take_up_to(&mut self, len: u64) -> &'a [u8] {
        self.take(len).unwrap_or_else(|| std::mem::take(&mut self.rest))
    }

    /// An unsigned integer of `width` bytes.
    #[inline]
    pub fn uint(&mut self, width: u8) -> Option<u64> {
        let bytes = self.take(width.into())?;
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        Some(match self.order {
            ByteOrder::Little => u64::from_le_bytes(word),
            ByteOrder::Big => u64::from_be_bytes(word) >> (64 - 8 * u32::from(width)),
        })
    }
}

/// Where a writer's bytes go. One writer serves for measuring, for mutants and for streaming.
pub trait Sink {
    fn put(&mut self, bytes: &[u8]);

    /// `len` bytes of `pattern` over and over, or of zeros if it is empty.
    fn repeat(&mut self, pattern: &[u8], len: u64);

    /// The low `width` bytes of `value`.
    #[inline]
    fn uint(&mut self, order: ByteOrder, value: u64, width: u8) {
        let width = usize::from(width);
        match order {
            ByteOrder::Little => self.put(&value.to_le_bytes()[..width]),
            ByteOrder::Big => self.put(&value.to_be_bytes()[8 - width..]),
        }
    }
}

/// Counts bytes without touching them, and saturates.
#[derive(Default)]
pub struct Counter(pub u64);

impl Sink for Counter {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.repeat(bytes, bytes.len() as u64);
    }

    #[inline]
    fn repeat(&mut self, _: &[u8], len: u64) {
        self.0 = self.0.saturating_add(len);
    }
}

impl Sink for Vec<u8> {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }

    fn repeat(&mut self, pattern: &[u8], len: u64) {
        let (start, len) = (self.len(), len as usize);
        if pattern.is_empty() {
            return self.resize(start + len, 0);
        }
        self.put(&pattern[..len.min(pattern.len())]);
        while self.len() - start < len {
            let written = self.len() - start;
            self.extend_from_within(start..start + written.min(len - written));
        }
    }
}

/// Passes bytes on to a writer until the first error.
pub struct Stream<'a> {
    pub out: &'a mut dyn io::Write,
    pub result: io::Result<()>,
}

impl Sink for Stream<'_> {
    fn put(&mut self, bytes: &[u8]) {
        if self.result.is_ok() {
            self.result = self.out.write_all(bytes);
        }
    }

    fn repeat(&mut self, pattern: &[u8], mut len: u64) {
        let pattern = if pattern.is_empty() { &[0; 256] } else { pattern };
        while len > 0 && self.result.is_ok() {
            let part = len.min(pattern.len() as u64);
            self.put(&pattern[..part as usize]);
            len -= part;
        }
    }
}
