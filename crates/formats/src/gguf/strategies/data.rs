//! Changes to the version, the layout and the data that leave the container valid.

use super::Edit;
use crate::gguf::names::ALIGNMENT;
use crate::gguf::value::Value;
use crate::shared::ggml_data::{PATTERN_LEN, random_bytes, with_special_float};

pub fn switch_version(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.version = if edit.tree.version == 3 { 2 } else { 3 };
    Some(())
}

pub fn realign(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.set(ALIGNMENT, Value::u32(1 << edit.rng.u32(..=8)));
    Some(())
}

pub fn special_floats(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|tensor| tensor.stored > 0)?;
    let tensor = &mut edit.tree.tensors[index];
    let (data, order) = (&tensor.data, edit.tree.order);
    tensor.data = with_special_float(edit.rng, tensor.kind, order, data, tensor.stored)?.into();
    Some(())
}

pub fn random(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|tensor| tensor.stored > 0)?;
    edit.tree.tensors[index].data = random_bytes(edit.rng, PATTERN_LEN).into();
    Some(())
}

pub fn trailing(edit: &mut Edit<'_>) -> Option<()> {
    let len = edit.rng.u64(1..=32);
    edit.tree.tail = random_bytes(edit.rng, len).into();
    Some(())
}
