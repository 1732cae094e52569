//! Changes to the values of existing keys.

use super::Edit;
use crate::Rng;
use crate::gguf::names::{ARCHITECTURE, CHOICES};
use crate::gguf::value::{Kind, Number, Value};
use crate::shared::floats::{self, FloatLayout};
use crate::shared::splice::random_run;
use crate::shared::{integers, one_in, pick, text};

fn nudged(rng: &mut Rng, number: Number) -> Number {
    match (number.kind, number.integer()) {
        (Kind::Bool, _) => Number::from_integer(Kind::Bool, u64::from(number.bits == 0)),
        (kind, Some(value)) => Number::from_integer(kind, integers::near(rng, value)),
        (kind, None) if rng.bool() => Number::from_float(kind, floats::plausible(rng)),
        (kind, None) => Number::from_float(kind, number.float() * (0.25 + 4.0 * rng.f64())),
    }
}

fn extreme(rng: &mut Rng, number: Number) -> Number {
    match number.kind {
        Kind::F32 => Number { bits: FloatLayout::F32.special(rng), ..number },
        Kind::F64 => Number { bits: FloatLayout::F64.special(rng), ..number },
        kind => Number::from_integer(kind, integers::boundary(rng, number.width())),
    }
}

fn change_number(edit: &mut Edit<'_>, change: impl Fn(&mut Rng, Number) -> Number) -> Option<()> {
    let index = edit.entry(|entry| entry.value.number().is_some())?;
    let value = &mut edit.tree.entries[index].value;
    *value = Value::Number(change(edit.rng, value.number()?));
    Some(())
}

pub fn near(edit: &mut Edit<'_>) -> Option<()> {
    change_number(edit, nudged)
}

pub fn boundary(edit: &mut Edit<'_>) -> Option<()> {
    change_number(edit, extreme)
}

/// An integer that the file already has, since sizes tend to be checked against each other.
pub fn held_integer(edit: &mut Edit<'_>) -> Option<u64> {
    if one_in(edit.rng, 3)
        && let Some(index) = edit.tensor(|tensor| !tensor.shape.is_empty())
    {
        return Some(pick(edit.rng, &edit.tree.tensors[index].shape));
    }
    let index = edit.entry(|entry| entry.value.kind().is_integer())?;
    edit.tree.entries[index].value.integer()
}

pub fn copy(edit: &mut Edit<'_>) -> Option<()> {
    let copied = held_integer(edit)?;
    let index = edit.entry(|entry| entry.value.integer().is_some_and(|held| held != copied))?;
    let value = &mut edit.tree.entries[index].value;
    *value = Value::of(value.kind(), copied);
    Some(())
}

/// Any kind but an array.
pub fn random_scalar_kind(rng: &mut Rng) -> Kind {
    Some(pick(rng, &Kind::ALL)).filter(|&kind| kind != Kind::Array).unwrap_or(Kind::U32)
}

fn converted(value: &Value<'_>, kind: Kind) -> Value<'static> {
    let number = match value {
        Value::Number(number) => *number,
        Value::String(text) => Number::from_integer(Kind::U64, text.len() as u64),
        Value::Array(array) => Number::from_integer(Kind::U64, array.len as u64),
    };
    match kind {
        Kind::String => Value::String(number.bits.to_string().into_bytes().into()),
        _ => Value::Number(number.converted(kind)),
    }
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    let kind = random_scalar_kind(edit.rng);
    let index =
        edit.entry(|entry| entry.value.array().map_or(entry.value.kind(), |a| a.element) != kind)?;
    edit.tree.entries[index].value = match &edit.tree.entries[index].value {
        Value::Array(array) if !one_in(edit.rng, 4) => {
            edit.tree.array(kind, array.iter().map(|element| converted(&element, kind)))
        }
        value => converted(value, kind),
    };
    Some(())
}

/// The number of layers, where an array that long stays small.
pub fn per_layer_len(edit: &Edit<'_>) -> usize {
    edit.tree.layer_count().filter(|&count| count <= 1024).unwrap_or(1) as usize
}

pub fn per_layer(edit: &mut Edit<'_>) -> Option<()> {
    let numbers: Vec<_> = (edit.tree.model_keys())
        .filter_map(|(index, _)| Some((index, edit.tree.entries[index].value.number()?)))
        .collect();
    let (index, number) = edit.rng.choice(numbers)?;
    let elements = (0..per_layer_len(edit)).map(|_| match edit.rng.u8(..8) {
        0 => Value::of(number.kind, 0),
        1 => Value::Number(nudged(edit.rng, number)),
        _ => Value::Number(number),
    });
    edit.tree.entries[index].value = edit.tree.array(number.kind, elements);
    Some(())
}

pub fn array_element(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.entry(|entry| {
        entry.value.array().is_some_and(|array| array.len > 0) && !entry.value.is_nested()
    })?;
    let array = edit.tree.entries[index].value.array_mut()?;
    let at = edit.rng.usize(..array.len);
    let changed = match array.get(at)? {
        Value::Number(number) if one_in(edit.rng, 3) => Value::Number(extreme(edit.rng, number)),
        Value::Number(number) => Value::Number(nudged(edit.rng, number)),
        other => Value::String(text::edited(edit.rng, other.string()?).into()),
    };
    array.set(at, changed);
    Some(())
}

pub fn array_length(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.entry(|entry| entry.value.array().is_some_and(|array| array.len > 0))?;
    let array = edit.tree.entries[index].value.array_mut()?;
    let run = random_run(edit.rng, array.len, 4)?;
    match edit.rng.u8(..16) {
        0 => array.remove(0..array.len),
        // Loaders copy per-layer arrays into fixed ones of a few hundred elements.
        1 => array.resize((1 << edit.rng.u32(7..=9)) + edit.rng.usize(..2), edit.max_len)?,
        2..9 => array.remove(run),
        _ => array.repeat(run, edit.rng.usize(1..=3)),
    }
    Some(())
}

pub fn string(edit: &mut Edit<'_>) -> Option<()> {
    // An architecture that changes without its keys ends every load at the same check.
    let spare_architecture = !one_in(edit.rng, 8);
    let index = edit.entry(|entry| {
        entry.value.kind() == Kind::String && !(spare_architecture && *entry.key == *ARCHITECTURE)
    })?;
    let text = if edit.rng.bool() {
        edit.word(CHOICES, 1).into()
    } else {
        text::edited(edit.rng, edit.tree.entries[index].value.string()?).into()
    };
    edit.tree.entries[index].value = Value::String(text);
    Some(())
}
