//! Numbers, structs, strings and vectors of numbers: everything that holds no offset.

use std::borrow::Cow;

use crate::shared::integers::sign_extend;
use crate::shared::wire::{ByteOrder, Reader, Sink};

/// A type of number, with its width in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Signed(u8),
    Unsigned(u8),
    Float(u8),
}

impl Scalar {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "byte" | "int8" => Self::Signed(1),
            "ubyte" | "uint8" => Self::Unsigned(1),
            "short" | "int16" => Self::Signed(2),
            "ushort" | "uint16" => Self::Unsigned(2),
            "int" | "int32" => Self::Signed(4),
            "uint" | "uint32" => Self::Unsigned(4),
            "long" | "int64" => Self::Signed(8),
            "ulong" | "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Float(4),
            "double" | "float64" => Self::Float(8),
            _ => return None,
        })
    }

    pub const fn width(self) -> u8 {
        match self {
            Self::Bool => 1,
            Self::Signed(width) | Self::Unsigned(width) | Self::Float(width) => width,
        }
    }

    pub fn bits_of_float(self, value: f64) -> u64 {
        match self {
            Self::Float(8) => value.to_bits(),
            Self::Float(4) => (value as f32).to_bits().into(),
            // The high half of a single is exact as a bfloat16, and an ordinary number as a half.
            Self::Float(_) => ((value as f32).to_bits() >> 16).into(),
            _ => value as i64 as u64,
        }
    }

    pub fn bits_of(self, value: i64) -> u64 {
        if matches!(self, Self::Float(_)) { self.bits_of_float(value as f64) } else { value as u64 }
    }
}

/// A number, or a struct seen as a row of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub scalar: Scalar,
    /// In bytes, and never zero.
    pub size: usize,
    pub align: u8,
    /// The enumeration in the schema that names its values.
    pub names: Option<u16>,
}

impl Element {
    pub const BYTE: Self = Self::of(Scalar::Unsigned(1));

    pub const fn of(scalar: Scalar) -> Self {
        let align = scalar.width();
        Self { scalar, size: align as usize, align, names: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// One element inside its table.
    Inline,
    Vector,
    /// A vector of bytes with a zero after it.
    Text,
}

#[derive(Clone, Debug)]
pub struct Data<'a> {
    pub form: Form,
    pub element: Element,
    pub bytes: Cow<'a, [u8]>,
}

impl<'a> Data<'a> {
    pub fn text(bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { form: Form::Text, element: Element::BYTE, bytes: bytes.into() }
    }

    pub fn from_cells(form: Form, element: Element, cells: impl IntoIterator<Item = u64>) -> Self {
        let mut bytes = Vec::new();
        for bits in cells {
            bytes.uint(ByteOrder::Little, bits, element.scalar.width());
        }
        Self { form, element, bytes: bytes.into() }
    }

    pub fn elements(&self) -> usize {
        self.bytes.len() / self.element.size
    }

    /// How many numbers it holds: more than its elements if those are structs.
    pub fn cell_count(&self) -> usize {
        self.bytes.len() / usize::from(self.element.scalar.width())
    }

    /// The bits of a number, sign-extended if it is signed.
    pub fn cell(&self, index: usize) -> Option<u64> {
        let width = self.element.scalar.width();
        let rest = self.bytes.get(index * usize::from(width)..)?;
        let bits = Reader { rest, order: ByteOrder::Little }.uint(width)?;
        let is_signed = matches!(self.element.scalar, Scalar::Signed(_));
        Some(if is_signed { sign_extend(bits, width) } else { bits })
    }

    pub fn cells(&self) -> impl Iterator<Item = u64> {
        (0..).map_while(|index| self.cell(index))
    }

    pub fn set_cell(&mut self, index: usize, bits: u64) -> Option<()> {
        let width = usize::from(self.element.scalar.width());
        let cell = self.bytes.to_mut().get_mut(index * width..(index + 1) * width)?;
        cell.copy_from_slice(&bits.to_le_bytes()[..width]);
        Some(())
    }

    /// Cuts the elements short or repeats them, unless that takes more than `max_len` bytes.
    pub fn resize(&mut self, elements: usize, max_len: usize) -> Option<()> {
        let len = elements.checked_mul(self.element.size).filter(|&len| len <= max_len)?;
        let mut bytes = Vec::with_capacity(len);
        Sink::repeat(&mut bytes, &self.bytes, len as u64);
        self.bytes = bytes.into();
        Some(())
    }
}
