//! The sizes that a model's keys and tensors have to agree on, and edits that keep them agreeing.

use super::names::*;
use super::tensor::Tensor;
use super::tree::Tree;
use super::value::Value;
use crate::shared::text::contains;

/// A transformer's sizes. Zero stands for one that the file does not give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Geometry {
    pub embedding: u64,
    pub feed_forward: u64,
    pub expert_length: u64,
    pub experts: u64,
    pub heads: u64,
    pub kv_heads: u64,
    pub head_size: u64,
    pub vocabulary: u64,
}

/// One way in which a tensor's dimension derives from the geometry.
type Term = fn(&Geometry) -> u64;

const QUERIES: Term = |g| g.head_size.saturating_mul(g.heads);
const KEYS: Term = |g| g.head_size.saturating_mul(g.kv_heads);
const FUSED: Term = |g| QUERIES(g).saturating_add(KEYS(g).saturating_mul(2));
const FEED_FORWARD: Term = |g| g.feed_forward;
const EXPERT: Term = |g| if g.expert_length == 0 { g.feed_forward } else { g.expert_length };
const EXPERTS: Term = |g| g.experts;
const VOCABULARY: Term = |g| g.vocabulary;
const HEAD: Term = |g| g.head_size;

/// Where two terms have one value and the tensor's name does not decide, the earlier wins.
pub const TERMS: [Term; 12] = [
    |g| g.embedding,
    FEED_FORWARD,
    VOCABULARY,
    QUERIES,
    KEYS,
    FUSED,
    HEAD,
    EXPERT,
    EXPERTS,
    |g| g.feed_forward.saturating_mul(2),
    |g| g.head_size / 2,
    |g| g.heads,
];

/// The terms that a standard tensor's input and output dimensions follow, if not the embedding.
pub fn standard_terms(role: &[u8]) -> [Option<Term>; 2] {
    match role {
        b"attn_q" => [None, Some(QUERIES)],
        b"attn_k" | b"attn_v" => [None, Some(KEYS)],
        b"attn_qkv" => [None, Some(FUSED)],
        b"attn_q_norm" | b"attn_k_norm" => [None, Some(HEAD)],
        b"attn_output" => [Some(QUERIES), None],
        b"ffn_gate" | b"ffn_up" => [None, Some(FEED_FORWARD)],
        b"ffn_down" => [Some(FEED_FORWARD), None],
        b"ffn_gate_exps" | b"ffn_up_exps" => [None, Some(EXPERT)],
        b"ffn_down_exps" => [Some(EXPERT), None],
        b"ffn_gate_inp" => [None, Some(EXPERTS)],
        b"token_embd" | b"output" => [None, Some(VOCABULARY)],
        b"rope_freqs" => [None, Some(|g| g.head_size / 2)],
        _ => [None, None],
    }
}

impl Geometry {
    pub fn of(tree: &Tree<'_>) -> Self {
        let mut geometry = Self { vocabulary: tree.vocabulary_size(), ..Self::default() };
        for (index, name) in tree.model_keys() {
            if let Some(size) = geometry.size_mut(name).filter(|size| **size == 0) {
                *size = first_integer(&tree.entries[index].value).unwrap_or(0);
            }
        }
        if geometry.kv_heads == 0 {
            geometry.kv_heads = geometry.heads;
        }
        if geometry.head_size == 0 {
            geometry.head_size = geometry.implied_head_size();
        }
        geometry
    }

    /// The size that a key of the architecture states.
    pub fn size_mut(&mut self, name: &[u8]) -> Option<&mut u64> {
        Some(match name {
            EMBEDDING_LENGTH => &mut self.embedding,
            FEED_FORWARD_LENGTH => &mut self.feed_forward,
            EXPERT_LENGTH => &mut self.expert_length,
            EXPERT_COUNT => &mut self.experts,
            HEAD_COUNT => &mut self.heads,
            KV_HEAD_COUNT => &mut self.kv_heads,
            KEY_LENGTH | VALUE_LENGTH => &mut self.head_size,
            VOCAB_SIZE => &mut self.vocabulary,
            _ => return None,
        })
    }

    /// What a loader assumes when no key gives the size of a head.
    pub fn implied_head_size(&self) -> u64 {
        self.embedding.checked_div(self.heads).unwrap_or(0)
    }

    /// Whether a dimension of this size follows from the geometry.
    pub fn explains(&self, size: u64) -> bool {
        TERMS.iter().any(|term| term(self) == size)
    }

    /// Reshapes a tensor that follows this geometry so that it follows `new`.
    pub fn carry_over(&self, new: &Self, tensor: &mut Tensor<'_>) {
        let named = standard_terms(tensor.role());
        let axes = 0..tensor.shape.len();
        tensor.reshape(axes.map(|axis| self.translate(new, tensor, named, axis)).collect());
    }

    fn translate(
        &self,
        new: &Self,
        tensor: &Tensor<'_>,
        named: [Option<Term>; 2],
        axis: usize,
    ) -> u64 {
        let size = tensor.shape[axis];
        let named = match axis {
            // A vector is a bias or a norm, which goes with the output.
            0 if tensor.shape.len() == 1 => named[1],
            0 | 1 => named[axis],
            _ => Some(EXPERTS),
        };
        // A dimension of one is usually a constant, whatever it happens to equal.
        let guesses = TERMS.into_iter().filter(|_| size > 1);
        let term = named.into_iter().chain(guesses).find(|term| size != 0 && term(self) == size);
        term.map_or(size, |term| term(new))
    }
}

/// An integer, or the first in a per-layer array.
pub fn first_integer(value: &Value<'_>) -> Option<u64> {
    value
        .integer()
        .or_else(|| value.array()?.iter().take(64).find_map(|v| v.integer().filter(|&n| n != 0)))
}

/// Whether a key's name says that it gives a tensor's dimension.
pub fn names_a_dimension(name: &[u8]) -> bool {
    ["length", "size", "rank", "dim", "kernel"].iter().any(|word| contains(name, word))
}

impl Tree<'_> {
    /// Moves every key and tensor from the geometry `old`, which is the present one, to `new`.
    /// Declines, with the tree untouched, if the tokens alone would pass `max_len`.
    pub fn set_geometry(&mut self, old: &Geometry, new: &Geometry, max_len: usize) -> Option<()> {
        if old == new {
            return None;
        }
        if new.vocabulary != old.vocabulary {
            self.resize_tokens(new.vocabulary, max_len)?;
        }
        let change = |name: &[u8]| match name {
            ROPE_DIMENSIONS => Some((old.head_size, new.head_size)),
            _ => Some((*{ *old }.size_mut(name)?, *{ *new }.size_mut(name)?)),
        };
        let changes: Vec<_> = (self.model_keys())
            .filter_map(|(index, name)| {
                Some((index, change(name).filter(|(from, to)| from != to)?))
            })
            .collect();
        for (index, (from, to)) in changes {
            self.entries[index].value.replace_integer(from, to);
        }
        self.state_departures_from_defaults(new);
        self.tensors.iter_mut().for_each(|tensor| old.carry_over(new, tensor));
        Some(())
    }

    fn state_departures_from_defaults(&mut self, new: &Geometry) {
        for (name, size, default) in [
            (KV_HEAD_COUNT, new.kv_heads, new.heads),
            (KEY_LENGTH, new.head_size, new.implied_head_size()),
            (VALUE_LENGTH, new.head_size, new.implied_head_size()),
        ] {
            if size != default && self.model_position(name).is_none() {
                self.set_model(name, Value::u32(size));
            }
        }
        for (name, most) in [(ROPE_DIMENSIONS, new.head_size), (EXPERTS_USED, new.experts)] {
            if let Some(index) = self.model_position(name) {
                let value = &mut self.entries[index].value;
                if let Some(held) = value.integer().filter(|&held| most != 0 && held > most) {
                    value.replace_integer(held, most);
                }
            }
        }
    }

    /// Changes one size to another in every tensor and in every key that names a dimension. It
    /// knows nothing of transformers, so it also serves for sizes that [`Geometry`] lacks.
    pub fn resize_dimension(&mut self, old: u64, new: u64, max_len: usize) -> Option<()> {
        if old == self.vocabulary_size() {
            self.resize_tokens(new, max_len)?;
        }
        let keys = self.model_keys().filter(|(_, name)| names_a_dimension(name));
        for index in keys.map(|(index, _)| index).collect::<Vec<_>>() {
            self.entries[index].value.replace_integer(old, new);
        }
        for tensor in self.tensors.iter_mut().filter(|tensor| tensor.shape.contains(&old)) {
            let sizes = tensor.shape.iter().map(|&size| if size == old { new } else { size });
            tensor.reshape(sizes.collect());
        }
        Some(())
    }

    /// Every dimension above one that some tensor has, once each, in ascending order.
    pub fn dimensions(&self) -> Vec<u64> {
        let sizes = self.tensors.iter().flat_map(|tensor| tensor.shape.iter().copied());
        let mut sizes: Vec<_> = sizes.filter(|&size| size > 1).collect();
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }
}
