//! Tokens, with their scores, their types and the ids that point at them.

use super::geometry::Geometry;
use super::names::{SCORES, TOKEN_EMBEDDING, TOKEN_TYPES, TOKENS, VOCAB_SIZE, is_token_id};
use super::tree::Tree;
use super::value::{Kind, Value};

/// Codes in `tokenizer.ggml.token_type`.
pub const NORMAL_TOKEN: u64 = 1;
pub const UNKNOWN_TOKEN: u64 = 2;
pub const CONTROL_TOKEN: u64 = 3;
pub const BYTE_TOKEN: u64 = 6;

impl Tree<'_> {
    /// The number of tokens, by the list, else by the key, else by the embedding; zero if none says.
    pub fn vocabulary_size(&self) -> u64 {
        let listed = self.get(TOKENS).and_then(Value::array).map(|tokens| tokens.len as u64);
        listed
            .or_else(|| self.entries[self.model_position(VOCAB_SIZE)?].value.integer())
            .or_else(|| Some(self.tensor(TOKEN_EMBEDDING)?.shape.along(1)))
            .unwrap_or(0)
    }

    pub fn token_id(&self, text: &[u8]) -> Option<usize> {
        self.get(TOKENS)?.array()?.iter().position(|token| token.string() == Some(text))
    }

    /// Resizes the token arrays alone; [`Tree::set_geometry`] resizes the tensors too.
    pub fn resize_tokens(&mut self, count: u64, max_len: usize) -> Option<()> {
        // The least that a token takes: its length and a few characters.
        const TOKEN_LEN: u64 = 12;
        let tokens = self.array_mut(TOKENS).filter(|tokens| tokens.element == Kind::String);
        if let Some(tokens) = tokens {
            let old = tokens.len;
            if count.saturating_sub(old as u64).checked_mul(TOKEN_LEN)? > max_len as u64 {
                return None;
            }
            let count = count as usize;
            // Loaders insist that no two tokens have the same text.
            let fresh = (old..count).map(|id| Value::String(format!("t{id}").into_bytes().into()));
            tokens.splice(count.min(old)..old, fresh);
            for key in [SCORES, TOKEN_TYPES] {
                if let Some(array) = self.array_mut(key).filter(|array| array.len == old) {
                    array.resize(count, max_len);
                }
            }
        }
        for entry in self.entries.iter_mut().filter(|entry| is_token_id(&entry.key)) {
            if let Some(id) = entry.value.integer().filter(|&id| count != 0 && id >= count) {
                entry.value.replace_integer(id, id % count);
            }
        }
        Some(())
    }

    /// Appends tokens, each with a score, a type and a row in the embedding.
    pub fn add_tokens(&mut self, texts: &[Vec<u8>], token_type: u64, max_len: usize) -> Option<()> {
        self.array_mut(TOKENS).filter(|tokens| tokens.element == Kind::String)?;
        let old = Geometry::of(self);
        let new = Geometry { vocabulary: old.vocabulary + texts.len() as u64, ..old };
        self.set_geometry(&old, &new, max_len)?;
        let added = old.vocabulary as usize..new.vocabulary as usize;
        let values = texts.iter().map(|text| Value::String(text.into()));
        self.array_mut(TOKENS)?.splice(added.clone(), values);
        let types = self.array_mut(TOKEN_TYPES);
        if let Some(types) =
            types.filter(|types| types.len == added.end && types.element.is_integer())
        {
            types.splice(
                added,
                std::iter::repeat_n(Value::of(types.element, token_type), texts.len()),
            );
        }
        Some(())
    }
}
