//! Changes to one tensor that leave the container valid.

use super::Edit;
use super::values::held_integer;
use crate::gguf::geometry::{Geometry, TERMS, standard_terms};
use crate::gguf::names::{LAYER_TENSORS, MODEL_TENSORS, NAMESPACES, has_tensor_suffix, is_among};
use crate::gguf::projector::Projector;
use crate::gguf::tensor::{MAX_RANK, Tensor, layer_name, split_at_dot};
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::shared::text::{self, contains};
use crate::shared::{integers, one_in, pick};

/// The largest dimension that is made up, as opposed to being called for by the model.
const LARGEST_GUESS: u64 = 256;

/// A size that the loader could expect of some dimension.
fn likely_size(edit: &mut Edit<'_>, geometry: &Geometry) -> u64 {
    let size = match edit.rng.u8(..4) {
        0 => Some(geometry.embedding),
        1 => held_integer(edit),
        _ => Some(pick(edit.rng, &TERMS)(geometry)),
    };
    size.filter(|size| (1..=LARGEST_GUESS).contains(size)).unwrap_or_else(|| edit.rng.u64(1..=4))
}

/// Adds a tensor whose shape is what its name suggests, or now and then a guess.
pub fn add_named(edit: &mut Edit<'_>, name: Vec<u8>) -> Option<()> {
    if let Some(projector) = Projector::of(&edit.tree) {
        return super::projector::add_named(edit, projector, name);
    }
    let geometry = Geometry::of(&edit.tree);
    let unshaped = Tensor::new(name, Shape::default(), TensorType::F32);
    let (name, role) = (&unshaped.name, unshaped.role());
    let weight = edit.tree.tensor(&unshaped.sibling_name("weight")).map(|weight| weight.shape);
    let terms = standard_terms(role);
    let [input, output] =
        terms.map(|term| term.map_or(geometry.embedding, |term| term(&geometry)).max(1));

    let shape = if name.ends_with(b"scale") {
        Shape::new(&[weight.map_or(1, |weight| weight.along(2))])
    } else if let Some(weight) = weight {
        // A bias has a weight's dimensions but for the input.
        Shape::new(if weight.len() > 1 { &weight[1..] } else { &weight })
    } else if name.ends_with(b"bias") || contains(role, "norm") || role.starts_with(b"rope") {
        Shape::new(&[if one_in(edit.rng, 4) { likely_size(edit, &geometry) } else { output }])
    } else if role.ends_with(b"_exps") {
        Shape::new(&[input, output, geometry.experts.max(1)])
    } else if terms.iter().any(Option::is_some) {
        Shape::new(&[input, output])
    } else {
        (0..pick(edit.rng, &[1, 2, 2, 2, 3])).map(|_| likely_size(edit, &geometry)).collect()
    };
    TensorType::F32.size(&shape).filter(|&size| size <= edit.max_len as u64)?;
    edit.tree.add_tensor(Tensor::new(unshaped.name, shape, TensorType::F32))
}

fn add<'a>(edit: &mut Edit<'a>, name: impl Fn(&mut Edit<'a>) -> Option<Vec<u8>>) -> Option<()> {
    let name = edit.draw(|edit| name(edit).filter(|name| edit.tree.accepts_tensor(name)))?;
    add_named(edit, name)
}

pub fn add_companion(edit: &mut Edit<'_>) -> Option<()> {
    add(edit, |edit| {
        let index = edit.tensor(|tensor| tensor.name.ends_with(b".weight"))?;
        let suffix = pick(edit.rng, &["bias", "bias", "bias", "scale", "scale", "input_scale"]);
        Some(edit.tree.tensors[index].sibling_name(suffix))
    })
}

fn random_layer(edit: &mut Edit<'_>) -> u64 {
    edit.rng.u64(..edit.tree.layer_count().unwrap_or(1).max(1))
}

pub fn add_known(edit: &mut Edit<'_>) -> Option<()> {
    add(edit, |edit| {
        let in_layer = edit.rng.bool();
        let role = pick(edit.rng, if in_layer { LAYER_TENSORS } else { MODEL_TENSORS });
        let name = [role.as_bytes(), b".weight"].concat();
        Some(if in_layer { layer_name(random_layer(edit), &name) } else { name })
    })
}

/// A tensor's name from the dictionary, moved to one of this model's layers. A template from the
/// target's strings, such as `blk.%d.attn_q`, is completed.
fn learnt_name(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let word = edit.dictionary.dotted_word(edit.rng)?;
    match split_at_dot(word)? {
        (b"blk", rest) => {
            let (layer, rest) = split_at_dot(rest)?;
            let suffix = if layer == b"%d" && !has_tensor_suffix(rest) { ".weight" } else { "" };
            Some(layer_name(random_layer(edit), &[rest, suffix.as_bytes()].concat()))
        }
        (prefix, _) => {
            (has_tensor_suffix(word) && !is_among(prefix, NAMESPACES)).then(|| word.to_vec())
        }
    }
}

pub fn add_learnt(edit: &mut Edit<'_>) -> Option<()> {
    add(edit, learnt_name)
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|_| true)?;
    edit.tree.tensors.remove(index);
    Some(())
}

pub fn rename(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|_| true)?;
    let learnt = if edit.rng.bool() { edit.draw(learnt_name) } else { None };
    let tensor = &edit.tree.tensors[index];
    let name = learnt.unwrap_or_else(|| match tensor.layer() {
        Some((layer, rest)) if edit.rng.bool() => {
            layer_name(integers::wrong(edit.rng, layer, 4), rest)
        }
        _ => text::edited(edit.rng, &tensor.name),
    });
    edit.tree.accepts_tensor(&name).then(|| edit.tree.tensors[index].name = name.into())
}

pub fn reshape(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|tensor| !tensor.shape.is_empty())?;
    let mut shape = edit.tree.tensors[index].shape;
    let (axis, rank) = (edit.rng.usize(..shape.len()), edit.rng.usize(1..=MAX_RANK));
    match edit.rng.u8(..6) {
        0 => shape = shape.refactored(edit.rng, rank),
        1 => shape = shape.with_rank(rank),
        2 => shape.reverse(),
        3 => shape[axis] = integers::near(edit.rng, shape[axis]),
        _ => shape[axis] = likely_size(edit, &Geometry::of(&edit.tree)),
    }
    // Beside a zero any dimension takes no room, but it still has to be representable.
    shape
        .iter()
        .try_fold(1i64, |product, &size| product.checked_mul(size.max(1).try_into().ok()?))?;
    edit.tree.tensors[index].reshape(shape);
    Some(())
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|_| true)?;
    let Tensor { shape, kind: old, .. } = edit.tree.tensors[index];
    let suits = |kind: &TensorType| *kind != old && kind.fits_row(shape.along(0));
    let kind = edit.draw(|edit| Some(TensorType::random(edit.rng)).filter(suits))?;
    edit.tree.tensors[index].recast(shape, kind);
    Some(())
}

pub fn reorder(edit: &mut Edit<'_>) -> Option<()> {
    let (first, second) = (edit.tensor(|_| true)?, edit.tensor(|_| true)?);
    (first != second).then(|| edit.tree.tensors.swap(first, second))
}
