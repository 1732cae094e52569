//! The records that `runtime/comparisons.c` writes.

/// Two operands that the target compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison<'a> {
    Integers {
        /// Stands for the comparing instruction, within one start of the target.
        site: u32,
        /// In bytes.
        width: u8,
        left_is_constant: bool,
        left: u64,
        right: u64,
    },
    Bytes {
        site: u32,
        left: &'a [u8],
        right: &'a [u8],
    },
}

const VARIABLES: u8 = 0;
const CONSTANT: u8 = 1;

impl<'a> Comparison<'a> {
    pub(super) fn take(log: &mut &'a [u8]) -> Option<Self> {
        let (&[kind, width, left_length, right_length], rest) = log.split_first_chunk()?;
        let (site, rest) = rest.split_first_chunk()?;
        let (left, rest) = rest.split_at_checked(left_length.into())?;
        let (right, rest) = rest.split_at_checked(right_length.into())?;
        *log = rest;
        let site = u32::from_ne_bytes(*site);
        let number = |bytes: &[u8]| bytes.try_into().ok().map(u64::from_ne_bytes);
        Some(match kind {
            VARIABLES | CONSTANT => Self::Integers {
                site,
                width: width.clamp(1, 8),
                left_is_constant: kind == CONSTANT,
                left: number(left)?,
                right: number(right)?,
            },
            _ => Self::Bytes { site, left, right },
        })
    }
}
