//! One operand of a comparison, to be put in the place of the other.

use crucible_formats::{Comparison, Rng};
use crucible_process::forkserver::Comparison as Logged;

const PLACES_PER_VALUE: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Swap {
    Integers { observed: u64, wanted: u64, width: u8 },
    Bytes { observed: Vec<u8>, wanted: Vec<u8> },
}

/// Either operand may be the one from the input, unless it is a constant.
pub fn directions(logged: Logged<'_>) -> impl Iterator<Item = (u32, Comparison<'_>)> {
    let (site, comparison, both) = match logged {
        Logged::Integers { site, width, left_is_constant, left, right } => {
            (site, Comparison::Integers { observed: right, wanted: left, width }, !left_is_constant)
        }
        Logged::Bytes { site, left, right } => {
            (site, Comparison::Bytes { observed: right, wanted: left }, true)
        }
    };
    [Some((site, comparison)), both.then(|| (site, comparison.flipped()))].into_iter().flatten()
}

impl From<Comparison<'_>> for Swap {
    fn from(comparison: Comparison<'_>) -> Self {
        match comparison {
            Comparison::Integers { observed, wanted, width } => {
                Self::Integers { observed, wanted, width }
            }
            Comparison::Bytes { observed, wanted } => {
                Self::Bytes { observed: observed.into(), wanted: wanted.into() }
            }
        }
    }
}

impl Swap {
    pub fn comparison(&self) -> Comparison<'_> {
        match *self {
            Self::Integers { observed, wanted, width } => {
                Comparison::Integers { observed, wanted, width }
            }
            Self::Bytes { ref observed, ref wanted } => Comparison::Bytes { observed, wanted },
        }
    }

    /// Copies of `input` in which one occurrence of the observed operand is the wanted one.
    pub fn patches(&self, input: &[u8], rng: &mut Rng) -> Vec<Vec<u8>> {
        let spellings = match self {
            Self::Bytes { observed, wanted } => vec![(observed.clone(), wanted.clone())],
            Self::Integers { observed, wanted, .. } => {
                // The target may have widened the value, so only the bytes that matter are sought.
                let width =
                    (8 - (observed | wanted).leading_zeros() as usize / 8).next_power_of_two();
                let little = |value: &u64| value.to_le_bytes()[..width].to_vec();
                let big = |value: &u64| value.to_be_bytes()[8 - width..].to_vec();
                let mut both =
                    vec![(little(observed), little(wanted)), (big(observed), big(wanted))];
                both.dedup();
                both
            }
        };
        let mut patches = Vec::new();
        for (observed, wanted) in spellings {
            // Occurrences may overlap, as in a run of equal bytes. Fields near the start matter most.
            let places: Vec<usize> = (0..input.len())
                .filter(|&at| input[at..].starts_with(&observed))
                .take(64 * PLACES_PER_VALUE)
                .collect();
            let (first, rest) = places.split_at(places.len().min(PLACES_PER_VALUE / 2));
            for &at in first.iter().chain(rng.choose_multiple(rest, PLACES_PER_VALUE / 2)) {
                patches.push([&input[..at], &wanted, &input[at + observed.len()..]].concat());
            }
        }
        patches
    }
}
