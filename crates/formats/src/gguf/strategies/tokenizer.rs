//! Changes to the tokenizer that keep its arrays and the embedding in step.

use super::Edit;
use crate::gguf::names::*;
use crate::gguf::value::{Kind, Value};
use crate::gguf::vocabulary::{BYTE_TOKEN, CONTROL_TOKEN, NORMAL_TOKEN};
use crate::shared::{charsmap, integers, one_in, pick, text};

/// Names the tokenizer, and adds what a loader would otherwise reject it for lacking.
fn switch_to<'a>(edit: &mut Edit<'a>, tokenizer: &'a [u8]) {
    let tree = &mut edit.tree;
    let size = tree.vocabulary_size();
    tree.set(TOKENIZER, Value::String(tokenizer.into()));
    if matches!(tokenizer, b"none" | b"no_vocab") {
        tree.set_model(VOCAB_SIZE, Value::u32(size));
        return;
    }
    if tree.get(TOKENS).is_none() {
        tree.set(TOKENS, tree.array(Kind::String, [Value::text("<0x0A>")]));
        tree.resize_tokens(size, edit.max_len);
    }
    if !matches!(tokenizer, b"llama" | b"bert" | b"t5" | b"rwkv") && tree.get(MERGES).is_none() {
        tree.set(MERGES, tree.array(Kind::String, []));
    }
    // A tokenizer's default ids suit a real vocabulary, and lie outside a tiny one.
    let roles: &[&str] = match tokenizer {
        b"bert" => &["bos", "unknown", "seperator", "mask"],
        _ => &["bos", "eos"],
    };
    for key in roles.iter().map(|role| special_key(role)) {
        if tree.accepts_key(&key) {
            tree.set(key, Value::u32(edit.rng.u64(..size.max(1))));
        }
    }
}

fn special_key(role: &str) -> Vec<u8> {
    ["tokenizer.ggml.", role, "_token_id"].concat().into_bytes()
}

pub fn kind(edit: &mut Edit<'_>) -> Option<()> {
    let tokenizer = edit.word(TOKENIZERS, 4);
    (edit.tree.get(TOKENIZER).and_then(Value::string) != Some(tokenizer))
        .then(|| switch_to(edit, tokenizer))
}

pub fn pre_tokenizer(edit: &mut Edit<'_>) -> Option<()> {
    if edit.tree.get(MERGES).is_none() || edit.rng.bool() {
        switch_to(edit, b"gpt2");
    }
    let name = edit.word(PRE_TOKENIZERS, 2);
    edit.tree.set(PRE_TOKENIZER, Value::String(name.into()));
    Some(())
}

fn random_token(edit: &mut Edit<'_>) -> Option<(usize, Vec<u8>)> {
    let tokens = edit.tree.get(TOKENS)?.array()?;
    let id = edit.rng.choice(0..tokens.len)?;
    Some((id, tokens.get(id)?.string()?.to_vec()))
}

/// A text that no token has yet, and the type that suits it.
fn fresh_token(edit: &mut Edit<'_>) -> Option<(Vec<u8>, u64)> {
    edit.draw(|edit| {
        let token = match edit.rng.u8(..6) {
            0..3 => (
                edit.word(SPECIAL_TOKENS, 2).to_vec(),
                pick(edit.rng, &[CONTROL_TOKEN, NORMAL_TOKEN]),
            ),
            3 => (format!("<0x{:02X}>", edit.rng.u8(..)).into_bytes(), BYTE_TOKEN),
            _ => {
                let (_, old) = random_token(edit)?;
                (text::edited(edit.rng, &old), NORMAL_TOKEN)
            }
        };
        edit.tree.token_id(&token.0).is_none().then_some(token)
    })
}

pub fn add_token(edit: &mut Edit<'_>) -> Option<()> {
    let (text, token_type) = fresh_token(edit)?;
    edit.tree.add_tokens(&[text], token_type, edit.max_len)
}

pub fn edit_token(edit: &mut Edit<'_>) -> Option<()> {
    let ((id, _), (text, _)) = (random_token(edit)?, fresh_token(edit)?);
    edit.tree.array_mut(TOKENS)?.set(id, Value::String(text.into()));
    Some(())
}

pub fn token_type(edit: &mut Edit<'_>) -> Option<()> {
    let types = edit.tree.array_mut(TOKEN_TYPES).filter(|types| types.element.is_integer())?;
    let id = edit.rng.choice(0..types.len)?;
    types.set(id, Value::of(types.element, edit.rng.u64(..=BYTE_TOKEN + 1)));
    Some(())
}

pub fn special_id(edit: &mut Edit<'_>) -> Option<()> {
    let size = edit.tree.vocabulary_size();
    let id = if one_in(edit.rng, 4) {
        integers::wrong(edit.rng, size, 4)
    } else {
        edit.rng.u64(..=size)
    };
    edit.tree.set(special_key(pick(edit.rng, SPECIAL_ROLES)), Value::u32(id));
    Some(())
}

pub fn merge(edit: &mut Edit<'_>) -> Option<()> {
    let ((_, left), (_, right)) = (random_token(edit)?, random_token(edit)?);
    if edit.tree.get(MERGES).is_none() {
        switch_to(edit, b"gpt2");
    }
    let merges = edit.tree.array_mut(MERGES).filter(|merges| merges.element == Kind::String)?;
    let rank = edit.rng.usize(..=merges.len);
    merges.splice(rank..rank, [Value::String([&left, &b" "[..], &right].concat().into())]);
    let joined = [left, right].concat();
    if edit.tree.token_id(&joined).is_none() {
        edit.tree.add_tokens(&[joined], NORMAL_TOKEN, edit.max_len);
    }
    Some(())
}

pub fn charsmap(edit: &mut Edit<'_>) -> Option<()> {
    let map = charsmap::scrambled(edit.rng, edit.tree.order);
    switch_to(edit, b"t5");
    let bytes = map.into_iter().map(|byte| Value::of(Kind::U8, byte.into()));
    edit.tree.set(CHARSMAP, edit.tree.array(Kind::U8, bytes));
    Some(())
}
