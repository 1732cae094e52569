//! Valid changes to the header that leave the tensors as they are.

use super::Edit;
use crate::json::node::Value;
use crate::json::random;
use crate::safetensors::feedback::metadata;
use crate::safetensors::file::METADATA;
use crate::safetensors::tensors::{DTYPE, OFFSETS, SHAPE};
use crate::shared::pick;

const KEYS: &[&str] = &["format", "modelspec.architecture", "ss_network_dim", "quantization", ""];

pub fn padding(edit: &mut Edit<'_>) -> Option<()> {
    const SPACE: &[u8] = b"        \n\t\r      ";
    (edit.tree.is_padded, edit.tree.header.after) =
        (false, &SPACE[..edit.rng.usize(..SPACE.len())]);
    Some(())
}

pub fn set_metadata(edit: &mut Edit<'_>) -> Option<()> {
    let key = if edit.rng.bool() { edit.word(KEYS, 2).into() } else { random::text(edit.rng) };
    let text = match edit.rng.bool() {
        true => edit.word(&["pt", "np", "mlx", "4", "{\"a\": 1}"], 2).into(),
        false => random::text(edit.rng),
    };
    let entries = metadata(&mut edit.tree)?;
    if !entries.is_object() {
        *entries = Value::list(true, Vec::new());
    }
    entries.set(key, Value::string(text))
}

pub fn remove_metadata(edit: &mut Edit<'_>) -> Option<()> {
    let header = &mut edit.tree.header.value;
    match pick(edit.rng, &[None, Some(false), Some(true)]) {
        None => header.remove(METADATA).map(drop),
        Some(false) => header.set(METADATA, Value::literal("null")),
        Some(true) => header.set(METADATA, Value::list(true, Vec::new())),
    }
}

pub fn extra_field(edit: &mut Edit<'_>) -> Option<()> {
    let name = edit.word(&["stride", "offsets", "scale", ""], 2);
    if [DTYPE, SHAPE, OFFSETS].iter().any(|field| field.as_bytes() == name) {
        return None;
    }
    edit.change_one(|rng, tensor| tensor.member.value.set(name, random::value(rng, 2)))
}
