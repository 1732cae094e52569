//! Tracing a compared value to the field that holds it, and changing it there.

use foldhash::HashMap;
use std::borrow::Cow;

use super::geometry::{Geometry, names_a_dimension};
use super::names::{ARCHITECTURE, BLOCK_COUNT, TOKENS};
use super::tensor_type::TensorType;
use super::tree::Tree;
use super::value::{Kind, Value};
use crate::shared::integers::{low_bytes, sign_extend};
use crate::{Comparison, Declined, Mutation, Operands};

/// Elements of an array beyond this many are not searched.
const SEARCHED_ELEMENTS: usize = 1024;

/// A field, by the index of its key or tensor.
#[derive(Clone, Copy, Debug)]
enum Place {
    /// A key's or a tensor's name.
    Name,
    Value(usize),
    Element(usize, usize),
    Length(usize),
    Dimension(usize, usize),
    Type(usize),
}

#[derive(Clone, Copy)]
enum Held<'t> {
    Integer(u64),
    Bytes(&'t [u8]),
}

fn visit_fields<'t>(tree: &'t Tree<'_>, mut visit: impl FnMut(Place, Held<'t>)) {
    for (index, entry) in tree.entries.iter().enumerate() {
        visit(Place::Name, Held::Bytes(&entry.key));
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
        visit(Place::Name, Held::Bytes(&tensor.name));
        visit(Place::Type(index), Held::Integer(tensor.kind.0.into()));
        for (axis, &size) in tensor.shape.iter().enumerate() {
            visit(Place::Dimension(index, axis), Held::Integer(size));
        }
    }
}

pub fn operands<'t>(tree: &'t Tree<'_>) -> Operands<'t> {
    let (mut integers, mut strings) = (Vec::new(), HashMap::default());
    visit_fields(tree, |_, held| match held {
        Held::Integer(value) => integers.push(value),
        Held::Bytes(text) => *strings.entry(text).or_default() += 1,
    });
    Operands::new(integers, strings)
}

pub fn substitute<'a>(
    parent: &Tree<'a>,
    comparison: Comparison<'a>,
    mutation: &mut Mutation<'_>,
) -> Result<Tree<'a>, Declined> {
    let (mut chosen, mut total) = (None, 0);
    visit_fields(parent, |place, held| {
        let matches = match (comparison, held) {
            (Comparison::Integers { observed, width, .. }, Held::Integer(value)) => {
                low_bytes(value ^ observed, width) == 0
            }
            (Comparison::Bytes { observed, .. }, Held::Bytes(text)) => observed == text,
            _ => false,
        };
        if matches {
            // A key's value is one field among many equal dimensions, yet the likeliest source.
            let weight = if matches!(place, Place::Value(_)) { 16 } else { 1 };
            total += weight;
            if mutation.rng.u64(..total) < weight {
                chosen = Some(place);
            }
        }
    });
    let place = chosen.ok_or(Declined::NoSuchField)?;
    let mut tree = parent.clone();
    match comparison {
        Comparison::Bytes { wanted, .. } => set_bytes(&mut tree, place, wanted),
        Comparison::Integers { wanted, width, .. } => {
            let max_len = mutation.max_len;
            // A loader that compares a dimension often wants just that tensor to change.
            let alone = matches!(place, Place::Dimension(..)) && mutation.rng.bool();
            let size = low_bytes(wanted, width);
            if !alone && resize(&mut tree, place, size, max_len).is_some() && tree.fits(max_len) {
                return Ok(tree);
            }
            tree = parent.clone();
            set_integer(&mut tree, place, wanted, width, max_len)
        }
    }
    .ok_or(Declined::NotApplicable)?;
    Ok(tree)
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
        Place::Name => return None,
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
