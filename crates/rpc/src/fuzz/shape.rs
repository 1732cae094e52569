//! Tensor types and shapes, and the strides that go with them.

use crate::{
    Profile,
    message::{Message, Slot},
    profile::Field,
};

/// Each type's elements and bytes to a block. A type's number comes from the profile.
#[rustfmt::skip]
pub const BLOCKS: &[(&str, u64, u64)] = &[
    ("f32", 1, 4), ("f16", 1, 2), ("bf16", 1, 2), ("f64", 1, 8),
    ("i8", 1, 1), ("i16", 1, 2), ("i32", 1, 4), ("i64", 1, 8),
    ("q4_0", 32, 18), ("q4_1", 32, 20), ("q5_0", 32, 22), ("q5_1", 32, 24), ("q8_0", 32, 34),
    ("q8_1", 32, 36), ("iq4_nl", 32, 18), ("mxfp4", 32, 17), ("nvfp4", 64, 36), ("q2_0", 64, 18),
    ("q1_0", 128, 18), ("q2_k", 256, 84), ("q3_k", 256, 110), ("q4_k", 256, 144),
    ("q5_k", 256, 176), ("q6_k", 256, 210), ("q8_k", 256, 292), ("iq1_s", 256, 50),
    ("iq1_m", 256, 56), ("iq2_xxs", 256, 66), ("iq2_xs", 256, 74), ("iq2_s", 256, 82),
    ("iq3_xxs", 256, 98), ("iq3_s", 256, 110), ("iq4_xs", 256, 136), ("tq1_0", 256, 54),
    ("tq2_0", 256, 66),
];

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
