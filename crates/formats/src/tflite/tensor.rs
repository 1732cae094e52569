//! Tensor types, and tensors that are yet to be added to a graph.

use crate::Rng;
use crate::flatbuffers::{Data, Element, Form, Node, Scalar};

/// No edit makes a constant longer than this.
pub const MAX_CONSTANT_LEN: usize = 4096;
/// The scale of a quantized tensor, which some operators demand.
pub const SCALE: f64 = 1.0 / 128.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TensorType(pub i64);

impl TensorType {
    pub const F32: Self = Self(0);
    pub const I32: Self = Self(2);
    pub const U8: Self = Self(3);
    pub const I64: Self = Self(4);
    pub const STRING: Self = Self(5);
    pub const BOOL: Self = Self(6);
    pub const I16: Self = Self(7);
    pub const I8: Self = Self(9);
    /// How many types there are.
    pub const CODES: i64 = 23;
    /// A letter for each of the first types: `float`, half (`e`), `int`, `uint8`, `long`, `string`,
    /// bool (`z`), int16 (`h`), `complex`, int8 (`b`) and `double`.
    pub const LETTERS: &str = "feiulszhcbd";

    pub fn of(tensor: &Node<'_>) -> Self {
        Self(tensor.int("type"))
    }

    pub fn lettered(letter: char) -> Option<Self> {
        Self::LETTERS.find(letter).map(|code| Self(code as i64))
    }

    /// The numbers that it is stored as, and how many bits an element takes.
    fn storage(self) -> (Scalar, usize) {
        match self.0 {
            0 => (Scalar::Float(4), 32),
            1 | 18 => (Scalar::Float(2), 16),
            2 | 15 => (Scalar::Signed(4), 32),
            4 | 12 => (Scalar::Signed(8), 64),
            6 => (Scalar::Bool, 8),
            7 | 16 => (Scalar::Signed(2), 16),
            8 => (Scalar::Float(4), 64),
            10 => (Scalar::Float(8), 64),
            11 => (Scalar::Float(8), 128),
            17 | 20 => (Scalar::Unsigned(1), 4),
            19 => (Scalar::Unsigned(1), 2),
            _ => (Scalar::Unsigned(1), 8),
        }
    }

    pub fn scalar(self) -> Scalar {
        self.storage().0
    }

    pub fn is_quantized(self) -> bool {
        matches!(self, Self::U8 | Self::I8 | Self::I16)
    }

    pub fn zero_point(self) -> i64 {
        if self == Self::U8 { 128 } else { 0 }
    }

    /// Data for a constant: `values` over and over, or random numbers if there are none.
    pub fn data(self, rng: &mut Rng, shape: &[i64], values: &[i64]) -> Option<Vec<u8>> {
        let count = elements(shape).filter(|&count| count <= MAX_CONSTANT_LEN)?;
        if self == Self::STRING {
            return (count <= MAX_CONSTANT_LEN / 8).then(|| strings(rng, count));
        }
        let (scalar, bits) = self.storage();
        let len = Some((count * bits).div_ceil(8)).filter(|&len| len <= MAX_CONSTANT_LEN)?;
        let cells = (0..len / usize::from(scalar.width())).map(|at| match scalar {
            _ if !values.is_empty() => scalar.bits_of(values[at % values.len()]),
            Scalar::Float(_) => scalar.bits_of_float(f64::from(rng.i8(-8..=8)) / 4.0),
            Scalar::Bool => rng.u64(..2),
            Scalar::Unsigned(_) => rng.u64(..256),
            Scalar::Signed(_) => rng.u64(1..=3),
        });
        Some(Data::from_cells(Form::Vector, Element::of(scalar), cells).bytes.into())
    }
}

/// A count, the start of each string and the end of the last, then the strings.
fn strings(rng: &mut Rng, count: usize) -> Vec<u8> {
    let starts = (0..=count).map(|index| 4 * (count + 2) + 3 * index);
    let mut data: Vec<_> =
        [count].into_iter().chain(starts).flat_map(|word| (word as u32).to_le_bytes()).collect();
    for _ in 0..count {
        data.extend([rng.lowercase() as u8, b' ', rng.lowercase() as u8]);
    }
    data
}

pub fn elements(shape: &[i64]) -> Option<usize> {
    shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size.try_into().ok()?))
}

pub fn shape_of(tensor: &Node<'_>) -> Vec<i64> {
    tensor.ints("shape").collect()
}

pub fn quantize(tensor: &mut Node<'_>, scale: f64, zero_point: i64, channels: usize) -> Option<()> {
    let quantization = tensor.entry("quantization")?;
    quantization.set_floats("scale", std::iter::repeat_n(scale, channels))?;
    quantization.set_ints("zero_point", std::iter::repeat_n(zero_point, channels))
}

#[derive(Clone)]
pub struct NewTensor {
    pub kind: TensorType,
    pub shape: Vec<i64>,
    /// The scale and the zero point.
    pub quantization: Option<(f64, i64)>,
    /// The axis along which each channel has them.
    pub channel_axis: Option<usize>,
    pub data: Option<Vec<u8>>,
    pub is_variable: bool,
}

impl NewTensor {
    pub fn new(kind: TensorType, shape: Vec<i64>) -> Self {
        let quantization = kind.is_quantized().then(|| (SCALE, kind.zero_point()));
        Self { kind, shape, quantization, channel_axis: None, data: None, is_variable: false }
    }
}
