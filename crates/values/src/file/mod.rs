//! A file of tensors: where they lie in it, and their bytes as a hashed stream.

mod inflate;
mod npy;
mod npz;
mod reader;
mod safetensors;
mod source;

pub use reader::TensorReader;
pub use source::{Source, Stream};

use crate::{Unreadable, element::Element};
use crucible_evidence::values::Header;
use std::{ops::Range, path::Path};

pub type Reading<T> = Result<T, Unreadable>;

pub struct Tensor {
    pub header: Header,
    pub element: Element,
    /// The bytes of its elements.
    pub len: u64,
    /// Where the file holds it.
    pub stored: Range<u64>,
    member: Option<npz::Member>,
}

impl Tensor {
    pub fn elements(&self) -> u64 {
        self.len / self.element.width() as u64
    }
}

pub struct TensorFile {
    pub source: Source,
    /// In the order of the file. No two overlap.
    pub tensors: Vec<Tensor>,
}

impl TensorFile {
    /// Reads the headers only. The content decides the format, not the name.
    pub fn open(path: &Path, max_bytes: u64) -> Reading<Self> {
        let mut source = Source::open(path, max_bytes)?;
        let start = source.pin(0, source.len().min(9))?;
        let tensors = match &start[..] {
            [] => return Err(Unreadable::malformed("it is empty")),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => npz::read(&mut source, max_bytes)?,
            _ if start.starts_with(npy::MAGIC) => vec![npy::read(&mut source)?],
            [_, _, _, _, 0, 0, 0, 0, _] => safetensors::read(&mut source)?,
            _ => return Err(Unreadable::malformed("it is not an .npy, .npz or safetensors file")),
        };
        if tensors.is_empty() {
            return Err(Unreadable::malformed("it holds no tensor"));
        }
        source.sort_pins();
        Ok(Self { source, tensors })
    }

    pub fn data_len(&self) -> u64 {
        self.tensors.iter().map(|tensor| tensor.len).sum()
    }
}
