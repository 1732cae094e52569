//! Tokenizers of the other kinds, without tensors.

use super::{EMBEDDING, model};
use crate::gguf::names::{MERGES, TOKEN_TYPES, TOKENIZER};
use crate::gguf::tree::Tree;
use crate::gguf::value::{Kind, Value};
use crate::gguf::vocabulary::{BYTE_TOKEN, CONTROL_TOKEN, NORMAL_TOKEN};
use crate::shared::ggml_type::TensorType;
use crate::shared::wire::ByteOrder::Little;

fn with_tokens(tokenizer: &'static str, texts: impl IntoIterator<Item = String>) -> Tree<'static> {
    let mut tree = model(Little, tokenizer, EMBEDDING, TensorType::F32);
    tree.tensors.clear();
    let texts = texts.into_iter().map(String::into_bytes);
    let fresh: Vec<_> = texts.filter(|text| tree.token_id(text).is_none()).collect();
    tree.add_tokens(&fresh, NORMAL_TOKEN, usize::MAX);
    tree
}

/// Byte-level BPE spells a printable byte as itself, and the other 68 from U+0100 on.
pub fn byte_pairs() -> Tree<'static> {
    let bytes = ('!'..='~').chain('\u{a1}'..='\u{143}').filter(|&byte| byte != '\u{ad}');
    let merged = ["\u{120}hi", "th", "the"].map(String::from);
    let mut tree = with_tokens("gpt2", bytes.map(String::from).chain(merged));
    let merges = ["h i", "\u{120} hi", "t h", "th e"].map(Value::text);
    tree.set(MERGES, tree.array(Kind::String, merges));
    tree
}

fn subwords() -> [String; 6] {
    ["\u{2581}hi", "\u{2581}the", "\u{2581}!", "re", "e", "1"].map(String::from)
}

pub fn word_pieces() -> Tree<'static> {
    let mut tree = with_tokens("llama", subwords());
    tree.set(TOKENIZER, Value::text("bert"));
    // WordPiece has no byte tokens.
    if let Some(types) = tree.get(TOKEN_TYPES) {
        let mut types = types.clone();
        types.replace_integer(BYTE_TOKEN, NORMAL_TOKEN);
        tree.set(TOKEN_TYPES, types);
    }
    for (role, text) in [("unknown", "[UNK]"), ("seperator", "[SEP]"), ("mask", "[MASK]")] {
        let id = Value::u32(tree.vocabulary_size());
        tree.set(format!("tokenizer.ggml.{role}_token_id").into_bytes(), id);
        tree.add_tokens(&[text.into()], CONTROL_TOKEN, usize::MAX);
    }
    tree
}

pub fn unigrams() -> Tree<'static> {
    let mut tree = with_tokens("t5", subwords());
    tree.set(b"tokenizer.ggml.unknown_token_id", Value::u32(0));
    tree
}
