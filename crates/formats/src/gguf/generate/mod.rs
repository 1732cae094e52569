//! Small valid files.

mod projectors;
mod vocabularies;

use super::adapter::{ADAPTER_TYPE, GENERAL_TYPE};
use super::geometry::Geometry;
use super::names::*;
use super::tensor::{Tensor, layer_name};
use super::tree::Tree;
use super::value::{Kind, Value};
use super::vocabulary::{BYTE_TOKEN, CONTROL_TOKEN, NORMAL_TOKEN, UNKNOWN_TOKEN};
use crate::Seed;
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::shared::wire::ByteOrder::{self, Big, Little};
use crate::tree::Tree as _;

// No two sizes are equal, so a value that a loader compares points at one of them.
const EMBEDDING: u64 = 8;
const FEED_FORWARD: u64 = 6;
const HEADS: u64 = 2;

/// A loader looks for the line feed: `<0x0A>` in SentencePiece, U+010A in byte-level BPE.
const VOCABULARY: [(&str, u64); 10] = [
    ("<unk>", UNKNOWN_TOKEN),
    ("<s>", CONTROL_TOKEN),
    ("</s>", CONTROL_TOKEN),
    ("<0x0A>", BYTE_TOKEN),
    ("\u{10a}", NORMAL_TOKEN),
    ("\u{2581}", NORMAL_TOKEN),
    ("h", NORMAL_TOKEN),
    ("i", NORMAL_TOKEN),
    ("hi", NORMAL_TOKEN),
    ("!", NORMAL_TOKEN),
];

pub fn starter_seeds() -> Vec<Seed> {
    seeds([
        ("tiny-llama", model(Little, "llama", EMBEDDING, TensorType::F32)),
        ("tiny-gpt2", model(Little, "gpt2", EMBEDDING, TensorType::F16)),
        ("tiny-none", model(Little, "none", EMBEDDING, TensorType::F32)),
    ])
}

pub fn other_seeds() -> Vec<Seed> {
    seeds([
        ("quantized", model(Little, "llama", 32, TensorType::Q8_0)),
        ("vocabulary", vocabulary()),
        ("version-2", Tree { version: 2, ..model(Little, "llama", EMBEDDING, TensorType::F16) }),
        ("big-endian", model(Big, "llama", EMBEDDING, TensorType::F16)),
        ("value-types", value_types()),
        ("tensor-types", tensor_types()),
        ("wide", wide()),
        ("vocabulary-bpe", vocabularies::byte_pairs()),
        ("vocabulary-wordpiece", vocabularies::word_pieces()),
        ("vocabulary-unigram", vocabularies::unigrams()),
        ("lora", adapter(0, &["token_embd", "attn_q", "ffn_down"])),
        ("lora-experts", adapter(4, &["ffn_up_exps"])),
        ("projector-vision", projectors::vision()),
        ("projector-audio", projectors::audio()),
    ])
}

fn seeds<const N: usize>(trees: [(&'static str, Tree<'_>); N]) -> Vec<Seed> {
    trees.map(|(name, tree)| Seed { name, bytes: tree.to_bytes() }).into()
}

/// A one-layer `llama` model whose matrices have the type `matrices` where their rows allow it.
fn model(
    order: ByteOrder,
    tokenizer: &'static str,
    embedding: u64,
    matrices: TensorType,
) -> Tree<'static> {
    let mut tree = Tree::new(order, 3);
    tree.set(ARCHITECTURE, Value::text("llama"));
    for (name, value) in [
        (&b"context_length"[..], Value::u32(48)),
        (EMBEDDING_LENGTH, Value::u32(embedding)),
        (BLOCK_COUNT, Value::u32(1)),
        (FEED_FORWARD_LENGTH, Value::u32(FEED_FORWARD)),
        (HEAD_COUNT, Value::u32(HEADS)),
        (KV_HEAD_COUNT, Value::u32(HEADS)),
        (b"attention.layer_norm_rms_epsilon", Value::f32(1e-5)),
    ] {
        tree.set_model(name, value);
    }
    add_tokenizer(&mut tree, tokenizer);

    let in_layer = |role: &str| layer_name(0, format!("{role}.weight").as_bytes());
    let mut add = |name: Vec<u8>, shape: &[u64]| {
        let mut tensor = Tensor::new(name, Shape::new(shape), TensorType::F32);
        if shape.len() > 1 {
            tensor.recast(tensor.shape, matrices);
        }
        tree.tensors.push(tensor);
    };
    add(TOKEN_EMBEDDING.into(), &[embedding, VOCABULARY.len() as u64]);
    add(b"output_norm.weight".into(), &[embedding]);
    add(in_layer("attn_norm"), &[embedding]);
    for role in ["attn_q", "attn_k", "attn_v", "attn_output"] {
        add(in_layer(role), &[embedding, embedding]);
    }
    add(in_layer("ffn_norm"), &[embedding]);
    add(in_layer("ffn_gate"), &[embedding, FEED_FORWARD]);
    add(in_layer("ffn_up"), &[embedding, FEED_FORWARD]);
    add(in_layer("ffn_down"), &[FEED_FORWARD, embedding]);
    tree
}

fn add_tokenizer(tree: &mut Tree<'static>, tokenizer: &'static str) {
    tree.set(TOKENIZER, Value::text(tokenizer));
    if tokenizer == "none" {
        tree.set_model(VOCAB_SIZE, Value::u32(VOCABULARY.len() as u64));
        return;
    }
    tree.set(TOKENS, tree.array(Kind::String, VOCABULARY.map(|(text, _)| Value::text(text))));
    tree.set(
        SCORES,
        tree.array(Kind::F32, VOCABULARY.map(|(text, _)| Value::f32(text.len() as f64))),
    );
    tree.set(
        TOKEN_TYPES,
        tree.array(Kind::I32, VOCABULARY.map(|(_, code)| Value::of(Kind::I32, code))),
    );
    tree.set(b"tokenizer.ggml.bos_token_id", Value::u32(1));
    tree.set(b"tokenizer.ggml.eos_token_id", Value::u32(2));
    if tokenizer == "gpt2" {
        tree.set(PRE_TOKENIZER, Value::text("gpt-2"));
        tree.set(MERGES, tree.array(Kind::String, [Value::text("h i")]));
    }
}

/// No tensors, and a token for every byte, so that any text can be tokenized.
fn vocabulary() -> Tree<'static> {
    let mut tree = model(Little, "llama", EMBEDDING, TensorType::F32);
    tree.tensors.clear();
    let bytes = (0..=u8::MAX).filter(|&byte| byte != b'\n');
    let texts: Vec<_> = bytes.map(|byte| format!("<0x{byte:02X}>").into_bytes()).collect();
    tree.add_tokens(&texts, BYTE_TOKEN, usize::MAX);
    tree
}

/// Rows that hold a block of any quantized type, and a mix of such types to ask a quantizer for.
fn wide() -> Tree<'static> {
    const MOSTLY_Q4_K: u64 = 15;
    let mut tree = model(Little, "none", EMBEDDING, TensorType::F16);
    let old = Geometry::of(&tree);
    let new = Geometry { embedding: 256, heads: 1, kv_heads: 1, head_size: 2, ..old };
    tree.set_geometry(&old, &new, usize::MAX);
    tree.set(b"general.file_type", Value::u32(MOSTLY_Q4_K));
    tree
}

/// A LoRA adapter for the base models of `llama/lora`, whose sizes its keys repeat.
fn adapter(experts: u64, roles: &[&str]) -> Tree<'static> {
    let mut tree = model(Little, "none", 32, TensorType::F32);
    tree.tensors.clear();
    tree.set(GENERAL_TYPE, Value::text("adapter"));
    tree.set(ADAPTER_TYPE, Value::text("lora"));
    tree.set(b"adapter.lora.alpha", Value::f32(8.0));
    if experts > 0 {
        tree.set_model(EXPERT_COUNT, Value::u32(experts));
        let tokens = tree.array(Kind::U32, [7, 9].map(Value::u32));
        tree.set(b"adapter.alora.invocation_tokens", tokens);
    }
    for role in roles {
        tree.add_pair(0, role, 3);
    }
    tree
}

fn value_types() -> Tree<'static> {
    let mut tree = Tree::new(Little, 3);
    for kind in Kind::ALL {
        let sample = |n: u64| match kind {
            Kind::String => Value::String(format!("text {n}").into_bytes().into()),
            Kind::Array => tree.array(Kind::U16, (0..n).map(|n| Value::of(Kind::U16, n))),
            _ => Value::of(kind, n),
        };
        let (one, many) = (sample(7), tree.array(kind, (0..3).map(sample)));
        let name = format!("{kind:?}").to_lowercase();
        tree.set(format!("one.{name}").into_bytes(), one);
        tree.set(format!("many.{name}").into_bytes(), many);
    }
    tree
}

fn tensor_types() -> Tree<'static> {
    let mut tree = Tree::new(Little, 3);
    for (index, kind) in TensorType::all().enumerate() {
        let row = kind.block().map_or(1, |block| block.elements);
        let shape = Shape::new(&[row, 2]).with_rank(1 + index % 4);
        tree.tensors.push(Tensor::new(format!("{kind}.weight").into_bytes(), shape, kind));
    }
    tree
}
