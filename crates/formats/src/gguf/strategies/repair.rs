//! Edits that the target has asked for, by a complaint or by looking a name up.

use super::Edit;
use super::keys::{Meaning, fitting_value};
use super::tensors::add_named;
use crate::gguf::geometry::{Geometry, names_a_dimension};
use crate::gguf::parse::parse;
use crate::gguf::tensor::{MAX_RANK, Tensor};
use crate::gguf::value::{Kind, Number, Value};
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::shared::{one_in, pick};
use crate::{Action, Repair};

/// The longest array that a complaint can call for.
const LONGEST_ARRAY: u64 = 4096;
/// A model of more layers is slow to run, and reaches little that a shallow one does not.
const MOST_REPAIRED_LAYERS: u64 = 6;
const ELEMENT_GUESSES: &[Kind] =
    &[Kind::U32, Kind::I32, Kind::F32, Kind::Bool, Kind::String, Kind::U64];

pub fn carry_out(edit: &mut Edit<'_>, repair: &Repair) -> Option<()> {
    let name = match repair.name.strip_prefix("*.") {
        Some(rest) => edit.tree.model_key(rest.as_bytes())?,
        None => repair.name.clone().into_bytes(),
    };
    let value = match repair.action {
        Action::AddKey => modest_value(edit, &name),
        Action::SetKey => stated_value(edit.tree.get(&name), &repair.value),
        Action::RetypeKey => retyped(edit, &name, &repair.value)?,
        Action::ResizeKey => {
            let len = repair.numbers().next().filter(|&len| len <= LONGEST_ARRAY)?;
            let Value::Array(mut array) = retyped(edit, &name, "arr")? else { return None };
            array.resize(len as usize, edit.max_len)?;
            Value::Array(array)
        }
        Action::RemoveKey => {
            edit.tree.remove(&name);
            return Some(());
        }
        Action::AddTensor => {
            edit.tree
                .layer_count()
                .is_none_or(|count| count <= MOST_REPAIRED_LAYERS)
                .then_some(())?;
            return add_tensor(edit, name);
        }
        Action::ReshapeTensor => return reshape(edit, &name, repair),
        Action::RemoveTensor => {
            edit.tree.tensors.retain(|tensor| *tensor.name != *name);
            return Some(());
        }
        Action::ClearTensors => return clear_tensors(edit),
        Action::Mutate => return None,
    };
    edit.tree.set(name, value);
    Some(())
}

/// Adds a key that the target looked for.
pub fn add_key(edit: &mut Edit<'_>, key: &[u8]) -> Option<()> {
    let value = if edit.rng.bool() { modest_value(edit, key) } else { fitting_value(edit, key) };
    edit.tree.accepts_key(key).then(|| edit.tree.set(key.to_vec(), value))
}

/// A value that is likely to agree with the rest: sizes that the model has already, small counts.
fn modest_value<'a>(edit: &mut Edit<'a>, key: &[u8]) -> Value<'a> {
    if Meaning::of(key) != Meaning::Count {
        return fitting_value(edit, key);
    }
    let Geometry { embedding, head_size, heads, .. } = Geometry::of(&edit.tree);
    let sizes = [head_size, head_size, embedding, embedding.saturating_mul(2), 2, 4];
    let counts = [1, 1, 2, 2, 4, heads];
    let is_size = names_a_dimension(key) != one_in(edit.rng, 8);
    Value::u32(pick(edit.rng, if is_size { &sizes } else { &counts }).clamp(1, 1 << 12))
}

fn stated_value<'a>(held: Option<&Value<'_>>, text: &str) -> Value<'a> {
    let kind = |usual| held.and_then(Value::number).map_or(usual, |number| number.kind);
    match (text.parse::<bool>(), text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(flag), ..) => Value::of(Kind::Bool, flag.into()),
        (_, Ok(integer), _) => Value::of(kind(Kind::U32), integer as u64),
        (.., Ok(real)) => Value::f32(real),
        _ => Value::String(text.as_bytes().to_vec().into()),
    }
}

/// Both the specification's names (`uint32`, `float32`) and ggml's short ones (`u32`, `f32`).
fn kind_named(name: &str) -> Option<Kind> {
    let short =
        name.to_ascii_lowercase().replace("uint", "u").replace("int", "i").replace("float", "f");
    Kind::ALL.into_iter().find(|kind| {
        let full = format!("{kind:?}").to_ascii_lowercase();
        short == full || short.len() >= 3 && full.starts_with(&short)
    })
}

fn retyped<'a>(edit: &mut Edit<'a>, key: &[u8], wanted: &str) -> Option<Value<'a>> {
    let (outer, element) = wanted
        .split_once(':')
        .map_or((wanted, None), |(outer, element)| (outer, kind_named(element)));
    let held = edit.tree.get(key).cloned().unwrap_or_else(|| modest_value(edit, key));
    let numbers: Vec<Number> = match held.array() {
        Some(array) => array.iter().filter_map(|value| value.number()).collect(),
        None => held.number().into_iter().collect(),
    };
    let number = |index: usize| {
        numbers
            .get(index)
            .or(numbers.first())
            .copied()
            .unwrap_or(Number::from_integer(Kind::U32, 1))
    };
    let convert = |index, kind| match kind {
        Kind::String => Value::text("none"),
        _ => Value::Number(number(index).converted(kind)),
    };
    let len = held
        .array()
        .map_or(edit.tree.layer_count().unwrap_or(1).min(LONGEST_ARRAY) as usize, |array| array.len)
        .max(1);
    Some(match kind_named(outer)? {
        Kind::Array if element.is_none() && held.array().is_some_and(|array| array.len > 0) => held,
        Kind::Array => {
            let kind = match element {
                // A complaint about the element type does not always say which one is wanted.
                None if wanted.contains(':') => pick(edit.rng, ELEMENT_GUESSES),
                _ => element.filter(|&kind| kind != Kind::Array).unwrap_or(number(0).kind),
            };
            edit.tree.array(kind, (0..len).map(|index| convert(index, kind)))
        }
        kind => convert(0, kind),
    })
}

pub fn add_tensor(edit: &mut Edit<'_>, name: Vec<u8>) -> Option<()> {
    let donor = edit.donor.and_then(|donor| parse(donor).ok());
    match donor.as_ref().and_then(|tree| tree.tensor(&name)) {
        Some(tensor) => edit.tree.add_tensor(tensor.clone()),
        None => match twin_in_another_layer(edit, &name) {
            Some(twin) => edit.tree.add_tensor(Tensor { name: name.into(), ..twin }),
            None => add_named(edit, name),
        },
    }
}

fn twin_in_another_layer<'a>(edit: &Edit<'a>, name: &[u8]) -> Option<Tensor<'a>> {
    let wanted = Tensor::new(name, Shape::default(), TensorType::F32);
    let (_, role) = wanted.layer()?;
    edit.tree
        .tensors
        .iter()
        .rfind(|tensor| tensor.layer().is_some_and(|(_, rest)| rest == role))
        .cloned()
}

fn reshape(edit: &mut Edit<'_>, name: &[u8], repair: &Repair) -> Option<()> {
    let sizes: Vec<u64> = repair.numbers().take(MAX_RANK).collect();
    let tensor = edit.tree.tensors.iter_mut().find(|tensor| *tensor.name == *name)?;
    (!sizes.is_empty()).then(|| tensor.reshape(Shape::new(&sizes)))
}

fn clear_tensors(edit: &mut Edit<'_>) -> Option<()> {
    let donor = parse(edit.donor?).ok()?;
    let before = edit.tree.tensors.len();
    edit.tree.tensors.retain(|tensor| donor.tensor(&tensor.name).is_none());
    (edit.tree.tensors.len() < before).then_some(())
}
