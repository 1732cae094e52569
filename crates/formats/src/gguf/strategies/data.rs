//! Changes to the version, the layout and the data that leave the container valid.

use super::Edit;
use crate::gguf::names::ALIGNMENT;
use crate::gguf::value::Value;
use crate::shared::wire::Sink;

/// New data is a pattern of at most this many bytes, repeated over the tensor.
const PATTERN_LEN: u64 = 256;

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
    let layout = tensor.kind.float_layout();
    let width = usize::from(layout.width());
    let mut pattern = Vec::new();
    Sink::repeat(&mut pattern, &tensor.data, tensor.stored.min(PATTERN_LEN));
    // Most quantized blocks start with their scale.
    let stride = tensor.kind.block().map_or(width, |block| width.max(block.bytes as usize));
    let slot = edit.rng.choice(0..(pattern.len() + stride - width) / stride)? * stride;
    let mut special = Vec::new();
    special.uint(edit.tree.order, layout.special(edit.rng), layout.width());
    pattern[slot..slot + width].copy_from_slice(&special);
    tensor.data = if edit.rng.bool() { pattern } else { special }.into();
    Some(())
}

fn random_bytes(edit: &mut Edit<'_>, len: u64) -> Vec<u8> {
    let mut bytes = vec![0; len as usize];
    edit.rng.fill(&mut bytes);
    bytes
}

pub fn random(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|tensor| tensor.stored > 0)?;
    edit.tree.tensors[index].data = random_bytes(edit, PATTERN_LEN).into();
    Some(())
}

pub fn trailing(edit: &mut Edit<'_>) -> Option<()> {
    let len = edit.rng.u64(1..=32);
    edit.tree.tail = random_bytes(edit, len).into();
    Some(())
}
