//! Working out the sizes and operands that a [recipe](super::recipes) describes.

use super::tensor::{NewTensor, SCALE, TensorType, elements};
use crate::Rng;
use crate::shared::{one_in, pick};

/// No recipe makes a tensor with more elements than this.
const MAX_ELEMENTS: usize = 1 << 13;

/// One operand of a recipe, taken apart.
#[derive(Clone, Copy)]
pub struct Operand {
    pub mark: Option<char>,
    pub letter: char,
    pub sizes: &'static str,
    values: &'static str,
}

/// Each operand in the text. One that is left out is `None`.
pub fn operands(text: &'static str) -> impl Iterator<Item = Option<Operand>> {
    text.split_whitespace().flat_map(|text| {
        let count = text.chars().next().and_then(|digit| digit.to_digit(10));
        let text = &text[usize::from(count.is_some())..];
        let operand = text.split_once('[').and_then(|(head, rest)| {
            let (sizes, values) = rest.split_once(']')?;
            let mut head = head.chars().rev();
            let (letter, values) = (head.next()?, values.trim_matches(['{', '}']));
            let mark = head.next().or((!values.is_empty()).then_some('='));
            Some(Operand { mark, letter, sizes, values })
        });
        std::iter::repeat_n(operand, count.unwrap_or(1) as usize)
    })
}

/// What the letters stand for in one use of a recipe.
pub struct Bindings {
    pub kind: TensorType,
    letters: [i64; 26],
    any_shape: Vec<i64>,
}

fn size(rng: &mut Rng) -> i64 {
    // Kernels have other code for rows that fill a vector register.
    if one_in(rng, 10) { pick(rng, &[5, 8, 9, 16]) } else { rng.i64(1..=3) }
}

impl Bindings {
    pub fn random(rng: &mut Rng, kind: TensorType) -> Self {
        let any_shape = (0..pick(rng, &[0, 1, 1, 2, 2, 3, 3, 4])).map(|_| size(rng)).collect();
        Self { kind, letters: std::array::from_fn(|_| size(rng)), any_shape }
    }

    /// Makes the sizes stand for this shape, if they are plain enough to allow it.
    pub fn unify(&mut self, rng: &mut Rng, sizes: &str, shape: &[i64]) -> Option<()> {
        let terms: Vec<_> = sizes.split_terminator(',').collect();
        let mut rest = shape;
        for term in &terms {
            if *term == "*" {
                self.any_shape =
                    rest.split_off(..(shape.len() + 1).checked_sub(terms.len())?)?.into();
            } else if let ([letter @ b'a'..=b'z'], &size) =
                (term.as_bytes(), rest.split_off_first()?)
            {
                self.letters[usize::from(letter - b'a')] = size;
            }
        }
        (self.numbers(rng, sizes) == shape).then_some(())
    }

    fn number(&self, sum: &str) -> i64 {
        let (mut total, mut product) = (0i64, None::<i64>);
        let mut sign = 1;
        for symbol in sum.bytes().chain(*b"+") {
            let factor = match symbol {
                b'0'..=b'9' => (symbol - b'0').into(),
                b'r' => self.any_shape.len() as i64,
                b'a'..=b'z' => self.letters[usize::from(symbol - b'a')],
                _ => {
                    total = total.saturating_add(product.take().unwrap_or(0).saturating_mul(sign));
                    sign = if symbol == b'-' { -1 } else { 1 };
                    continue;
                }
            };
            product = Some(product.unwrap_or(1).saturating_mul(factor));
        }
        total
    }

    /// The numbers of a list that is set apart by commas.
    pub fn numbers(&self, rng: &mut Rng, list: &str) -> Vec<i64> {
        let mut numbers = Vec::new();
        for term in list.split_terminator(',') {
            match term {
                "%" if rng.bool() => {
                    let kept = &self.any_shape[rng.usize(..=self.any_shape.len())..];
                    numbers.extend(kept.iter().map(|&size| if rng.bool() { size } else { 1 }));
                }
                "*" | "%" => numbers.extend(&self.any_shape),
                _ => numbers.push(self.number(term)),
            }
        }
        numbers
    }

    pub fn tensor(&self, rng: &mut Rng, operand: Operand) -> Option<NewTensor> {
        let shape = self.numbers(rng, operand.sizes);
        elements(&shape).filter(|&count| count <= MAX_ELEMENTS)?;
        let mut new =
            NewTensor::new(TensorType::lettered(operand.letter).unwrap_or(self.kind), shape);
        let lowest = self.kind.zero_point() - 128;
        match operand.letter {
            _ if !self.kind.is_quantized() => {}
            'B' => (new.kind, new.quantization) = (TensorType::I32, Some((SCALE * SCALE, 0))),
            'F' if self.kind == TensorType::I8 => new.channel_axis = Some(0),
            'D' if self.kind == TensorType::I8 => new.channel_axis = new.shape.len().checked_sub(1),
            'P' => new.quantization = Some((1.0 / 256.0, lowest)),
            'L' => new.quantization = Some((16.0 / 256.0, lowest + 255)),
            _ => {}
        }
        new.is_variable = operand.mark == Some('~');
        if operand.mark == Some('=') {
            let values = self.numbers(rng, operand.values);
            new.data = Some(new.kind.data(rng, &new.shape, &values)?);
        }
        Some(new)
    }
}
