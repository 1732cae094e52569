//! Changes to the types and shapes of values.

use super::nodes::Placed;
use super::small_signed;
use crate::Rng;
use crate::onnx::graph::{fresh_name, import, node as new_node};
use crate::onnx::schema::{attribute, dimension, graph, node, shape, tensor, tensor_type, types};
use crate::onnx::tensors::*;
use crate::protobuf::message::{Field, Message};
use crate::protobuf::tree::Edit;
use crate::shared::{integers::small, one_in, pick};

const UNKNOWN_DOMAIN: &str = "unknown";
/// A tensor of a few bytes can be rewritten as one of thousands.
pub const MAX_COUPLED: usize = 1024;

pub fn any_element(rng: &mut Rng) -> u64 {
    if rng.bool() {
        pick(rng, &[FLOAT, INT64, INT32, DOUBLE])
    } else {
        rng.u64(1..BITS.len() as u64)
    }
}

fn any_dimension<'a>(rng: &mut Rng) -> Message<'a> {
    match rng.u8(..8) {
        0 | 1 => Message::default(),
        2 => Message::of(dimension::SYMBOL, pick(rng, &["N", "M", "unk__0"])),
        3 => sized(small_signed(rng)),
        _ => sized(small(rng)),
    }
}

pub fn dimension(edit: &mut Edit<'_>) -> Option<()> {
    let ((path, _), new) = (edit.message_of("Dimension")?, any_dimension(edit.rng));
    edit.put(&path, new)
}

pub fn rank(edit: &mut Edit<'_>) -> Option<()> {
    let (path, mut held) = edit.message_of("Shape")?;
    let (sizes, rng) = (held.fields_mut(), &mut *edit.rng);
    match (rng.u8(..4), rng.choice(0..sizes.len())) {
        (0, Some(at)) => sizes.truncate(at),
        (1, Some(at)) => drop(sizes.remove(at)),
        _ => sizes
            .insert(rng.usize(..=sizes.len()), Field::new(shape::DIMENSION, any_dimension(rng))),
    }
    edit.put(&path, held)
}

pub fn element(edit: &mut Edit<'_>) -> Option<()> {
    let (path, mut held) = edit.message_of("TensorType")?;
    held.set(tensor_type::ELEMENT, any_element(edit.rng));
    edit.put(&path, held)
}

pub fn wrap(edit: &mut Edit<'_>) -> Option<()> {
    let (path, mut held) = edit.message_of("Type")?;
    let wrapper = pick(edit.rng, &[types::SEQUENCE, types::OPTIONAL, types::MAP, types::SPARSE]);
    if wrapper == types::SPARSE {
        held = Message::of(wrapper, held.child(types::TENSOR)?.clone());
    } else {
        for _ in 0..pick(edit.rng, &[1, 1, 1, 1, 1, 1, 2, 40]) {
            held = wrapped(wrapper, pick(edit.rng, &[INT64, STRING]), held);
        }
    }
    edit.put(&path, held)
}

/// A type from the model, often with less in it.
fn some_type<'a>(edit: &mut Edit<'a>) -> Option<Message<'a>> {
    let (_, mut of_type) = edit.message_of("Type")?;
    if of_type.has(types::TENSOR) {
        let inner = of_type.child_mut(types::TENSOR);
        match edit.rng.u8(..6) {
            0..3 => inner.remove(tensor_type::SHAPE),
            3 => inner.remove(tensor_type::ELEMENT),
            _ => {}
        }
    }
    Some(of_type)
}

/// The checker wants a whole type for an input of the main graph, but not for a node's output.
pub fn hide(edit: &mut Edit<'_>) -> Option<()> {
    let (mut placed, name) = (Placed::choose(edit)?, fresh_name(edit.rng));
    let old = placed.redirect(edit, name.clone())?;
    if !one_in(edit.rng, 4) {
        let declared = typed(&name, some_type(edit)?);
        edit.tree.root.at_mut(&placed.graph)?.push(graph::VALUE_INFO, declared);
    }
    let producer = new_node("Hide", &[old], &[name]).with(node::DOMAIN, UNKNOWN_DOMAIN);
    placed.store(edit, Some(producer))?;
    import(&mut edit.tree.root, UNKNOWN_DOMAIN, 1);
    Some(())
}

pub fn declare(edit: &mut Edit<'_>) -> Option<()> {
    let placed = Placed::choose(edit)?;
    let name = edit.rng.choice(placed.node.texts(node::OUTPUT).collect::<Vec<_>>())?;
    let (list, of_type) = match edit.rng.bool() {
        true => (graph::OUTPUT, edit.message_of("Type")?.1),
        false => (graph::VALUE_INFO, some_type(edit)?),
    };
    edit.tree.root.at_mut(&placed.graph)?.push(list, typed(name, of_type));
    Some(())
}

/// Offers `change` each message of a type. What it changes must hold no other of that type.
fn change_all<'a>(
    edit: &mut Edit<'a>,
    type_name: &str,
    change: impl Fn(&Message<'a>) -> Option<Message<'a>>,
) -> Option<()> {
    for path in edit.tree.paths(|site| site.holds(type_name)).into_iter().take(MAX_COUPLED) {
        if let Some(new) = change(edit.tree.root.at(&path)?) {
            edit.put(&path, new)?;
        }
    }
    Some(())
}

pub fn size_everywhere(edit: &mut Edit<'_>) -> Option<()> {
    let old = edit.message_of("Dimension")?.1.integer(dimension::VALUE);
    let new = any_dimension(edit.rng);
    change_all(edit, "Dimension", |held| {
        (held.integer(dimension::VALUE) == old).then(|| new.clone())
    })
}

pub fn rank_everywhere(edit: &mut Edit<'_>) -> Option<()> {
    let rank = edit.message_of("Shape")?.1.fields().len();
    let new_rank = if edit.rng.bool() { rank + 1 } else { rank.checked_sub(1)? };
    change_all(edit, "Shape", |held| {
        let mut held = Some(held).filter(|held| held.fields().len() == rank)?.clone();
        let last = held.fields().last().cloned().unwrap_or(Field::new(shape::DIMENSION, sized(2)));
        held.fields_mut().resize(new_rank, last);
        Some(held)
    })?;
    // Kernels and strides have a number for each axis past the second, and paddings two.
    let (spatial, new_spatial) = (rank.saturating_sub(2), new_rank.saturating_sub(2));
    change_all(edit, "Attribute", |held| {
        let mut numbers = integers(held, attribute::INTS);
        let (last, per_axis) = (*numbers.last()?, (1..=2).find(|n| n * spatial == numbers.len())?);
        numbers.resize(per_axis * new_spatial, last);
        let mut held = held.clone();
        held.remove(attribute::INTS);
        Some(held.with_all(attribute::INTS, numbers))
    })
}

pub fn element_everywhere(edit: &mut Edit<'_>) -> Option<()> {
    let old = edit.message_of("TensorType")?.1.integer(tensor_type::ELEMENT);
    let (element, raw) = (any_element(edit.rng), edit.rng.bool());
    change_all(edit, "TensorType", |held| {
        let mut held = Some(held).filter(|it| it.integer(tensor_type::ELEMENT) == old)?.clone();
        held.set(tensor_type::ELEMENT, element);
        Some(held)
    })?;
    change_all(edit, "Tensor", |held| {
        let held = Some(held).filter(|it| it.integer(tensor::ELEMENT) == old)?;
        Tensor { element, ..Tensor::read(held) }.to_message(held.text(tensor::NAME), raw)
    })
}
