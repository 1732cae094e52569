//! A length, a JSON header, and the data.

use std::borrow::Cow;

use crate::ParseError;
use crate::json::node::{Node, Value};
use crate::json::parse::parse;
use crate::shared::claim::Claim;
use crate::shared::wire::{ByteOrder, Sink};

pub const LENGTH_LEN: usize = 8;
/// The reference library refuses a longer header.
pub const MAX_HEADER_LEN: u64 = 100_000_000;
pub const METADATA: &str = "__metadata__";
const ALIGNMENT: u64 = 8;

/// Data as a pattern that is repeated or cut to a length, so that resizing it reads nothing.
#[derive(Clone, Debug, Default)]
pub struct Run<'a> {
    pub pattern: Cow<'a, [u8]>,
    pub len: u64,
}

impl<'a> Run<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        Self { pattern: bytes.into(), len: bytes.len() as u64 }
    }

    /// Takes up to `len` bytes off the front. A pattern that repeats may start over.
    pub fn take(&mut self, len: u64) -> Self {
        let len = len.min(self.len);
        let mut front = Self { pattern: self.pattern.clone(), len };
        if let Cow::Borrowed(bytes) = self.pattern
            && self.len <= bytes.len() as u64
        {
            let (taken, rest) = bytes.split_at(len as usize);
            (front.pattern, self.pattern) = (taken.into(), rest.into());
        }
        self.len -= len;
        front
    }
}

#[derive(Clone, Debug)]
pub struct File<'a> {
    pub length: Claim,
    pub header: Node<'a>,
    /// What follows the JSON within the header.
    pub trailing: &'a [u8],
    /// Whether spaces fill the header to a multiple of 8 bytes.
    pub is_padded: bool,
    pub data: Vec<Run<'a>>,
}

impl<'a> File<'a> {
    pub fn empty() -> Self {
        let header = Value::list(true, Vec::new()).into();
        Self { length: Claim::TRUE, header, trailing: &[], is_padded: true, data: Vec::new() }
    }

    /// If the stated length passes the end of the file, the header ends where its JSON does.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ParseError> {
        let too_short =
            ParseError::TooShort { format: super::NAME, len: bytes.len(), needed: LENGTH_LEN };
        let (stated, rest) = bytes.split_first_chunk().ok_or(too_short)?;
        let stated = u64::from_le_bytes(*stated);
        let parts = usize::try_from(stated).ok().and_then(|len| rest.split_at_checked(len));
        let (mut header, after) = parse(parts.map_or(rest, |(header, _)| header));
        let (trailing, data) = parts.map_or((&[][..], after), |(_, data)| (after, data));
        let actual = (rest.len() - data.len()) as u64;
        let is_padded = actual.is_multiple_of(ALIGNMENT)
            && trailing.is_empty()
            && b"       ".starts_with(header.after);
        if is_padded {
            header.after = &[];
        }
        let length = Claim::new(stated, actual);
        Ok(Self { length, header, trailing, is_padded, data: vec![Run::of(data)] })
    }

    /// The header's length without its padding and with it.
    pub fn header_len(&self) -> (u64, u64) {
        let len = self.header.written_len() + self.trailing.len() as u64;
        (len, if self.is_padded { len.next_multiple_of(ALIGNMENT) } else { len })
    }

    pub fn data_len(&self) -> u64 {
        self.data.iter().fold(0, |len, run| len.saturating_add(run.len))
    }

    pub fn write(&self, sink: &mut impl Sink) {
        let (bare, padded) = self.header_len();
        sink.uint(ByteOrder::Little, self.length.stated(padded), LENGTH_LEN as u8);
        self.header.write(sink);
        sink.put(self.trailing);
        sink.repeat(b" ", padded - bare);
        self.data.iter().for_each(|run| sink.repeat(&run.pattern, run.len));
    }
}
