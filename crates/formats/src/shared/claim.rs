//! Counts and offsets that a file states wrongly.

/// How a stated number relates to the true one, so that a wrong one stays wrong in the same way
/// while the structure around it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// A near miss, which follows the true number.
    OffBy(i32),
    /// A wild number, where the very value is likely to matter.
    Fixed(u64),
}

impl Claim {
    pub const TRUE: Self = Self::OffBy(0);

    pub fn new(stated: u64, actual: u64) -> Self {
        i16::try_from(stated.wrapping_sub(actual) as i64)
            .map_or(Self::Fixed(stated), |error| Self::OffBy(error.into()))
    }

    pub fn stated(self, actual: u64) -> u64 {
        match self {
            Self::OffBy(error) => actual.wrapping_add_signed(error.into()),
            Self::Fixed(stated) => stated,
        }
    }
}
