//! Changes to constants, whose values shape inference reads.

use super::shapes::any_element;
use super::{small_signed, vary};
use crate::Rng;
use crate::onnx::external::moved_out;
use crate::onnx::schema::{dimension, graph, shape, tensor, tensor_type, types, value};
use crate::onnx::tensors::{DOUBLE, FLOAT, Tensor, typed};
use crate::protobuf::message::{Field, Message};
use crate::protobuf::tree::Edit;
use crate::shared::floats::plausible;
use crate::shared::{integers, one_in, pick};

fn any_value(rng: &mut Rng, element: u64) -> f64 {
    match element {
        FLOAT | DOUBLE if one_in(rng, 16) => pick(rng, &[f64::NAN, f64::INFINITY, -1e38, 1e-40]),
        FLOAT | DOUBLE if rng.bool() => plausible(rng),
        _ => small_signed(rng).cast_signed() as f64,
    }
}

fn rewrite(edit: &mut Edit<'_>, change: fn(&mut Rng, &mut Tensor)) -> Option<()> {
    let (path, held) = edit.message_of("Tensor")?;
    let mut new = Tensor::read(&held);
    change(edit.rng, &mut new);
    let new = new.to_message(held.text(tensor::NAME), edit.rng.bool())?;
    edit.put(&path, new)
}

pub fn values(edit: &mut Edit<'_>) -> Option<()> {
    rewrite(edit, |rng, tensor| {
        let new = any_value(rng, tensor.element);
        vary(rng, &mut tensor.values, new);
        match &mut tensor.dims[..] {
            [] => tensor.values = vec![new],
            [len] => *len = tensor.values.len() as u64,
            _ => {}
        }
    })
}

pub fn layout(edit: &mut Edit<'_>) -> Option<()> {
    rewrite(edit, |rng, tensor| match rng.u8(..4) {
        0 | 1 => tensor.element = any_element(rng),
        2 => {
            let size = rng.u64(..4);
            vary(rng, &mut tensor.dims, size);
        }
        _ if tensor.dims.is_empty() => tensor.dims.push(1),
        _ => tensor.dims.clear(),
    })
}

/// Replaces an entry in one of a graph's lists with an entry in another.
fn convert<'a>(
    edit: &mut Edit<'a>,
    (type_name, list): (&str, u32),
    new_list: u32,
    make: impl Fn(&mut Rng, &Message<'a>) -> Option<Message<'a>>,
) -> Option<()> {
    // An attribute holds a tensor under the same number as a graph does.
    let chosen = edit.site(|site| {
        site.holds(type_name)
            && site.declared.is_some_and(|it| it.number == list && it.is_repeated())
    })?;
    let new = make(edit.rng, chosen.field.value.message()?)?;
    *edit.tree.root.field_mut(&chosen.path)? = Field::new(new_list, new);
    Some(())
}

pub fn from_input(edit: &mut Edit<'_>) -> Option<()> {
    convert(edit, ("Value", graph::INPUT), graph::INITIALIZER, |rng, input| {
        let of_type = input.child(value::TYPE)?.child(types::TENSOR)?;
        let sizes = of_type.child(tensor_type::SHAPE)?.children(shape::DIMENSION);
        let element = of_type.integer(tensor_type::ELEMENT)?;
        let constant = Tensor {
            element,
            dims: sizes.map(|size| size.integer(dimension::VALUE).unwrap_or(1)).collect(),
            values: (0..4).map(|_| any_value(rng, element)).collect(),
        };
        constant.to_message(input.text(value::NAME), rng.bool())
    })
}

pub fn to_input(edit: &mut Edit<'_>) -> Option<()> {
    convert(edit, ("Tensor", graph::INITIALIZER), graph::INPUT, |_, held| {
        Some(typed(held.text(tensor::NAME), Tensor::read(held).to_type()))
    })
}

pub fn sparse(edit: &mut Edit<'_>) -> Option<()> {
    convert(edit, ("Tensor", graph::INITIALIZER), graph::SPARSE, |rng, held| {
        Tensor::read(held).to_sparse(held.text(tensor::NAME), rng.bool())
    })
}

fn refer_to(edit: &mut Edit<'_>, locations: &[&'static str]) -> Option<()> {
    let (path, held) = edit.message_of("Tensor")?;
    let range = [0, held.text(tensor::RAW).len() as u64]
        .map(|right| if one_in(edit.rng, 3) { integers::wrong(edit.rng, right, 8) } else { right });
    let new = moved_out(&held, pick(edit.rng, locations), range);
    edit.put(&path, new)
}

pub fn external(edit: &mut Edit<'_>) -> Option<()> {
    // The checker takes a name with `#` for data in memory, and looks for no file.
    refer_to(
        edit,
        &["weights.bin", "data/weights.bin", "./weights.bin", "#weights", "#weights", ""],
    )
}

pub fn outside(edit: &mut Edit<'_>) -> Option<()> {
    refer_to(
        edit,
        &["../no-such-weights.bin", "data/../../no-such-weights.bin", "/no-such-weights.bin"],
    )
}
