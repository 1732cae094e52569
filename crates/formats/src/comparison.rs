//! What a target compared, and whether a file holds it.

use foldhash::HashMap;

use crate::shared::integers::low_bytes;

/// Two operands: one that may have come from the input, and the one that it was held against.
/// Where the direction is unknown, try [`Comparison::flipped`] too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison<'a> {
    /// `width` is in bytes: 1, 2, 4 or 8. Bits above it are ignored.
    Integers { observed: u64, wanted: u64, width: u8 },
    /// Whole strings, without a terminating NUL.
    Bytes { observed: &'a [u8], wanted: &'a [u8] },
}

impl Comparison<'_> {
    /// The same operands in the other roles.
    #[must_use]
    pub fn flipped(self) -> Self {
        match self {
            Self::Integers { observed, wanted, width } => {
                Self::Integers { observed: wanted, wanted: observed, width }
            }
            Self::Bytes { observed, wanted } => Self::Bytes { observed: wanted, wanted: observed },
        }
    }
}

/// The values that a document's fields hold, for filtering many comparisons quickly.
#[derive(Clone, Debug, Default)]
pub struct Operands<'a> {
    /// Sorted by reversed bytes, so that values with the same low bytes are neighbours.
    integers: Vec<u64>,
    strings: HashMap<&'a [u8], u32>,
}

impl<'a> Operands<'a> {
    /// Indexes a document's values. Signed integers are given sign-extended.
    pub fn new(mut integers: Vec<u64>, strings: HashMap<&'a [u8], u32>) -> Self {
        integers.sort_unstable_by_key(|value| value.swap_bytes());
        integers.dedup();
        Self { integers, strings }
    }

    /// Whether some field holds the comparison's observed operand.
    pub fn holds(&self, comparison: Comparison<'_>) -> bool {
        match comparison {
            Comparison::Integers { observed, width, .. } => self.holds_integer(observed, width),
            Comparison::Bytes { observed, .. } => self.holds_bytes(observed),
        }
    }

    /// Whether some field's low `width` bytes are those of `value`.
    pub fn holds_integer(&self, value: u64, width: u8) -> bool {
        let key = |value: u64| low_bytes(value, width).swap_bytes();
        self.integers.binary_search_by_key(&key(value), |&held| key(held)).is_ok()
    }

    /// Whether some name or string value is exactly `value`.
    pub fn holds_bytes(&self, value: &[u8]) -> bool {
        self.strings.contains_key(value)
    }

    /// How many names and string values are exactly `value`.
    pub fn count_bytes(&self, value: &[u8]) -> u32 {
        self.strings.get(value).copied().unwrap_or(0)
    }
}
