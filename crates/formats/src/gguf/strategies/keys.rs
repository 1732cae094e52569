//! Adding, removing and renaming keys.

use std::borrow::Cow;

use super::Edit;
use super::values::{held_integer, per_layer_len, random_scalar_kind};
use crate::gguf::names::*;
use crate::gguf::tensor::split_at_dot;
use crate::gguf::value::{Kind, Value};
use crate::shared::{floats, integers, one_in, pick, text};

/// What a key's name suggests that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Count,
    TokenId,
    Flag,
    Real,
    Choice,
    Text,
    Integers,
    Labels,
}

impl Meaning {
    pub fn of(key: &[u8]) -> Self {
        let last = key.rsplit(|&byte| byte == b'.').next().unwrap_or(key);
        let mut words = last.split(|&byte| byte == b'_');
        let first = words.clone().next().unwrap_or(last);
        match (first, words.next_back().unwrap_or(last)) {
            (_, b"id") => Self::TokenId,
            (b"add" | b"use" | b"remove" | b"strip" | b"norm" | b"skip", _)
            | (_, b"causal" | b"finetuned" | b"norm" | b"rms" | b"lowercase") => Self::Flag,
            (_, b"count" | b"length" | b"size" | b"rank" | b"version") => Self::Count,
            (b"type", _) | (_, b"activation") => Self::Choice,
            (b"file", _) | (b"top", b"k") => Self::Count,
            (b"freq" | b"scale" | b"clamp" | b"yarn" | b"alpha" | b"beta" | b"swiglu", _)
            | (_, b"epsilon" | b"eps" | b"scale" | b"factor" | b"softcapping" | b"bias")
            | (_, b"base" | b"temp" | b"p") => Self::Real,
            (_, b"sections" | b"tokens" | b"ratios" | b"mapping" | b"types") => Self::Integers,
            (_, b"labels") => Self::Labels,
            (_, b"template" | b"layout" | b"json" | b"name") => Self::Text,
            _ if key.starts_with(b"general.") => Self::Text,
            _ => Self::Count,
        }
    }
}

pub fn fitting_value<'a>(edit: &mut Edit<'a>, key: &[u8]) -> Value<'a> {
    if one_in(edit.rng, 16) {
        // The name is only a hint, so every type gets a chance.
        return match random_scalar_kind(edit.rng) {
            Kind::String => Value::String(edit.word(CHOICES, 2).into()),
            kind if edit.rng.bool() => Value::of(kind, integers::small(edit.rng)),
            kind => {
                let values = (0..per_layer_len(edit)).map(|_| Value::of(kind, edit.rng.u64(..3)));
                edit.tree.array(kind, values)
            }
        };
    }
    match Meaning::of(key) {
        Meaning::Count => {
            let held = one_in(edit.rng, 3).then(|| held_integer(edit)).flatten();
            Value::u32(held.unwrap_or_else(|| integers::small(edit.rng)))
        }
        Meaning::TokenId => Value::u32(edit.rng.u64(..=edit.tree.vocabulary_size())),
        Meaning::Flag => Value::of(Kind::Bool, edit.rng.u64(..2)),
        Meaning::Real => Value::f32(floats::plausible(edit.rng)),
        Meaning::Choice => Value::String(edit.word(CHOICES, 3).into()),
        Meaning::Text if edit.rng.bool() => Value::String(edit.word(CHOICES, 1).into()),
        Meaning::Text => Value::String(text::random_word(edit.rng).into()),
        Meaning::Integers => {
            let len = if key.ends_with(b"sections") { 4 } else { per_layer_len(edit) };
            edit.tree.array(Kind::I32, (0..len).map(|_| Value::of(Kind::I32, edit.rng.u64(..4))))
        }
        Meaning::Labels => {
            let len = edit.rng.usize(1..4);
            let labels = (0..len).map(|_| Value::String(text::random_word(edit.rng).into()));
            edit.tree.array(Kind::String, labels)
        }
    }
}

fn add<'a>(
    edit: &mut Edit<'a>,
    name: impl Fn(&mut Edit<'a>) -> Option<Cow<'a, [u8]>>,
) -> Option<()> {
    let key = edit.draw(|edit| name(edit).filter(|key| edit.tree.accepts_key(key)))?;
    let value = fitting_value(edit, &key);
    edit.tree.set(key, value);
    Some(())
}

pub fn add_known(edit: &mut Edit<'_>) -> Option<()> {
    add(edit, |edit| {
        if one_in(edit.rng, 4) {
            Some(pick(edit.rng, COMMON_KEYS).as_bytes().into())
        } else {
            edit.tree.model_key(pick(edit.rng, MODEL_KEYS).as_bytes()).map(Cow::from)
        }
    })
}

pub fn add_learnt(edit: &mut Edit<'_>) -> Option<()> {
    add(edit, |edit| {
        let word = edit.dictionary.dotted_word(edit.rng)?;
        let (prefix, rest) = split_at_dot(word)?;
        // `attention.scale` is a key, though it ends as a tensor's name may.
        if prefix == b"blk" || (has_tensor_suffix(word) && !rest.contains(&b'.')) {
            return None;
        }
        // A key that was looked up for one architecture is worth trying under this one.
        let foreign = !is_among(prefix, NAMESPACES) && !one_in(edit.rng, 8);
        Some(foreign.then(|| edit.tree.model_key(rest)).flatten().map_or(word.into(), Cow::from))
    })
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.rng.choice(0..edit.tree.entries.len())?;
    edit.tree.entries.remove(index);
    Some(())
}

pub fn rename(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.entry(|_| true)?;
    let key = text::edited(edit.rng, &edit.tree.entries[index].key);
    edit.tree.accepts_key(&key).then(|| edit.tree.entries[index].key = key.into())
}

pub fn architecture(edit: &mut Edit<'_>) -> Option<()> {
    let could_name_one = |word: &&[u8]| {
        word.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
    };
    let name = edit.draw(|edit| Some(edit.word(ARCHITECTURES, 1)).filter(could_name_one))?;
    edit.tree.rename_architecture(name)
}

pub fn split(edit: &mut Edit<'_>) -> Option<()> {
    let tensors = edit.tree.tensors.len() as u64;
    for (key, kind, usual) in [
        (SPLIT_INDEX, Kind::U16, 0),
        (SPLIT_COUNT, Kind::U16, edit.rng.u64(1..=3)),
        (SPLIT_TENSORS, Kind::I32, tensors),
    ] {
        let value = if one_in(edit.rng, 4) { integers::wrong(edit.rng, usual, 4) } else { usual };
        edit.tree.set(key, Value::of(kind, value));
    }
    Some(())
}
