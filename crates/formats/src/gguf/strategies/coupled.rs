//! Edits of many keys and tensors at once, after which a model should still load.

use super::Edit;
use crate::gguf::geometry::Geometry;
use crate::gguf::names::{
    EXPERT_COUNT, EXPERTS_USED, FEED_FORWARD_LENGTH, HEAD_COUNT, KV_HEAD_COUNT,
};
use crate::gguf::tensor::{Tensor, layer_name};
use crate::gguf::value::{Kind, Value};
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::shared::{integers, one_in, pick};

/// Small more often than not, since a large model costs time on every later execution.
fn new_size(edit: &mut Edit<'_>, old: u64) -> u64 {
    if one_in(edit.rng, 3) { integers::near(edit.rng, old).max(1) } else { edit.rng.u64(1..=32) }
}

fn change_geometry<'a>(
    edit: &mut Edit<'a>,
    change: impl Fn(&mut Edit<'a>, &mut Geometry),
) -> Option<()> {
    let old = Geometry::of(&edit.tree);
    let mut new = old;
    change(edit, &mut new);
    edit.tree.set_geometry(&old, &new, edit.max_len)
}

pub fn resize(edit: &mut Edit<'_>) -> Option<()> {
    change_geometry(edit, |edit, new| {
        let Geometry { feed_forward, vocabulary, expert_length, experts, .. } = new;
        for size in [feed_forward, vocabulary, expert_length, experts] {
            if *size != 0 && edit.rng.bool() {
                *size = new_size(edit, *size);
            }
        }
        if new.head_size != 0 && edit.rng.bool() {
            // Rotary embeddings work on pairs.
            new.head_size = 2 * edit.rng.u64(1..=6);
            new.embedding = new.head_size.saturating_mul(new.heads);
        }
    })
}

pub fn heads(edit: &mut Edit<'_>) -> Option<()> {
    change_geometry(edit, |edit, new| {
        if new.heads != 0 {
            new.kv_heads = edit.rng.u64(1..=3);
            new.heads = new.kv_heads * pick(edit.rng, &[1, 1, 2, 2, 3, 4]);
            new.head_size = pick(edit.rng, &[2, 2, 2, 4, 4, 4, 6, 8, 16, 32]);
            if new.heads * new.head_size <= 32 && !one_in(edit.rng, 4) {
                new.embedding = new.heads * new.head_size;
            }
        }
    })
}

pub fn dimension(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|tensor| tensor.shape.iter().any(|&size| size > 1))?;
    let shape = edit.tree.tensors[index].shape;
    let old = edit.draw(|edit| Some(pick(edit.rng, &shape)).filter(|&size| size > 1))?;
    // The embedding is divided among the heads, and each head into pairs.
    let Geometry { embedding, heads, .. } = Geometry::of(&edit.tree);
    let unit = if old == embedding { heads.saturating_mul(2).max(1) } else { 1 };
    let new = new_size(edit, old).checked_next_multiple_of(unit).filter(|&new| new != old)?;
    edit.tree.resize_dimension(old, new, edit.max_len)
}

pub fn add_layer(edit: &mut Edit<'_>) -> Option<()> {
    let added =
        if one_in(edit.rng, 16) { edit.rng.u64(2..=32) } else { pick(edit.rng, &[1, 1, 1, 2, 3]) };
    edit.tree.set_layer_count(edit.tree.layer_count()?.checked_add(added)?, edit.max_len)
}

pub fn remove_layer(edit: &mut Edit<'_>) -> Option<()> {
    let old = edit.tree.layer_count().filter(|&count| count > 0)?;
    let fewest = u64::from(!one_in(edit.rng, 8));
    (fewest < old).then(|| edit.tree.set_layer_count(edit.rng.u64(fewest..old), 0))?
}

/// Hybrid models mark a layer without attention, or without a feed-forward part, by a size of zero.
pub fn mix_layers(edit: &mut Edit<'_>) -> Option<()> {
    let Geometry { heads, kv_heads, feed_forward, .. } = Geometry::of(&edit.tree);
    let count = pick(edit.rng, &[2, 2, 4]);
    if edit.tree.layer_count()? != count {
        edit.tree.set_layer_count(count, edit.max_len)?;
    }
    let sizes =
        [(KV_HEAD_COUNT, kv_heads), (FEED_FORWARD_LENGTH, feed_forward), (HEAD_COUNT, heads)];
    let (zeroed, bare_layer) = (pick(edit.rng, &[1, 1, 2, 2, 3]), edit.rng.u64(..2));
    for &(key, size) in &sizes[..zeroed] {
        let of_layer = |layer| Value::u32(if layer % 2 == bare_layer { 0 } else { size.max(1) });
        let values = edit.tree.array(Kind::U32, (0..count).map(of_layer));
        edit.tree.set_model(key, values);
    }
    Some(())
}

pub fn quantize(edit: &mut Edit<'_>) -> Option<()> {
    let is_matrix = |tensor: &Tensor<'_>| tensor.shape.len() > 1;
    let (chosen, kind) = (edit.tensor(is_matrix)?, TensorType::random(edit.rng));
    let row = edit.tree.tensors[chosen].shape[0];
    let whole = row.checked_next_multiple_of(kind.block()?.elements)?;
    let old = Geometry::of(&edit.tree);
    // Heads keep their size, so that the model grows along one axis and not two.
    if whole != row && row == old.embedding {
        edit.tree.set_geometry(&old, &Geometry { embedding: whole, ..old }, edit.max_len);
    } else if whole != row {
        edit.tree.resize_dimension(row, whole, edit.max_len)?;
    }
    let all = whole != row || edit.rng.bool();
    for (index, tensor) in edit.tree.tensors.iter_mut().enumerate() {
        if index == chosen || (all && is_matrix(tensor)) {
            tensor.recast(tensor.shape, kind);
        }
    }
    Some(())
}

pub fn experts(edit: &mut Edit<'_>) -> Option<()> {
    let count = edit.rng.u64(1..=4);
    let (mut renamed, mut routers) = (Vec::new(), Vec::new());
    for (index, tensor) in edit.tree.tensors.iter().enumerate() {
        let Some((layer, rest)) = tensor.layer().filter(|_| tensor.shape.len() == 2) else {
            continue;
        };
        if let b"ffn_gate.weight" | b"ffn_up.weight" | b"ffn_down.weight" = rest {
            renamed.push((index, layer_name(layer, &[tensor.role(), b"_exps.weight"].concat())));
        }
        if rest == b"ffn_up.weight" {
            let (name, shape) =
                (layer_name(layer, b"ffn_gate_inp.weight"), [tensor.shape[0], count]);
            routers.push(Tensor::new(name, Shape::new(&shape), TensorType::F32));
        }
    }
    routers.first()?;
    edit.tree.set_model(EXPERT_COUNT, Value::u32(count))?;
    edit.tree.set_model(EXPERTS_USED, Value::u32(edit.rng.u64(1..=count)));
    for (index, name) in renamed {
        if edit.tree.accepts_tensor(&name) {
            let tensor = &mut edit.tree.tensors[index];
            tensor.name = name.into();
            tensor.reshape(Shape::new(&[tensor.shape[0], tensor.shape[1], count]));
        }
    }
    for router in routers {
        edit.tree.add_tensor(router);
    }
    Some(())
}

pub fn fuse_attention(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.tensor(|tensor| tensor.name.ends_with(b".attn_q.weight"))?;
    let (layer, _) = edit.tree.tensors[index].layer()?;
    let parts = ["attn_q.weight", "attn_k.weight", "attn_v.weight"]
        .map(|rest| layer_name(layer, rest.as_bytes()));
    let rows = (parts.iter())
        .try_fold(0u64, |sum, name| sum.checked_add(edit.tree.tensor(name)?.shape.along(1)))?;
    let mut fused = edit.tree.tensors[index].clone();
    fused.name = layer_name(layer, b"attn_qkv.weight").into();
    fused.reshape(Shape::new(&[fused.shape.along(0), rows]));
    edit.tree.add_tensor(fused)?;
    edit.tree.tensors.retain(|tensor| !parts.iter().any(|name| *tensor.name == **name));
    Some(())
}
