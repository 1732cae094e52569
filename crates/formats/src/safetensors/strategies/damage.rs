//! Strategies that break one thing on purpose and leave the rest in order.

use super::Edit;
use crate::json::node::{Node, Value};
use crate::json::{self, random};
use crate::safetensors::dtype::ALL;
use crate::safetensors::file::{MAX_HEADER_LEN, Run};
use crate::safetensors::tensors::{DTYPE, OFFSETS};
use crate::shared::claim::Claim;
use crate::shared::integers::{boundary, wrong};
use crate::shared::shape::Shape;
use crate::shared::{one_in, pick};

pub fn length(edit: &mut Edit<'_>) -> Option<()> {
    let (_, actual) = edit.tree.header_len();
    let whole = actual.saturating_add(edit.tree.data_len());
    let stated = match one_in(edit.rng, 3) {
        true => pick(edit.rng, &[whole, MAX_HEADER_LEN]).saturating_add(edit.rng.u64(..9)),
        false => wrong(edit.rng, actual, 8),
    };
    edit.tree.length = Claim::new(stated, actual);
    Some(())
}

/// An object may also become the array of its values, which some parsers take for the same.
pub fn value(edit: &mut Edit<'_>) -> Option<()> {
    let value = &mut edit.tree.header.pick_mut(edit.rng, |_| true)?.value;
    *value = match (edit.rng.u8(..3), value.text()) {
        (0, Some(text)) => Value::object([(text, random::value(edit.rng, 0))]),
        (0, _) if value.is_object() => {
            Value::array(value.items().iter().map(|it| it.value.clone()))
        }
        _ => random::value(edit.rng, 2),
    };
    Some(())
}

fn has_items(node: &Node<'_>) -> bool {
    !node.value.items().is_empty()
}

pub fn missing(edit: &mut Edit<'_>) -> Option<()> {
    let items = edit.tree.header.pick_mut(edit.rng, has_items)?.value.items_mut()?;
    items.remove(edit.rng.usize(..items.len()));
    Some(())
}

pub fn duplicate(edit: &mut Edit<'_>) -> Option<()> {
    let items = edit.tree.header.pick_mut(edit.rng, has_items)?.value.items_mut()?;
    items.push(edit.rng.choice(&*items)?.clone());
    Some(())
}

pub fn shape_overflow(edit: &mut Edit<'_>) -> Option<()> {
    edit.change_one(|rng, tensor| {
        let row = tensor.shape.last().map_or(1, |&row| row.min(u32::MAX.into()));
        tensor.shape = Shape::overflowing(rng, row, tensor.dtype.bits).to_vec();
        Some(())
    })
}

pub fn dimension(edit: &mut Edit<'_>) -> Option<()> {
    edit.change_one(|rng, tensor| {
        let axis = rng.choice(0..tensor.shape.len())?;
        tensor.shape[axis] = wrong(rng, tensor.shape[axis], 8);
        Some(())
    })
}

pub fn offset(edit: &mut Edit<'_>) -> Option<()> {
    edit.change_one(|rng, tensor| {
        let (step, len) = (pick(rng, &[-8, -4, -1, 1, 4, 8]), tensor.data.len);
        match rng.u8(..5) {
            0 => tensor.offsets = [Claim::OffBy(step); 2],
            1 => tensor.offsets[rng.usize(..2)] = Claim::OffBy(step),
            2 => tensor.offsets[rng.usize(..2)] = Claim::Fixed(boundary(rng, 8)),
            3 => tensor.offsets = [Claim::new(len, 0), Claim::new(0, len)],
            _ => {
                let start = boundary(rng, 8);
                tensor.offsets = [start, start.wrapping_add(len)].map(Claim::Fixed);
            }
        }
        Some(())
    })
}

pub fn dtype(edit: &mut Edit<'_>) -> Option<()> {
    let is_entry = |node: &Node<'_>| node.value.get(OFFSETS).is_some();
    let name = pick(edit.rng, ALL).name.as_bytes();
    let name = if edit.rng.bool() { name.into() } else { random::edited_text(edit.rng, name) };
    edit.tree.header.pick_mut(edit.rng, is_entry)?.value.set(DTYPE, Value::string(name))
}

pub fn huge(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.change(|table| {
        let start = table.tensors.iter().rev().skip(1).map(|it| it.data.len).sum::<u64>();
        let last = table.tensors.last_mut()?;
        last.shape = vec![(boundary(edit.rng, 8) / last.dtype.bits).max(1 << 20)];
        last.offsets[1] = Claim::Fixed(start.checked_add(last.dtype.size(&last.shape)?)?);
        Some(())
    })
}

pub fn trailing_data(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.data.push(Run { len: edit.rng.u64(1..=16), ..Run::default() });
    Some(())
}

pub fn trailing_text(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.trailing = json::damage::trailing(edit.rng);
    Some(())
}

pub fn cut_header(edit: &mut Edit<'_>) -> Option<()> {
    let mut text = Vec::new();
    edit.tree.header.write(&mut text);
    text.truncate(edit.rng.choice(1..text.len())?);
    (edit.tree.header, edit.tree.is_padded) = (Value::Word(text.into()).into(), false);
    Some(())
}
