//! The figures of one pair of tensors, gathered a chunk at a time.

use super::{
    decode,
    kernel::{self, Errors},
    vectors::Vectors,
};
use crate::element::{Element, Float};
use crucible_evidence::values::{Figures, Mismatch, Picture, Policy};

/// Few enough elements that a block stays in the first cache.
const BLOCK: usize = 512;

/// Two tensors of one shape, whose elements come in the same order.
pub struct Comparison<'a> {
    /// Two floats, or twice the same type.
    pub types: [Element; 2],
    pub elements: u64,
    pub shape: &'a [u64],
    pub fortran_order: bool,
    pub policy: &'a Policy,
    pub draws: bool,
}

/// A pair of elements as they are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Spot {
    position: u64,
    bytes: [[u8; 8]; 2],
}

#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    errors: Errors,
    first: Option<Spot>,
    worst: Option<Spot>,
    product: f64,
    squares: [f64; 2],
    pub picture: Option<Box<Picture>>,
}

impl Tally {
    /// Adds the chunk that follows.
    pub fn merge(&mut self, next: Self) {
        self.first = self.first.or(next.first);
        if next.errors.rank > self.errors.rank {
            self.worst = next.worst;
        }
        self.errors.merge(&next.errors);
        self.product += next.product;
        self.squares = [0, 1].map(|side| self.squares[side] + next.squares[side]);
        match (&mut self.picture, next.picture) {
            (Some(picture), Some(more)) => picture.merge(&more),
            (none @ None, more) => *none = more,
            (Some(_), None) => {}
        }
    }

    pub fn has_mismatch(&self) -> bool {
        self.first.is_some()
    }
}

pub fn count_nans(element: Element, bytes: &[u8]) -> u64 {
    let mut values = [0.0; BLOCK];
    let nans = bytes.chunks(BLOCK * element.width()).map(|block| {
        let values = &mut values[..block.len() / element.width()];
        decode::values(Vectors::widest(), element, block, values);
        values.iter().filter(|value| value.is_nan()).count() as u64
    });
    if element.float().is_some() { nans.sum() } else { 0 }
}

impl Comparison<'_> {
    /// That of the type with the fewest bits behind the point.
    fn precision(&self) -> Option<(u32, i32)> {
        self.types.iter().filter_map(|it| it.float()).map(Float::precision).min()
    }

    /// `start` is the position of the chunks' first element.
    pub fn tally(&self, start: u64, chunks: [&[u8]; 2]) -> Tally {
        self.tally_with(Vectors::widest(), start, chunks)
    }

    fn tally_with(&self, vectors: Vectors, start: u64, chunks: [&[u8]; 2]) -> Tally {
        let (mut tally, widths) = (Tally::default(), self.types.map(Element::width));
        let (mut values, mut keys, mut ranks) = ([[0.0; BLOCK]; 2], [[0; BLOCK]; 2], [0; BLOCK]);
        let least_normal = self.precision().map(|(_, lowest)| ((1023 + lowest) as u64) << 52);
        let blocks = chunks[0].chunks(BLOCK * widths[0]).zip(chunks[1].chunks(BLOCK * widths[1]));
        for (start, (left, right)) in (start..).step_by(BLOCK).zip(blocks) {
            let len = left.len() / widths[0];
            let ([x, y], ranks) = (values.each_mut().map(|it| &mut it[..len]), &mut ranks[..len]);
            decode::values(vectors, self.types[0], left, x);
            if self.types[0] == self.types[1] && left == right {
                // The sum is needed anyway, and a NaN anywhere in the block would show in it.
                let square = kernel::dot(vectors, x, x);
                if square.is_finite() {
                    tally.product += square;
                    tally.squares = tally.squares.map(|sum| sum + square);
                    continue;
                }
            }
            decode::values(vectors, self.types[1], right, y);
            let errors = match least_normal {
                Some(bits) => {
                    kernel::floats(vectors, self.policy, f64::from_bits(bits), [x, y], ranks)
                }
                None => {
                    let [a, b] = keys.each_mut().map(|it| &mut it[..len]);
                    decode::biased(vectors, self.types[0], left, a);
                    decode::biased(vectors, self.types[1], right, b);
                    kernel::integers(vectors, [a, b], x, ranks)
                }
            };
            tally.product += kernel::dot(vectors, x, y);
            tally.squares[0] += kernel::dot(vectors, x, x);
            tally.squares[1] += kernel::dot(vectors, y, y);
            if errors.rank > tally.errors.rank {
                let spot = |at| Spot {
                    position: start + at as u64,
                    bytes: [padded(left, at, widths[0]), padded(right, at, widths[1])],
                };
                tally.first = tally.first.or_else(|| ranks.iter().position(|&it| it > 0).map(spot));
                tally.worst = ranks.iter().position(|&it| it == errors.rank).map(spot);
            }
            tally.errors.merge(&errors);
            if self.draws && (errors.rank > 0 || errors.absolute > 0.0) {
                let picture = tally.picture.get_or_insert_with(|| self.blank_picture().into());
                for (at, &rank) in ranks.iter().enumerate() {
                    let error = match (least_normal, rank) {
                        (None, _) => rank as f64,
                        (Some(_), 0) => (y[at] - x[at]).abs(),
                        (Some(_), _) => f64::from_bits(rank - 1),
                    };
                    picture.add(start + at as u64, error, rank > 0);
                }
            }
        }
        tally
    }

    /// The axes, from the one whose index changes fastest.
    fn axes(&self) -> impl Iterator<Item = usize> {
        let rank = self.shape.len();
        (0..rank).map(move |axis| if self.fortran_order { axis } else { rank - 1 - axis })
    }

    fn blank_picture(&self) -> Picture {
        let width = self.axes().map(|axis| self.shape[axis]).find(|&size| size > 1);
        Picture::new(self.elements, width.unwrap_or(1))
    }

    fn mismatch(&self, Spot { mut position, bytes }: Spot) -> Mismatch {
        let mut index = vec![0; self.shape.len()];
        for axis in self.axes() {
            (index[axis], position) = (position % self.shape[axis], position / self.shape[axis]);
        }
        let [reference, candidate] = [0, 1].map(|side| shown(self.types[side], bytes[side]));
        Mismatch { index, reference, candidate }
    }

    pub fn figures(&self, tally: Tally) -> Figures {
        let Tally { errors, first, worst, product, squares, picture } = tally;
        // The rule rounds as it adds and multiplies, so a computed tolerance gets a margin.
        let passing = |needed: f64, margin: u32| {
            let needed = (0..margin).fold(needed, |it, _| it.next_up());
            let can_help = self.precision().is_some() && errors.special == 0;
            (can_help && errors.mismatches > 0 && needed.is_finite()).then_some(needed)
        };
        let lengths = squares[0].sqrt() * squares[1].sqrt();
        Figures {
            elements: self.elements,
            mismatches: errors.mismatches,
            special_mismatches: errors.special,
            reference_nans: errors.nans[0],
            candidate_nans: errors.nans[1],
            first: first.map(|spot| self.mismatch(spot)),
            worst: worst.map(|spot| self.mismatch(spot)),
            max_absolute_error: errors.absolute,
            max_relative_error: errors.relative,
            max_ulp_error: match self.precision() {
                Some((mantissa, _)) => errors.distance.div_ceil(1 << (52 - mantissa)),
                None => errors.distance,
            },
            cosine_similarity: (squares.iter().all(|sum| sum.is_normal()))
                .then(|| (product / lengths).clamp(-1.0, 1.0)),
            passing_atol: passing(errors.atol, u32::from(self.policy.rtol.get() > 0.0)),
            passing_rtol: passing(errors.rtol, 4),
            picture,
        }
    }
}

fn padded(bytes: &[u8], at: usize, width: usize) -> [u8; 8] {
    let mut element = [0; 8];
    element[..width].copy_from_slice(&bytes[at * width..][..width]);
    element
}

fn shown(element: Element, bytes: [u8; 8]) -> String {
    let (mut value, bias) = ([0.0], decode::bias(element));
    decode::values(Vectors::widest(), element, &bytes, &mut value);
    match element {
        Element::Bool => (bytes[0] != 0).to_string(),
        Element::Float(Float::F64) => format!("{:?}", value[0]),
        Element::Float(_) => format!("{:?}", value[0] as f32),
        _ => (i128::from(u64::from_le_bytes(bytes) ^ bias) - i128::from(bias)).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_set_of_instructions_gives_the_same_tally() {
        let (mut rng, policy) = (fastrand::Rng::with_seed(1), &Policy::default());
        for name in ["F64", "F32", "F16", "BF16", "F8_E4M3", "F8_E8M0", "I8", "I64", "U64"] {
            let (element, _) = Element::of_safetensors(name).unwrap();
            let left: Vec<u8> = (0..1500 * element.width()).map(|_| rng.u8(..)).collect();
            let mut right = left.clone();
            right[700 * element.width()..].iter_mut().step_by(7).for_each(|it| *it = rng.u8(..));
            let comparison = Comparison {
                types: [element; 2],
                elements: 1500,
                shape: &[30, 50],
                fortran_order: false,
                policy,
                draws: true,
            };
            let tally =
                |vectors| format!("{:?}", comparison.tally_with(vectors, 0, [&left, &right]));
            assert!(comparison.tally(0, [&left, &right]).has_mismatch());
            assert!(Vectors::available().all(|it| tally(it) == tally(Vectors::widest())), "{name}");
        }
    }
}
