//! One `.npy` file.

use std::borrow::Cow;

use super::header::Header;
use super::literal::Literal;
use crate::ParseError;
use crate::shared::claim::Claim;
use crate::shared::elements::FILLER;
use crate::shared::wire::{ByteOrder, Reader, Sink};
use crate::tree::Tree;

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// The magic, the version and the longest form of the header's length.
pub const PREAMBLE_LEN: usize = 12;
pub const ALIGNMENT: usize = 64;

#[derive(Clone, Debug)]
pub struct Npy<'a> {
    pub version: [u8; 2],
    pub header_len: Claim,
    /// With its padding.
    pub text: Cow<'a, [u8]>,
    /// Repeated or cut to `stored` bytes, so resizing an array neither reads nor copies it.
    pub data: Cow<'a, [u8]>,
    pub stored: u64,
}

pub enum Change<'a> {
    Type(Literal<'a>),
    Shape(&'a [u64]),
    Order,
}

impl<'a> Npy<'a> {
    pub fn new(major: u8, header: &Header<'_>) -> Self {
        let (version, stored) = ([major, 0], header.data_len().unwrap_or(0));
        let (text, data) = (Cow::default(), FILLER.into());
        let mut array = Self { version, header_len: Claim::TRUE, text, data, stored };
        array.set_text(header.text(), ALIGNMENT);
        array
    }

    pub fn of_floats(shape: &[u64]) -> Self {
        let dtype = Literal::Text(b"<f4");
        Self::new(1, &Header { dtype, fortran_order: false, shape: shape.into() })
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Self, ParseError> {
        if !bytes.starts_with(MAGIC) {
            return Err(ParseError::WrongMagic { format: "npy", magic: "\u{93}NUMPY" });
        }
        let short = ParseError::TooShort { format: "npy", len: bytes.len(), needed: PREAMBLE_LEN };
        let [major, minor, rest @ ..] = &bytes[MAGIC.len()..] else { return Err(short) };
        let mut reader = Reader { rest, order: ByteOrder::Little };
        let stated = reader.uint(length_width(*major)).ok_or(short)?;
        // A header ends at its line feed, so a wrong length still leaves it to be mutated.
        let line = reader.rest.iter().take(super::header::MAX_LEN).position(|&byte| byte == b'\n');
        let ends_a_line = reader.rest.get((stated as usize).wrapping_sub(1)) == Some(&b'\n');
        let text =
            reader.take_up_to(line.filter(|_| !ends_a_line).map_or(stated, |at| at as u64 + 1));
        Ok(Self {
            version: [*major, *minor],
            header_len: Claim::new(stated, text.len() as u64),
            text: text.into(),
            data: reader.rest.into(),
            stored: reader.rest.len() as u64,
        })
    }

    pub fn write_file(&self, sink: &mut impl Sink) {
        sink.put(MAGIC);
        sink.put(&self.version);
        let stated = self.header_len.stated(self.text.len() as u64);
        sink.uint(ByteOrder::Little, stated, length_width(self.version[0]));
        sink.put(&self.text);
        sink.repeat(&self.data, self.stored);
    }

    pub fn bytes_within(&self, max_len: usize) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_within(max_len, &mut bytes).ok().map(|()| bytes)
    }

    pub fn header(&self) -> Option<Header<'_>> {
        Header::parse(&self.text).ok()
    }

    /// Pads the text so that the data is aligned.
    pub fn set_text(&mut self, mut text: Vec<u8>, alignment: usize) {
        let before = MAGIC.len() + 2 + usize::from(length_width(self.version[0]));
        text.resize((before + text.len() + 1).next_multiple_of(alignment) - before - 1, b' ');
        text.push(b'\n');
        self.text = text.into();
    }

    /// Changes the header and leaves the data. Gives the length that the data should now have.
    pub fn restate(&mut self, change: Change<'_>) -> Option<Result<u64, String>> {
        let mut header = self.header()?;
        match change {
            Change::Type(dtype) => header.dtype = dtype,
            Change::Shape(shape) => header.shape = shape.into(),
            Change::Order => header.fortran_order ^= true,
        }
        let (text, len) = (header.text(), header.data_len());
        self.fits(&text).then(|| self.set_text(text, ALIGNMENT))?;
        Some(len)
    }

    /// Changes the header and the data with it, if that takes at most `max_len` bytes.
    pub fn recast(&mut self, change: Change<'_>, max_len: usize) -> Option<()> {
        let mut array = self.clone();
        array.stored = array.restate(change)?.ok().filter(|&len| len <= max_len as u64)?;
        *self = array;
        Some(())
    }

    /// Whether version 1 could state the text's length, if that is the version.
    pub fn fits(&self, text: &[u8]) -> bool {
        self.version[0] != 1 || text.len() < 1 << 15
    }
}

pub fn length_width(major: u8) -> u8 {
    if major == 1 { 2 } else { 4 }
}
