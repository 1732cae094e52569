//! Changes to what happens to text before it is split, and after it is joined.

use super::model::*;
use super::pieces::some_text;
use crate::protobuf::tree::Edit;
use crate::shared::wire::ByteOrder;
use crate::shared::{charsmap, one_in, pick};

fn either(edit: &mut Edit<'_>) -> u32 {
    pick(edit.rng, &[NORMALIZER, NORMALIZER, DENORMALIZER])
}

pub fn flag(edit: &mut Edit<'_>) -> Option<()> {
    let (owner, flag, default) = match one_in(edit.rng, 4) {
        true => (TRAINER, WHITESPACE_AS_SUFFIX, 0),
        false => (either(edit), pick(edit.rng, &WHITESPACE_FLAGS), 1),
    };
    let settings = edit.tree.root.child_mut(owner);
    settings.set(flag, settings.integer(flag).unwrap_or(default) == 0);
    Some(())
}

fn set_map(edit: &mut Edit<'_>, map: Vec<u8>) -> Option<()> {
    let owner = either(edit);
    edit.tree.root.child_mut(owner).set(CHARSMAP, map);
    Some(())
}

pub fn rules(edit: &mut Edit<'_>) -> Option<()> {
    let mut texts = Vec::new();
    for _ in 0..edit.rng.usize(1..=6) {
        let replacement = some_text(edit).repeat(pick(edit.rng, &[0, 1, 1, 2, 9]));
        texts.push((some_text(edit), replacement));
    }
    let rules: Vec<_> = texts.iter().map(|(key, value)| (&key[..], &value[..])).collect();
    set_map(edit, charsmap::compile(&rules)?)
}

pub fn scramble(edit: &mut Edit<'_>) -> Option<()> {
    let map = charsmap::scrambled(edit.rng, ByteOrder::Little);
    set_map(edit, map)
}
