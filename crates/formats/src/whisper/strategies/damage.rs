//! Strategies that break one thing on purpose and leave the rest in order.

use super::Edit;
use crate::shared::claim::Claim;
use crate::shared::ggml_data::random_bytes;
use crate::shared::ggml_type::TensorType;
use crate::shared::integers::{boundary, wrong};
use crate::shared::pick;
use crate::shared::shape::Shape;
use crate::whisper::header::FILE_TYPE;
use crate::whisper::model::{MAX_RANK, Site};

pub fn file_type(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.header = edit.draw(|edit| {
        let code = if edit.rng.bool() { edit.rng.u32(..32) } else { boundary(edit.rng, 4) as u32 };
        Some(edit.tree.header.with(FILE_TYPE, code)).filter(|new| new.matrix_type().is_none())
    })?;
    Some(())
}

pub fn token_count(edit: &mut Edit<'_>) -> Option<()> {
    let actual = edit.tree.tokens.len() as u64;
    *edit.tree.token_count.as_mut()? = Claim::new(wrong(edit.rng, actual, 4), actual);
    Some(())
}

pub fn token_length(edit: &mut Edit<'_>) -> Option<()> {
    let id = edit.rng.choice(0..edit.tree.tokens.len())?;
    let stated = wrong(edit.rng, edit.tree.tokens[id].len() as u64, 4);
    edit.tree.misstated = Some((Site::TokenLength(id), stated));
    Some(())
}

pub fn name_length(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor()?;
    let stated = wrong(edit.rng, edit.tree.tensors[index].name.len() as u64, 4);
    edit.tree.misstated = Some((Site::NameLength(index), stated));
    Some(())
}

pub fn duplicate(edit: &mut Edit<'_>) -> Option<()> {
    let (from, to) = (edit.tensor()?, edit.tensor()?);
    (from != to).then(|| edit.tree.tensors[to] = edit.tree.tensors[from].clone())
}

/// Each dimension has 32 bits, so two of them are needed to pass the wider limits.
pub fn shape_overflow(edit: &mut Edit<'_>) -> Option<()> {
    let (total, first) = (pick(edit.rng, &[31, 32, 32, 62]), edit.rng.u32(1..=31));
    let first = first.max(total - 31);
    let shape = Shape::new(&[1 << first, (1 << (total - first)) + edit.rng.u64(..2)]);
    edit.numbers().shape = shape;
    Some(())
}

pub fn rank(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor()?;
    let shape = &mut edit.tree.tensors[index].shape;
    if edit.rng.bool() {
        *shape = shape.with_rank(edit.rng.usize(MAX_RANK + 1..=Shape::MAX_RANK));
    } else {
        let stated = boundary(edit.rng, 4).max(Shape::MAX_RANK as u64 + 1);
        edit.tree.misstated = Some((Site::Rank(index), stated));
    }
    Some(())
}

pub fn tensor_type(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor()?;
    let row = edit.tree.tensors[index].shape.along(0);
    edit.tree.tensors[index].kind = edit.draw(|edit| TensorType::random_misfit(edit.rng, row))?;
    Some(())
}

pub fn trailing(edit: &mut Edit<'_>) -> Option<()> {
    let len = edit.rng.u64(1..=16);
    edit.tree.tail = random_bytes(edit.rng, len).into();
    Some(())
}
