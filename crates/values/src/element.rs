//! The types of element that can be compared.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Bool,
    /// With its width in bytes.
    Signed(u8),
    Unsigned(u8),
    Float(Float),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    F64,
    F32,
    F16,
    Bf16,
    /// No infinities, and one NaN of each sign.
    E4M3,
    E5M2,
    /// No infinities, and the only NaN in the place of the negative zero.
    E4M3Fnuz,
    E5M2Fnuz,
    /// Powers of two only.
    E8M0,
}

impl Float {
    /// The bits behind the point, and the exponent of the smallest normal number.
    pub fn precision(self) -> (u32, i32) {
        match self {
            Self::F64 => (52, -1022),
            Self::F32 => (23, -126),
            Self::F16 => (10, -14),
            Self::Bf16 => (7, -126),
            Self::E4M3 => (3, -6),
            Self::E5M2 => (2, -14),
            Self::E4M3Fnuz => (3, -7),
            Self::E5M2Fnuz => (2, -15),
            Self::E8M0 => (0, -127),
        }
    }
}

/// safetensors' name of each type, and NumPy's where it has one.
const NAMES: &[(&str, Option<&str>, Element)] = &[
    ("F32", Some("<f4"), Element::Float(Float::F32)),
    ("F16", Some("<f2"), Element::Float(Float::F16)),
    ("F64", Some("<f8"), Element::Float(Float::F64)),
    ("BOOL", Some("|b1"), Element::Bool),
    ("I8", Some("|i1"), Element::Signed(1)),
    ("I16", Some("<i2"), Element::Signed(2)),
    ("I32", Some("<i4"), Element::Signed(4)),
    ("I64", Some("<i8"), Element::Signed(8)),
    ("U8", Some("|u1"), Element::Unsigned(1)),
    ("U16", Some("<u2"), Element::Unsigned(2)),
    ("U32", Some("<u4"), Element::Unsigned(4)),
    ("U64", Some("<u8"), Element::Unsigned(8)),
    ("BF16", None, Element::Float(Float::Bf16)),
    ("F8_E4M3", None, Element::Float(Float::E4M3)),
    ("F8_E5M2", None, Element::Float(Float::E5M2)),
    ("F8_E4M3FNUZ", None, Element::Float(Float::E4M3Fnuz)),
    ("F8_E5M2FNUZ", None, Element::Float(Float::E5M2Fnuz)),
    ("F8_E8M0", None, Element::Float(Float::E8M0)),
];

impl Element {
    /// `None` also for a type that leaves its byte order to the machine that reads it.
    pub fn of_numpy(descr: &str) -> Option<Self> {
        let (order, code) = descr.split_at_checked(1)?;
        let (.., element) = NAMES.iter().find(|it| it.1.is_some_and(|name| &name[1..] == code))?;
        (matches!(order, "<" | ">") || order == "|" && element.width() == 1).then_some(*element)
    }

    /// With the name under which it is reported, which lets it equal NumPy's.
    pub fn of_safetensors(dtype: &str) -> Option<(Self, &'static str)> {
        let &(own, numpy, element) = NAMES.iter().find(|(name, ..)| *name == dtype)?;
        Some((element, numpy.unwrap_or(own)))
    }

    pub fn width(self) -> usize {
        match self {
            Self::Signed(width) | Self::Unsigned(width) => width.into(),
            Self::Float(Float::F64) => 8,
            Self::Float(Float::F32) => 4,
            Self::Float(Float::F16 | Float::Bf16) => 2,
            Self::Float(_) | Self::Bool => 1,
        }
    }

    pub fn float(self) -> Option<Float> {
        if let Self::Float(float) = self { Some(float) } else { None }
    }
}
