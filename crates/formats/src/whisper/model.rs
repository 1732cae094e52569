//! A model file as a tree, and its way back to bytes.

use std::borrow::Cow;

use super::header::Header;
use crate::shared::claim::Claim;
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::shared::wire::{ByteOrder::Little, Sink};

/// `ggml` as a little-endian number.
pub const MAGIC: &str = "lmgg";
/// The magic, the hyperparameters and the two sizes of the mel filters.
pub const HEADER_LEN: usize = 56;
pub const MAX_RANK: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Tensor<'a> {
    pub name: Cow<'a, [u8]>,
    pub shape: Shape,
    pub kind: TensorType,
    /// Repeated or cut to `stored` bytes, so resizing a tensor neither reads nor copies its data.
    pub data: Cow<'a, [u8]>,
    pub stored: u64,
}

impl<'a> Tensor<'a> {
    pub fn new(name: impl Into<Cow<'a, [u8]>>, shape: Shape, kind: TensorType) -> Self {
        // A size that cannot be worked out passes every limit, so such a mutant is declined.
        let stored = kind.size(&shape).unwrap_or(u64::MAX);
        Self { name: name.into(), shape, kind, data: kind.filler().into(), stored }
    }

    pub fn filters(bands: u64, bins: u64) -> Self {
        Self::new(b"mel filters", Shape::new(&[bins, bands]), TensorType::F32)
    }

    pub fn size(&self) -> Option<u64> {
        self.kind.size(&self.shape)
    }

    pub fn reshape(&mut self, shape: Shape) {
        self.shape = shape;
        self.stored = self.size().unwrap_or(u64::MAX);
    }

    pub fn set_dimension(&mut self, axis: usize, size: u64) {
        let mut shape = self.shape;
        shape[axis] = size;
        self.reshape(shape);
    }
}

/// A field, by the index of its token or tensor, that the writer can be told to misstate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    TokenLength(usize),
    NameLength(usize),
    Rank(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model<'a> {
    pub header: Header,
    /// One row of frequency bins for each mel band.
    pub filters: Tensor<'a>,
    /// `None` if the file ends before it.
    pub token_count: Option<Claim>,
    pub tokens: Vec<Cow<'a, [u8]>>,
    pub tensors: Vec<Tensor<'a>>,
    /// Everything from where the file stopped making sense.
    pub tail: Cow<'a, [u8]>,
    /// Set by a strategy. Parsing the result gives a tail instead.
    pub misstated: Option<(Site, u64)>,
}

impl Model<'_> {
    pub fn position(&self, name: &[u8]) -> Option<usize> {
        self.tensors.iter().position(|tensor| *tensor.name == *name)
    }

    fn stated(&self, site: Site, actual: usize) -> u64 {
        self.misstated.filter(|(at, _)| *at == site).map_or(actual as u64, |(_, stated)| stated)
    }

    pub fn write(&self, sink: &mut impl Sink) {
        sink.put(MAGIC.as_bytes());
        put_words(sink, self.header.fields().map(u64::from));
        put_words(sink, self.filters.shape.iter().rev().copied());
        sink.repeat(&self.filters.data, self.filters.stored);
        put_words(sink, self.token_count.map(|count| count.stated(self.tokens.len() as u64)));
        for (index, token) in self.tokens.iter().enumerate() {
            put_words(sink, [self.stated(Site::TokenLength(index), token.len())]);
            sink.put(token);
        }
        for (index, Tensor { name, shape, kind, data, stored }) in self.tensors.iter().enumerate() {
            let rank = self.stated(Site::Rank(index), shape.len());
            put_words(
                sink,
                [rank, self.stated(Site::NameLength(index), name.len()), kind.0.into()],
            );
            put_words(sink, shape.iter().copied());
            sink.put(name);
            sink.repeat(data, *stored);
        }
        sink.put(&self.tail);
    }
}

fn put_words(sink: &mut impl Sink, words: impl IntoIterator<Item = u64>) {
    words.into_iter().for_each(|word| sink.uint(Little, word, 4));
}
