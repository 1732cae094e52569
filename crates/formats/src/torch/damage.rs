//! Strategies that set a tensor, its storage's id or its storage's member against the others.

use super::entries::put_record;
use super::records::filled;
use super::strategies::{restate, some_storage};
use super::tensor::contiguous;
use crate::Rng;
use crate::archive::Edit;
use crate::shared::elements::FILLER;
use crate::shared::integers::{boundary, wrong};
use crate::shared::pick;
use crate::shared::shape::Shape;

/// `least` itself, or a boundary above it. The highest ones read as negative.
fn at_least(rng: &mut Rng, least: u64) -> u64 {
    if rng.bool() { least } else { boundary(rng, 8).max(least) }
}

pub fn size(edit: &mut Edit<'_>) -> Option<()> {
    restate(edit, |rng, mut tensor| {
        let too_many = tensor.storage.elements.saturating_add(1);
        match rng.choice(0..tensor.size.len()).filter(|_| rng.bool()) {
            Some(axis) => tensor.size[axis] = at_least(rng, too_many),
            None => {
                let row = tensor.size.along(0).min(1 << 16);
                tensor.size = Shape::overflowing(rng, row, tensor.storage.width());
            }
        }
        tensor.stride = contiguous(&tensor.size);
        tensor.emit()
    })
}

pub fn view(edit: &mut Edit<'_>) -> Option<()> {
    restate(edit, |rng, mut tensor| {
        let elements = tensor.storage.elements;
        match (rng.u8(..4), rng.choice(0..tensor.stride.len())) {
            (0, Some(axis)) => tensor.stride[axis] = at_least(rng, elements),
            (1, _) => {
                let rank = wrong(rng, tensor.size.len() as u64, 1) as usize;
                tensor.stride = tensor.stride.with_rank(rank);
            }
            _ => tensor.offset = at_least(rng, elements),
        }
        tensor.emit()
    })
}

pub fn count(edit: &mut Edit<'_>) -> Option<()> {
    restate(edit, |rng, mut tensor| {
        tensor.storage.elements = wrong(rng, tensor.storage.elements, 8);
        tensor.emit()
    })
}

pub fn member(edit: &mut Edit<'_>) -> Option<()> {
    let (index, _) = some_storage(edit)?;
    let members = &mut edit.tree.zip.members;
    let len = members[index].size().min(edit.max_len as u64);
    match len > 0 && edit.rng.bool() {
        true => members[index].set_content(filled(FILLER, edit.rng.u64(..len))),
        false => drop(members.remove(index)),
    }
    Some(())
}

pub fn version(edit: &mut Edit<'_>) -> Option<()> {
    let text = pick(edit.rng, &["", "0\n", "11\n", "-1\n", "three\n", "18446744073709551616\n"]);
    put_record(edit, "version", text)
}
