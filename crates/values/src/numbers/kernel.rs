//! The loops over one block of decoded elements. They have no branches, and they take the maxima of
//! floats on the bits: numbers that are not negative sort as their bits do, and the compiler may
//! reorder a maximum of integers.

use super::vectors::Vectors;
use crucible_evidence::values::{Policy, Treatment};

const LANES: usize = 16;

/// What some pairs of elements show.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Errors {
    pub mismatches: u64,
    pub special: u64,
    pub nans: [u64; 2],
    /// The largest rank. A match has rank 0, and a worse mismatch a higher one.
    pub rank: u64,
    pub absolute: f64,
    pub relative: f64,
    /// The difference of two integers, or of two floats' [`place`]s.
    pub distance: u64,
    pub atol: f64,
    pub rtol: f64,
}

impl Errors {
    pub fn merge(&mut self, other: &Self) {
        *self = Self {
            mismatches: self.mismatches + other.mismatches,
            special: self.special + other.special,
            nans: [self.nans[0] + other.nans[0], self.nans[1] + other.nans[1]],
            rank: self.rank.max(other.rank),
            absolute: self.absolute.max(other.absolute),
            relative: self.relative.max(other.relative),
            distance: self.distance.max(other.distance),
            atol: self.atol.max(other.atol),
            rtol: self.rtol.max(other.rtol),
        };
    }
}

#[inline(always)]
fn bits(number: f64) -> i64 {
    number.to_bits().cast_signed()
}

fn number(bits: i64) -> f64 {
    f64::from_bits(bits.cast_unsigned())
}

/// A number's place among the floats whose smallest normal one is `least_normal`, as if they had 52
/// bits behind the point.
#[inline(always)]
fn place(number: f64, least_normal: f64) -> i64 {
    let size = number.abs();
    let is_normal = size >= least_normal;
    let lifted = bits(if is_normal { size } else { size + least_normal });
    let place = lifted - bits(least_normal) + if is_normal { 1 << 52 } else { 0 };
    if number < 0.0 { -place } else { place }
}

/// Writes each pair's rank, and replaces a pair that is not finite with zeros.
pub fn floats(
    vectors: Vectors,
    policy: &Policy,
    least_normal: f64,
    [reference, candidate]: [&mut [f64]; 2],
    ranks: &mut [u64],
) -> Errors {
    let (atol, rtol) = (policy.atol.get(), policy.rtol.get());
    let nans_match = policy.nan == Treatment::Equal;
    let zeros_differ = policy.signed_zero == Treatment::Differ;
    vectors.run(
        #[inline(always)]
        move || {
            let mut all = Errors::default();
            let (mut absolute, mut relative, mut needed_atol, mut needed_rtol) = (0, 0, 0, 0);
            for ((left, right), rank) in reference.iter_mut().zip(candidate).zip(ranks) {
                let (x, y) = (*left, *right);
                let is_finite = (x.abs() < f64::INFINITY) & (y.abs() < f64::INFINITY);
                let is_same = (x == y) | (nans_match & x.is_nan() & y.is_nan());
                let zeros_clash = zeros_differ & (x == y) & (bits(x) != bits(y));
                let is_special = zeros_clash | (!is_finite & !is_same);
                all.nans[0] += u64::from(x.is_nan());
                all.nans[1] += u64::from(y.is_nan());

                let (x, y) = (if is_finite { x } else { 0.0 }, if is_finite { y } else { 0.0 });
                (*left, *right) = (x, y);
                let (error, size) = ((y - x).abs(), x.abs());
                let is_mismatch = is_special | (error > atol + rtol * size);
                let severity = if is_finite { error } else { f64::INFINITY };
                *rank = if is_mismatch { severity.to_bits() + 1 } else { 0 };
                all.rank = all.rank.max(*rank);
                all.mismatches += u64::from(is_mismatch);
                all.special += u64::from(is_special);

                let distance = place(x, least_normal).abs_diff(place(y, least_normal));
                all.distance = all.distance.max(distance);
                let (share, excess) = (error / size, (error - atol) / size);
                absolute = absolute.max(bits(error));
                relative = relative.max(if size > 0.0 { bits(share) } else { 0 });
                needed_atol = needed_atol.max(bits(error - rtol * size));
                needed_rtol = needed_rtol.max(if error > atol { bits(excess) } else { 0 });
            }
            let [absolute, relative, atol, rtol] =
                [absolute, relative, needed_atol, needed_rtol].map(number);
            Errors { absolute, relative, atol, rtol, ..all }
        },
    )
}

/// A pair's rank is its difference. `values` are the reference's, for the relative error.
pub fn integers(
    vectors: Vectors,
    [reference, candidate]: [&[u64]; 2],
    values: &[f64],
    ranks: &mut [u64],
) -> Errors {
    vectors.run(
        #[inline(always)]
        move || {
            let (mut mismatches, mut distance, mut relative) = (0, 0, 0);
            for (((x, y), value), rank) in reference.iter().zip(candidate).zip(values).zip(ranks) {
                *rank = x.abs_diff(*y);
                mismatches += u64::from(*rank != 0);
                distance = distance.max(*rank);
                let share = *rank as f64 / value.abs();
                relative = relative.max(if *value != 0.0 { bits(share) } else { 0 });
            }
            let (absolute, relative) = (distance as f64, number(relative));
            Errors { mismatches, rank: distance, distance, absolute, relative, ..Errors::default() }
        },
    )
}

/// The order of the additions is fixed, so every processor gives the same sum.
pub fn dot(vectors: Vectors, left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    vectors.run(
        #[inline(always)]
        || {
            let mut lanes = [0.0; LANES];
            for (left, right) in left.iter().zip(right) {
                for lane in 0..LANES {
                    lanes[lane] += left[lane] * right[lane];
                }
            }
            sums = lanes;
        },
    );
    left_rest.iter().zip(right_rest).map(|(x, y)| x * y).chain(sums).sum()
}
