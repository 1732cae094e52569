//! One tensor: its row in the table and its data.

use std::borrow::Cow;

use crate::shared::claim::Claim;
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;

/// ggml keeps a name and its terminator in 64 bytes.
pub const MAX_NAME_LEN: usize = 63;
/// The most dimensions that a valid tensor has.
pub const MAX_RANK: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Tensor<'a> {
    pub name: Cow<'a, [u8]>,
    pub shape: Shape,
    pub kind: TensorType,
    pub offset: Claim,
    /// Repeated or cut to `stored` bytes, so resizing a tensor neither reads nor copies its data.
    pub data: Cow<'a, [u8]>,
    /// The bytes of data in the file: less than [`Tensor::size`] if it was cut short.
    pub stored: u64,
    /// The padding that followed the data in the parsed file.
    pub padding: &'a [u8],
}

impl<'a> Tensor<'a> {
    pub fn new(name: impl Into<Cow<'a, [u8]>>, shape: Shape, kind: TensorType) -> Self {
        let (data, stored) = (kind.filler().into(), kind.size(&shape).unwrap_or(0));
        Self { name: name.into(), shape, kind, offset: Claim::TRUE, data, stored, padding: &[] }
    }

    /// The bytes that the shape and the type call for.
    pub fn size(&self) -> Option<u64> {
        self.kind.size(&self.shape)
    }

    /// Changes the shape and the type, and the data with them. A quantized type that the new rows
    /// cannot hold gives way to floats. Data that was cut short does not grow.
    pub fn recast(&mut self, shape: Shape, kind: TensorType) {
        let whole = self.size() == Some(self.stored);
        let kind = match kind.block() {
            Some(_) if whole && !kind.fits_row(shape.along(0)) => plain_type(&shape),
            _ => kind,
        };
        if kind != self.kind {
            self.data = kind.filler().into();
        }
        (self.shape, self.kind) = (shape, kind);
        // An overflowing size passes every limit, so such a mutant is declined.
        let size = self.size().unwrap_or(u64::MAX);
        self.stored = if whole { size } else { size.min(self.stored) };
    }

    pub fn reshape(&mut self, shape: Shape) {
        if shape != self.shape {
            self.recast(shape, self.kind);
        }
    }

    /// The number and the rest of a name of the form `blk.N.rest`.
    pub fn layer(&self) -> Option<(u64, &[u8])> {
        let (number, rest) = split_at_dot(self.name.strip_prefix(b"blk.")?)?;
        let digit = |sum: u64, byte: &u8| {
            sum.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into())
        };
        Some((number.iter().try_fold(0, digit)?, rest))
    }

    /// The name without layer and suffix: `attn_q` for `blk.3.attn_q.weight`.
    pub fn role(&self) -> &[u8] {
        let name = self.layer().map_or(&*self.name, |(_, rest)| rest);
        split_at_dot(name).map_or(name, |(role, _)| role)
    }

    /// The name with its last part replaced by `suffix`.
    pub fn sibling_name(&self, suffix: &str) -> Vec<u8> {
        let stem = self.name.iter().rposition(|&byte| byte == b'.').unwrap_or(self.name.len());
        [&self.name[..stem], b".", suffix.as_bytes()].concat()
    }
}

/// The smallest unquantized type that ggml computes with: its vectors have to be `f32`.
pub fn plain_type(shape: &Shape) -> TensorType {
    if shape.len() > 1 { TensorType::F16 } else { TensorType::F32 }
}

/// The parts of a name before and after its first dot.
pub fn split_at_dot(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let dot = name.iter().position(|&byte| byte == b'.')?;
    Some((&name[..dot], &name[dot + 1..]))
}

pub fn layer_name(layer: u64, rest: &[u8]) -> Vec<u8> {
    [b"blk.", layer.to_string().as_bytes(), b".", rest].concat()
}
