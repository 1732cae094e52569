//! Strategies that break one thing on purpose and leave the rest in order.

use super::Edit;
use crate::gguf::names::ALIGNMENT;
use crate::gguf::parse::MAX_DEPTH;
use crate::gguf::tensor::{MAX_NAME_LEN, MAX_RANK};
use crate::gguf::tree::Site;
use crate::gguf::value::{Kind, Value};
use crate::shared::claim::Claim;
use crate::shared::ggml_type::TensorType;
use crate::shared::integers::{boundary, wrong};
use crate::shared::shape::Shape;
use crate::shared::{one_in, pick};

pub fn version(edit: &mut Edit<'_>) -> Option<()> {
    let version = wrong(edit.rng, 3, 4) as u32;
    (version != 2).then(|| edit.tree.version = version)
}

pub fn count(edit: &mut Edit<'_>) -> Option<()> {
    let tree = &mut edit.tree;
    let (claim, actual) = if edit.rng.bool() {
        (&mut tree.key_count, tree.entries.len() as u64)
    } else {
        (&mut tree.tensor_count, tree.tensors.len() as u64)
    };
    *claim = Claim::new(wrong(edit.rng, actual, 8), actual);
    Some(())
}

pub fn duplicate_key(edit: &mut Edit<'_>) -> Option<()> {
    let copy = edit.rng.choice(&edit.tree.entries)?.clone();
    edit.tree.entries.push(copy);
    Some(())
}

pub fn length(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.entry(|_| true)?;
    let entry = &edit.tree.entries[index];
    let (site, actual) = match &entry.value {
        Value::String(text) if !one_in(edit.rng, 4) => (Site::ValueLength(index), text.len()),
        Value::Array(array) if !one_in(edit.rng, 4) => (Site::ValueLength(index), array.len),
        _ => (Site::KeyLength(index), entry.key.len()),
    };
    edit.tree.misstated = Some((site, wrong(edit.rng, actual as u64, 8)));
    Some(())
}

pub fn value_type(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.entry(|_| true)?;
    let (site, actual) = match &edit.tree.entries[index].value {
        Value::Array(array) if edit.rng.bool() => (Site::ElementType(index), array.element),
        value => (Site::ValueType(index), value.kind()),
    };
    edit.tree.misstated = Some((site, wrong(edit.rng, actual as u64, 4)));
    Some(())
}

pub fn nest(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.entry(|_| true)?;
    for _ in 0..pick(edit.rng, &[2, 2, 3, MAX_DEPTH, MAX_DEPTH + 1]) {
        let inner = edit.tree.entries[index].value.clone();
        edit.tree.entries[index].value = edit.tree.array(inner.kind(), [inner]);
    }
    Some(())
}

pub fn shape_overflow(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|tensor| tensor.kind.block().is_some())?;
    let tensor = &mut edit.tree.tensors[index];
    let block = tensor.kind.block()?;
    tensor.shape =
        Shape::overflowing(edit.rng, tensor.shape.along(0), block.bytes / block.elements);
    Some(())
}

pub fn dimension(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|tensor| !tensor.shape.is_empty())?;
    let shape = &mut edit.tree.tensors[index].shape;
    let axis = edit.rng.usize(..shape.len());
    shape[axis] = wrong(edit.rng, shape[axis], 8).max(shape[axis].saturating_mul(2));
    Some(())
}

pub fn rank(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|_| true)?;
    let shape = &mut edit.tree.tensors[index].shape;
    if edit.rng.bool() {
        *shape = shape.with_rank(edit.rng.usize(MAX_RANK + 1..=Shape::MAX_RANK));
    } else {
        let stated = boundary(edit.rng, 4).max(MAX_RANK as u64 + 1);
        edit.tree.misstated = Some((Site::Rank(index), stated));
    }
    Some(())
}

pub fn offset(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|_| true)?;
    let step = pick(edit.rng, &[1, edit.tree.alignment().min(1 << 12) as i32]);
    edit.tree.tensors[index].offset = if edit.rng.bool() {
        Claim::OffBy(step * pick(edit.rng, &[-2, -1, 1, 2]))
    } else {
        Claim::Fixed(boundary(edit.rng, 8))
    };
    Some(())
}

pub fn tensor_type(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|_| true)?;
    let row = edit.tree.tensors[index].shape.along(0);
    edit.tree.tensors[index].kind = edit.draw(|edit| TensorType::random_misfit(edit.rng, row))?;
    Some(())
}

pub fn tensor_name(edit: &mut Edit<'_>) -> Option<()> {
    let (index, other) = (edit.tensor(|_| true)?, edit.tensor(|_| true)?);
    let tensors = &mut edit.tree.tensors;
    match edit.rng.u8(..3) {
        0 if index != other => tensors[index].name = tensors[other].name.clone(),
        1 => {
            let stated = wrong(edit.rng, tensors[index].name.len() as u64, 8);
            edit.tree.misstated = Some((Site::NameLength(index), stated));
        }
        _ => tensors[index].name.to_mut().resize(MAX_NAME_LEN + pick(edit.rng, &[1, 2, 200]), b'x'),
    }
    Some(())
}

pub fn alignment(edit: &mut Edit<'_>) -> Option<()> {
    let stated = wrong(edit.rng, edit.tree.alignment(), 4);
    let value = if stated.is_power_of_two() {
        match pick(edit.rng, &[Kind::U8, Kind::I32, Kind::U64, Kind::F32, Kind::Array]) {
            Kind::Array => {
                edit.tree.array(Kind::U32, vec![Value::u32(stated); edit.rng.usize(..3)])
            }
            kind => Value::of(kind, stated),
        }
    } else {
        Value::u32(stated)
    };
    edit.tree.set(ALIGNMENT, value);
    Some(())
}
