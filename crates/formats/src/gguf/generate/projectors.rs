//! One-layer encoders of images and of audio, each with its projection into a language model.

use super::{EMBEDDING, FEED_FORWARD, HEADS};
use crate::gguf::names::*;
use crate::gguf::projector::{IMAGE_SIZE, PATCH_SIZE, PROJECTOR_TYPE, Projector, SCALE_FACTOR};
use crate::gguf::tensor::Tensor;
use crate::gguf::tree::Tree;
use crate::gguf::value::{Kind, Value};
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::shared::wire::ByteOrder::Little;

const POSITIONS: u64 = 16;

fn add(tree: &mut Tree<'static>, name: &str, shape: &[u64]) {
    // ggml convolves with half-precision kernels.
    let kind = if shape.len() > 2 { TensorType::F16 } else { TensorType::F32 };
    tree.tensors.push(Tensor::new(name.as_bytes().to_vec(), Shape::new(shape), kind));
}

fn encoder(projector: Projector, kind: &'static str) -> Tree<'static> {
    let mut tree = Tree::new(Little, 3);
    tree.set(ARCHITECTURE, Value::text("clip"));
    tree.set(projector.flag(), Value::of(Kind::Bool, 1));
    tree.set(PROJECTOR_TYPE, Value::text(kind));
    for (name, value) in [
        (EMBEDDING_LENGTH, Value::u32(EMBEDDING)),
        (FEED_FORWARD_LENGTH, Value::u32(FEED_FORWARD)),
        (BLOCK_COUNT, Value::u32(1)),
        (HEAD_COUNT, Value::u32(HEADS)),
        (b"projection_dim", Value::u32(EMBEDDING)),
        (b"attention.layer_norm_epsilon", Value::f32(1e-5)),
    ] {
        tree.set(projector.key(name), value);
    }
    let prefix = projector.tensor_prefix();
    add(&mut tree, &format!("{prefix}.position_embd.weight"), &[EMBEDDING, POSITIONS]);
    let mut in_layer =
        |name: &str, shape: &[u64]| add(&mut tree, &format!("{prefix}.blk.0.{name}"), shape);
    for name in ["ln1.weight", "ln1.bias", "ln2.weight", "ln2.bias", "attn_q.bias", "attn_v.bias"] {
        in_layer(name, &[EMBEDDING]);
    }
    for name in ["attn_q.weight", "attn_k.weight", "attn_v.weight", "attn_out.weight"] {
        in_layer(name, &[EMBEDDING, EMBEDDING]);
    }
    in_layer("ffn_up.weight", &[EMBEDDING, FEED_FORWARD]);
    in_layer("ffn_down.weight", &[FEED_FORWARD, EMBEDDING]);
    tree
}

pub fn vision() -> Tree<'static> {
    const PATCH: u64 = 3;
    let mut tree = encoder(Projector::Vision, "gemma3");
    tree.set(IMAGE_SIZE, Value::u32(PATCH * POSITIONS.isqrt()));
    tree.set(PATCH_SIZE, Value::u32(PATCH));
    tree.set(SCALE_FACTOR, Value::u32(1));
    for name in [&b"image_mean"[..], b"image_std"] {
        tree.set(Projector::Vision.key(name), tree.array(Kind::F32, [0.5; 3].map(Value::f32)));
    }
    add(&mut tree, "v.patch_embd.weight", &[PATCH, PATCH, 3, EMBEDDING]);
    add(&mut tree, "mm.soft_emb_norm.weight", &[EMBEDDING]);
    add(&mut tree, "mm.input_projection.weight", &[EMBEDDING, EMBEDDING]);
    tree
}

pub fn audio() -> Tree<'static> {
    const MEL_BINS: u64 = 5;
    let mut tree = encoder(Projector::Audio, "qwen2a");
    tree.set(Projector::Audio.key(b"num_mel_bins"), Value::u32(MEL_BINS));
    for (number, channels) in [(1, MEL_BINS), (2, EMBEDDING)] {
        add(&mut tree, &format!("a.conv1d.{number}.weight"), &[3, channels, EMBEDDING]);
        add(&mut tree, &format!("a.conv1d.{number}.bias"), &[1, EMBEDDING]);
    }
    add(&mut tree, "mm.a.fc.weight", &[EMBEDDING, EMBEDDING]);
    add(&mut tree, "mm.a.fc.bias", &[EMBEDDING]);
    tree
}
