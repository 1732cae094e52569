//! Metadata values.

use std::borrow::Cow;

use super::array::Array;
use crate::shared::integers::{low_bytes, sign_extend};

/// A value's type. The discriminant is its code in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F32,
    Bool,
    String,
    Array,
    U64,
    I64,
    F64,
}

impl Kind {
    pub const ALL: [Self; 13] = {
        use Kind::*;
        [U8, I8, U16, I16, U32, I32, F32, Bool, String, Array, U64, I64, F64]
    };

    pub fn from_code(code: u64) -> Option<Self> {
        Self::ALL.get(usize::try_from(code).ok()?).copied()
    }

    /// The size in bytes, for the kinds that have a fixed one.
    pub fn width(self) -> Option<u8> {
        match self {
            Self::U8 | Self::I8 | Self::Bool => Some(1),
            Self::U16 | Self::I16 => Some(2),
            Self::U32 | Self::I32 | Self::F32 => Some(4),
            Self::U64 | Self::I64 | Self::F64 => Some(8),
            Self::String | Self::Array => None,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_integer(self) -> bool {
        self.is_signed() || matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }
}

/// A number or a boolean, kept as its bits so that every NaN is written back as it was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub kind: Kind,
    pub bits: u64,
}

impl Number {
    /// Converts `value` to `kind`; an integer that does not fit wraps.
    pub fn from_integer(kind: Kind, value: u64) -> Self {
        match kind {
            Kind::F32 | Kind::F64 => Self::from_float(kind, value as i64 as f64),
            Kind::Bool => Self { kind, bits: u64::from(value != 0) },
            _ => Self { kind, bits: low_bytes(value, kind.width().unwrap_or(8)) },
        }
    }

    pub fn from_float(kind: Kind, value: f64) -> Self {
        match kind {
            Kind::F32 => Self { kind, bits: (value as f32).to_bits().into() },
            Kind::F64 => Self { kind, bits: value.to_bits() },
            _ => Self::from_integer(kind, value as i64 as u64),
        }
    }

    pub fn width(self) -> u8 {
        self.kind.width().unwrap_or(8)
    }

    /// The value of an integer, sign-extended if it is signed.
    pub fn integer(self) -> Option<u64> {
        match self.kind {
            kind if kind.is_signed() => Some(sign_extend(self.bits, self.width())),
            kind => kind.is_integer().then_some(self.bits),
        }
    }

    pub fn float(self) -> f64 {
        match self.kind {
            Kind::F32 => f32::from_bits(self.bits as u32).into(),
            Kind::F64 => f64::from_bits(self.bits),
            _ => self.integer().unwrap_or(self.bits) as i64 as f64,
        }
    }

    pub fn converted(self, kind: Kind) -> Self {
        match self.integer() {
            Some(value) => Self::from_integer(kind, value),
            None => Self::from_float(kind, self.float()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Number(Number),
    String(Cow<'a, [u8]>),
    Array(Array<'a>),
}

impl<'a> Value<'a> {
    pub fn of(kind: Kind, value: u64) -> Self {
        Self::Number(Number::from_integer(kind, value))
    }

    pub fn u32(value: u64) -> Self {
        Self::of(Kind::U32, value)
    }

    pub fn f32(value: f64) -> Self {
        Self::Number(Number::from_float(Kind::F32, value))
    }

    pub fn text(text: &'a str) -> Self {
        Self::String(text.as_bytes().into())
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Number(number) => number.kind,
            Self::String(_) => Kind::String,
            Self::Array(_) => Kind::Array,
        }
    }

    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn integer(&self) -> Option<u64> {
        self.number()?.integer()
    }

    pub fn string(&self) -> Option<&[u8]> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn array(&self) -> Option<&Array<'a>> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    pub fn array_mut(&mut self) -> Option<&mut Array<'a>> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    /// Whether this is an array of arrays, which the format allows and llama.cpp does not.
    pub fn is_nested(&self) -> bool {
        self.array().is_some_and(|array| array.element == Kind::Array)
    }

    /// Replaces this integer, or each element of this array, where it equals `old`.
    pub fn replace_integer(&mut self, old: u64, new: u64) {
        let swap = |value: Self| match value.integer() {
            Some(held) if held == old => Self::of(value.kind(), new),
            _ => value,
        };
        match self {
            Self::Number(number) => *self = swap(Self::Number(*number)),
            Self::Array(array) if array.element.is_integer() => {
                let numbers = array.iter().filter_map(|value| value.number());
                *array =
                    Array::new(array.order, array.element, numbers.map(Self::Number).map(swap));
            }
            _ => {}
        }
    }
}
