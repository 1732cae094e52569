//! Tracing a compared value to the field that holds it, and changing it there.

use std::borrow::Cow;

use super::geometry::{Geometry, names_a_dimension};
use super::names::{ARCHITECTURE, BLOCK_COUNT, TOKENS};
use super::strategies::{Edit, repair};
use super::tree::Tree;
use super::value::{Kind, Value};
use crate::Comparison;
use crate::shared::ggml_type::TensorType;
use crate::shared::integers::{low_bytes, sign_extend};
use crate::tree::Held;

/// Elements of an array beyond this many are not searched.
const SEARCHED_ELEMENTS: usize = 1024;

/// A field, by the index of its key or tensor.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    KeyName,
    TensorName,
    Value(usize),
    Element(usize, usize),
    Length(usize),
    Dimension(usize, usize),
    Type(usize),
}

pub fn visit_fields<'t>(tree: &'t Tree<'_>, mut visit: impl FnMut(Place, Held<'t>)) {
    for (index, entry) in tree.entries.iter().enumerate() {
        visit(Place::KeyName, Held::Bytes(&entry.key));
        match &entry.value {
            Value::Number(number) => {
                number.integer().inspect(|&value| visit(Place::Value(index), Held::Integer(value)));
            }
            Value::String(text) => visit(Place::Value(index), Held::Bytes(text)),
            Value::Array(array) => {
                visit(Place::Length(index), Held::Integer(array.len as u64));
                for (at, element) in array.iter().take(SEARCHED_ELEMENTS).enumerate() {
                    let held = match element {
                        Value::String(Cow::Borrowed(text)) => Some(Held::Bytes(text)),
                        other => other.integer().map(Held::Integer),
                    };
                    held.inspect(|&held| visit(Place::Element(index, at), held));
                }
            }
        }
    }
    for (index, tensor) in tree.tensors.iter().enumerate() {
        visit(Place::TensorName, Held::Bytes(&tensor.name));
        visit(Place::Type(index), Held::Integer(tensor.kind.0.into()));
        for (axis, &size) in tensor.shape.iter().enumerate() {
            visit(Place::Dimension(index, axis), Held::Integer(size));
        }
    }
}

pub fn substitute<'a>(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
    match (comparison, place) {
        // A name that was compared with a field's name was looked up.
        (Comparison::Bytes { wanted, .. }, Place::KeyName) => repair::add_key(edit, wanted),
        (Comparison::Bytes { wanted, .. }, Place::TensorName) => {
            repair::add_tensor(edit, wanted.into())
        }
        (Comparison::Bytes { wanted, .. }, _) => set_bytes(&mut edit.tree, place, wanted),
        (Comparison::Integers { wanted, width, .. }, _) => {
            let (max_len, size) = (edit.max_len, low_bytes(wanted, width));
            // A loader that compares a dimension often wants just that tensor to change.
            if !(matches!(place, Place::Dimension(..)) && edit.rng.bool()) {
                let mut resized = edit.tree.clone();
                if resize(&mut resized, place, size, max_len).is_some() && resized.fits(max_len) {
                    edit.tree = resized;
                    return Some(());
                }
            }
            set_integer(&mut edit.tree, place, wanted, width, max_len)
        }
    }
}

/// Changes a size together with all that depends on it, if the place holds such a size.
fn resize(tree: &mut Tree<'_>, place: Place, size: u64, max_len: usize) -> Option<()> {
    let old = Geometry::of(tree);
    match place {
        Place::Dimension(index, axis) => {
            let held = tree.tensors[index].shape[axis];
            tree.resize_dimension(held, size, max_len)
        }
        Place::Length(index) if *tree.entries[index].key == *TOKENS => {
            tree.set_geometry(&old, &Geometry { vocabulary: size, ..old }, max_len)
        }
        Place::Value(index) => {
            let (_, name) = tree.model_keys().find(|(at, _)| *at == index)?;
            let held = tree.entries[index].value.integer()?;
            let mut new = old;
            if name == BLOCK_COUNT {
                tree.set_layer_count(size, max_len)
            } else if let Some(slot) = new.size_mut(name).filter(|slot| **slot == held) {
                *slot = size;
                if old.head_size == old.implied_head_size() && new.head_size == old.head_size {
                    new.head_size = new.implied_head_size();
                }
                tree.set_geometry(&old, &new, max_len)
            } else if names_a_dimension(name) && tree.dimensions().contains(&held) {
                tree.resize_dimension(held, size, max_len)
            } else {
                None
            }
        }
        _ => None,
    }
}

fn set_integer(
    tree: &mut Tree<'_>,
    place: Place,
    wanted: u64,
    width: u8,
    max_len: usize,
) -> Option<()> {
    let unsigned = low_bytes(wanted, width);
    let of = |kind: Kind| {
        Value::of(kind, if kind.is_signed() { sign_extend(wanted, width) } else { unsigned })
    };
    match place {
        Place::Value(index) => tree.entries[index].value = of(tree.entries[index].value.kind()),
        Place::Element(index, at) => {
            let array = tree.entries[index].value.array_mut()?;
            array.set(at, of(array.element));
        }
        Place::Length(index) => {
            tree.entries[index].value.array_mut()?.resize(unsigned.try_into().ok()?, max_len)?;
        }
        Place::Dimension(index, axis) => {
            let mut shape = tree.tensors[index].shape;
            shape[axis] = unsigned;
            tree.tensors[index].reshape(shape);
        }
        Place::Type(index) => {
            let tensor = &mut tree.tensors[index];
            let kind = TensorType(unsigned.try_into().ok()?);
            let mut shape = tensor.shape.with_rank(tensor.shape.len().max(1));
            shape[0] = shape[0].checked_next_multiple_of(kind.block()?.elements)?;
            tensor.recast(shape, kind);
        }
        Place::KeyName | Place::TensorName => return None,
    }
    Some(())
}

fn set_bytes<'a>(tree: &mut Tree<'a>, place: Place, wanted: &'a [u8]) -> Option<()> {
    match place {
        Place::Value(index) if *tree.entries[index].key == *ARCHITECTURE => {
            tree.rename_architecture(wanted)?;
        }
        Place::Value(index) => tree.entries[index].value = Value::String(wanted.into()),
        Place::Element(index, at) => {
            tree.entries[index].value.array_mut()?.set(at, Value::String(wanted.into()));
        }
        _ => return None,
    }
    Some(())
}
