//! Changes to one size, token or tensor that leave the container valid.

use super::Edit;
use crate::shared::ggml_data::{PATTERN_LEN, random_bytes, with_special_float};
use crate::shared::ggml_type::TensorType;
use crate::shared::splice::random_run;
use crate::shared::wire::ByteOrder::Little;
use crate::shared::{integers, one_in, pick, text};
use crate::whisper::generate::BINS;
use crate::whisper::header::FILE_TYPE;
use crate::whisper::layout::AUDIO_TENSOR;
use crate::whisper::model::{MAX_RANK, Tensor};

/// Texts by which the decoder finds the tokens that it suppresses or splits at.
const MEANINGFUL_TOKENS: &[&str] = &[" ", " -", " '", "(", "[", "\"", ".", "\u{266a}"];

pub fn near(edit: &mut Edit<'_>) -> Option<()> {
    let (header, index) = (edit.tree.header, edit.rng.usize(..FILE_TYPE));
    let size = integers::near(edit.rng, header.fields()[index].into());
    edit.tree.header = header.with(index, size as u32);
    Some(())
}

pub fn boundary(edit: &mut Edit<'_>) -> Option<()> {
    let size = integers::boundary(edit.rng, 4) as u32;
    edit.tree.header = edit.tree.header.with(edit.rng.usize(..FILE_TYPE), size);
    Some(())
}

pub fn resize_filters(edit: &mut Edit<'_>) -> Option<()> {
    let (filters, axis) = (&mut edit.tree.filters, edit.rng.usize(..2));
    let size = match edit.rng.u8(..4) {
        0 if axis == 0 => BINS,
        0 | 1 => integers::small(edit.rng),
        _ => integers::near(edit.rng, filters.shape[axis]),
    };
    filters.set_dimension(axis, size);
    Some(())
}

pub fn add_token(edit: &mut Edit<'_>) -> Option<()> {
    let token = match edit.rng.u8(..4) {
        0 => edit.rng.choice(&edit.tree.tokens)?.clone(),
        1 => edit.word(MEANINGFUL_TOKENS, 2).into(),
        _ => text::random_word(edit.rng).into(),
    };
    edit.tree.tokens.insert(edit.rng.usize(..=edit.tree.tokens.len()), token);
    Some(())
}

pub fn edit_token(edit: &mut Edit<'_>) -> Option<()> {
    let token = edit.rng.choice(&mut edit.tree.tokens)?;
    *token = text::edited(edit.rng, token).into();
    Some(())
}

pub fn remove_tokens(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.tokens.drain(random_run(edit.rng, edit.tree.tokens.len(), 8)?);
    Some(())
}

pub fn donors_tokens(edit: &mut Edit<'_>) -> Option<()> {
    let mut tokens = edit.donor()?.tokens;
    edit.tree.tokens.extend(tokens.drain(random_run(edit.rng, tokens.len(), 16)?));
    Some(())
}

pub fn remove_tensor(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor()?;
    edit.tree.tensors.remove(index);
    Some(())
}

pub fn rename(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor()?;
    let name = text::edited(edit.rng, &edit.tree.tensors[index].name);
    edit.tree.position(&name).is_none().then(|| edit.tree.tensors[index].name = name.into())
}

pub fn reshape(edit: &mut Edit<'_>) -> Option<()> {
    let (index, rank) = (edit.tensor()?, edit.rng.usize(1..=MAX_RANK));
    let tensor = &mut edit.tree.tensors[index];
    let shape = tensor.shape.refactored(edit.rng, rank);
    tensor.kind.fits_row(shape[0]).then(|| tensor.reshape(shape))
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor()?;
    let Tensor { name, shape, kind: old, .. } = edit.tree.tensors[index].clone();
    let suits = |kind: &TensorType| *kind != old && kind.fits_row(shape.along(0));
    let kind = edit.draw(|edit| Some(TensorType::random(edit.rng)).filter(suits))?;
    edit.tree.tensors[index] = Tensor::new(name, shape, kind);
    Some(())
}

pub fn reorder(edit: &mut Edit<'_>) -> Option<()> {
    let (first, second) = (edit.tensor()?, edit.tensor()?);
    (first != second).then(|| edit.tree.tensors.swap(first, second))
}

pub fn special_floats(edit: &mut Edit<'_>) -> Option<()> {
    let mut rng = edit.rng.fork();
    let Tensor { kind, data, stored, .. } = edit.numbers();
    *data = with_special_float(&mut rng, *kind, Little, data, *stored)?.into();
    Some(())
}

pub fn random(edit: &mut Edit<'_>) -> Option<()> {
    let data = random_bytes(edit.rng, PATTERN_LEN);
    edit.numbers().data = data.into();
    Some(())
}

pub fn donors_data(edit: &mut Edit<'_>) -> Option<()> {
    let data = edit.rng.choice(edit.donor()?.tensors)?.data;
    edit.numbers().data = data;
    Some(())
}

/// One period of 16-bit samples, from silence to full scale.
pub fn waveform(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tree.position(AUDIO_TENSOR.as_bytes())?;
    let (period, peak) = (edit.rng.i32(2..=128), pick(edit.rng, &[0, 1, 100, 8000, 32767]));
    let is_square = one_in(edit.rng, 2);
    let sample = |at: i32| match is_square {
        true => peak * (2 * (2 * at / period) - 1),
        false => peak * (2 * at - period) / period,
    };
    let samples = (0..period).flat_map(|at| (sample(at) as i16).to_le_bytes());
    edit.tree.tensors[index].data = samples.collect();
    Some(())
}
