//! Tensor types and shapes, and the strides that go with them.

use crate::{
    Profile,
    message::{Message, Slot},
    profile::Field,
};
use std::sync::LazyLock;

/// With the commoner ones twice, to be drawn from.
pub const FLOATS: [&str; 5] = ["f32", "f32", "f16", "f16", "bf16"];

/// Each type's elements and bytes to a block: the usual floats, the other plain types, and then the
/// quantized ones. A type's number comes from the profile, which has its name in lower case.
pub static BLOCKS: LazyLock<Vec<(String, u64, u64)>> = LazyLock::new(|| {
    let mut blocks: Vec<_> = crucible_formats::ggml_blocks().collect();
    blocks.sort_by_key(|block| (!FLOATS.contains(&block.name), block.elements > 1));
    blocks.iter().map(|it| (it.name.to_lowercase(), it.elements, it.bytes)).collect()
});

pub fn block(kind: &str) -> Option<(u64, u64)> {
    BLOCKS.iter().find(|block| block.0 == kind).map(|&(_, elements, bytes)| (elements, bytes))
}

#[derive(Clone, Copy)]
pub struct Shape<'k> {
    pub kind: &'k str,
    pub dimensions: [u64; 4],
}

impl Shape<'_> {
    /// The strides of a contiguous tensor, and then its size.
    fn strides(&self) -> Option<[u64; 5]> {
        let ((elements, bytes), [a, b, c, d]) = (block(self.kind)?, self.dimensions);
        let row = (a / elements).checked_mul(bytes)?;
        let matrix = row.checked_mul(b)?;
        Some([bytes, row, matrix, matrix.checked_mul(c)?, matrix.checked_mul(c)?.checked_mul(d)?])
    }

    pub fn size(&self) -> Option<u64> {
        Some(self.strides()?[4])
    }
}

/// The tensor that starts somewhere in a message.
pub struct Tensor<'m> {
    pub profile: &'m Profile,
    pub message: &'m mut Message,
    pub start: usize,
}

impl<'m> Tensor<'m> {
    pub fn field(&self, name: &str) -> Option<&'m Field> {
        self.profile.tensor.field(name)
    }

    pub fn slot(&self, name: &str, index: usize) -> Option<Slot> {
        self.field(name)?.slots(self.start).nth(index)
    }

    pub fn get(&self, name: &str, index: usize) -> Option<u64> {
        Some(self.message.get(self.slot(name, index)?))
    }

    /// Sets the field's first elements.
    pub fn set(&mut self, name: &str, values: &[u64]) -> Option<()> {
        let slots = self.field(name)?.slots(self.start);
        slots.zip(values).for_each(|(slot, &value)| self.message.set(slot, value));
        Some(())
    }

    pub fn four(&self, name: &str) -> Option<[u64; 4]> {
        Some([self.get(name, 0)?, self.get(name, 1)?, self.get(name, 2)?, self.get(name, 3)?])
    }

    pub fn shape(&self) -> Option<Shape<'m>> {
        let number = self.get("type", 0)?;
        let (kind, _) = self.profile.types.iter().find(|&(_, &value)| value == number)?;
        Some(Shape { kind, dimensions: self.four("ne")? })
    }

    pub fn reshape(&mut self, shape: Shape<'_>) -> Option<()> {
        self.set("type", &[*self.profile.types.get(shape.kind)?])?;
        self.set("ne", &shape.dimensions)?;
        self.set("nb", &shape.strides()?[..4])
    }
}
