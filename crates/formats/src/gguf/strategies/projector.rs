//! Changes to a multimodal projector after which it should still load and encode.

use super::Edit;
use crate::Rng;
use crate::gguf::names::{BLOCK_COUNT, EMBEDDING_LENGTH, FEED_FORWARD_LENGTH, HEAD_COUNT};
use crate::gguf::projector::*;
use crate::gguf::tensor::Tensor;
use crate::gguf::value::Value;
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::shared::text::contains;
use crate::shared::{one_in, pick};

/// The rest are learnt from the target.
#[rustfmt::skip]
const KINDS: &[&str] = &[
    "mlp", "ldp", "ldpv2", "resampler", "adapter", "qwen2vl_merger", "qwen2.5vl_merger",
    "qwen3vl_merger", "step3vl", "gemma3", "gemma4v", "phi4", "idefics3", "pixtral", "internvl",
    "llama4", "lfm2", "kimivl", "paddleocr", "lightonocr", "cogvlm", "janus_pro", "dots_ocr",
    "glm4v", "youtuvl", "kimik25", "nemotron_v2_vl", "hunyuanvl", "ultravox", "qwen2a", "glma",
    "voxtral", "meralion", "musicflamingo",
];
const PATCH_EMBEDDING: &[u8] = b"v.patch_embd.weight";

pub fn kind(edit: &mut Edit<'_>) -> Option<()> {
    Projector::of(&edit.tree)?;
    let kind = edit.word(KINDS, 4);
    edit.tree.set(PROJECTOR_TYPE, Value::String(kind.into()));
    Some(())
}

pub fn image(edit: &mut Edit<'_>) -> Option<()> {
    Projector::of(&edit.tree).filter(|&it| it == Projector::Vision)?;
    let (patch, across) = (edit.rng.u64(1..=4), pick(edit.rng, &[1, 2, 2, 3, 4, 4, 6, 8]));
    // A class token takes one more position.
    let positions = across * across + u64::from(edit.tree.tensor(b"v.class_embd").is_some());
    edit.tree.set(PATCH_SIZE, Value::u32(patch));
    edit.tree.set(IMAGE_SIZE, Value::u32(patch * across));
    for tensor in &mut edit.tree.tensors {
        let old = tensor.shape;
        if tensor.name.starts_with(PATCH_EMBEDDING) {
            tensor.reshape(Shape::new(&[patch, patch, old.along(2), old.along(3)]));
        } else if *tensor.name == *b"v.position_embd.weight" {
            tensor.reshape(Shape::new(&[old.along(0), positions]));
        }
    }
    Some(())
}

pub fn layers<'a>(edit: &mut Edit<'a>) -> Option<()> {
    let projector = Projector::of(&edit.tree)?;
    let count = projector.size(&edit.tree, BLOCK_COUNT)?;
    let [last, next] = [count - 1, count]
        .map(|layer| format!("{}.blk.{layer}.", projector.tensor_prefix()).into_bytes());
    let grows = edit.rng.u64(..count + 3) < 3;
    if grows {
        let copy = |tensor: &Tensor<'a>| {
            let name = [&next[..], tensor.name.strip_prefix(&last[..])?].concat().into();
            Some(Tensor { name, ..tensor.clone() })
        };
        for tensor in edit.tree.tensors.iter().filter_map(copy).collect::<Vec<_>>() {
            edit.tree.add_tensor(tensor);
        }
    } else {
        edit.tree.tensors.retain(|tensor| !tensor.name.starts_with(&last));
    }
    let count = if grows { count + 1 } else { count - 1 };
    edit.tree.set(projector.key(BLOCK_COUNT), Value::u32(count));
    Some(())
}

/// Merging `n` by `n` patches gives the next matrix rows that are `n * n` times as long.
pub fn merge(edit: &mut Edit<'_>) -> Option<()> {
    let width = Projector::of(&edit.tree)?.size(&edit.tree, EMBEDDING_LENGTH)?;
    let index = edit.tensor(|tensor| tensor.name.starts_with(b"mm.") && tensor.shape.len() == 2)?;
    let factor = pick(edit.rng, &[1, 2, 2, 4]);
    for key in [SCALE_FACTOR, MERGE_SIZE] {
        edit.tree.set(key, Value::u32(factor));
    }
    let tensor = &mut edit.tree.tensors[index];
    tensor.reshape(Shape::new(&[width * factor * factor, tensor.shape[1]]));
    Some(())
}

/// The loader checks no shapes and so never says which it wants. Most are square or one row.
pub fn add_named(edit: &mut Edit<'_>, projector: Projector, name: Vec<u8>) -> Option<()> {
    let size = |key| projector.size(&edit.tree, key);
    let (width, hidden) = (size(EMBEDDING_LENGTH)?, size(FEED_FORWARD_LENGTH)?);
    let has = |words: &[&str]| words.iter().any(|word| contains(&name, word));
    let [input, output] = [
        (&["attn_qkv"][..], [width, 3 * width]),
        (&["ffn_up", "ffn_gate"], [width, hidden]),
        (&["ffn_down"], [hidden, width]),
        (&["attn_q_norm", "attn_k_norm"], [width, width / size(HEAD_COUNT).unwrap_or(1)]),
    ]
    .into_iter()
    .find(|(roles, _)| has(roles))
    .map_or([width, width], |(_, sizes)| sizes);
    let shape = if name.starts_with(PATCH_EMBEDDING) {
        edit.tree.tensor(PATCH_EMBEDDING)?.shape
    } else if has(&["norm", "ln", ".ls", "bn", "scale"]) || !has(&["weight"]) {
        Shape::new(&[output])
    } else if has(&["conv"]) {
        kernel(edit.rng, projector, width)
    } else {
        Shape::new(&[input, output])
    };
    let kind = kind_for(&shape);
    kind.size(&shape).filter(|&size| size <= edit.max_len as u64)?;
    edit.tree.add_tensor(Tensor::new(name, shape, kind))
}

/// ggml convolves with half-precision kernels.
fn kind_for(shape: &Shape) -> TensorType {
    if shape.len() > 2 { TensorType::F16 } else { TensorType::F32 }
}

/// A convolution over an image or along a sound, across the channels or within each.
fn kernel(rng: &mut Rng, projector: Projector, width: u64) -> Shape {
    let (size, channels) = (rng.u64(1..=3), pick(rng, &[width, width, 1]));
    match projector == Projector::Vision || one_in(rng, 4) {
        true => Shape::new(&[size, size, channels, width]),
        false => Shape::new(&[size, channels, width]),
    }
}

/// Guesses again at a tensor whose shape the encoder's sizes do not settle.
pub fn guess(edit: &mut Edit<'_>) -> Option<()> {
    let projector = Projector::of(&edit.tree)?;
    let width = projector.size(&edit.tree, EMBEDDING_LENGTH)?;
    let is_settled = |name: &[u8]| ["attn_", "ffn_", ".ln"].iter().any(|it| contains(name, it));
    let index = edit.tensor(|tensor| !is_settled(&tensor.name))?;
    // Merged patches lie side by side in a row, and a gate doubles one.
    let [input, output] = [(); 2].map(|()| width * pick(edit.rng, &[1, 1, 2, 4, 4]));
    let tensor = &mut edit.tree.tensors[index];
    let is_weight = contains(&tensor.name, "weight");
    let shape = match (tensor.shape.len(), edit.rng.u8(..4)) {
        (1, 0) if !is_weight => Shape::new(&[1, 1, output]),
        (1, 1) => Shape::new(&[input, output]),
        (1, _) => Shape::new(&[output]),
        (_, 0) if is_weight => kernel(edit.rng, projector, width),
        _ => Shape::new(&[input, output]),
    };
    tensor.recast(shape, kind_for(&shape));
    // A bias follows its weight's outputs.
    let (bias, outputs) = (tensor.sibling_name("bias"), shape[shape.len() - 1]);
    let is_its_bias = |tensor: &&mut Tensor<'_>| is_weight && *tensor.name == *bias;
    if let Some(bias) = edit.tree.tensors.iter_mut().find(is_its_bias) {
        bias.reshape(Shape::new(&[outputs]));
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::super::tests::each_mutant;
    use super::*;
    use crate::gguf::GGUF;
    use crate::gguf::parse::parse;
    use crate::gguf::tree::Tree;
    use crate::{Action, Format, Mutation, Repair};

    fn number(tree: &Tree<'_>, key: &[u8]) -> u64 {
        tree.get(key).unwrap().integer().unwrap()
    }

    #[test]
    fn keys_and_tensors_change_together() {
        each_mutant("projector-audio", "gguf.projector.kind", |old, new| {
            assert_ne!(old.get(PROJECTOR_TYPE), new.get(PROJECTOR_TYPE));
        });
        each_mutant("projector-vision", "gguf.projector.image", |_, new| {
            let (patch, image) = (number(new, PATCH_SIZE), number(new, IMAGE_SIZE));
            assert_eq!(*new.tensor(PATCH_EMBEDDING).unwrap().shape, [patch, patch, 3, 8]);
            let positions = new.tensor(b"v.position_embd.weight").unwrap().shape[1];
            assert_eq!(positions, (image / patch).pow(2));
        });
        each_mutant("projector-audio", "gguf.projector.layers", |old, new| {
            let layers = number(new, b"clip.audio.block_count") as usize;
            assert_eq!(new.tensor(b"a.blk.1.ffn_down.weight").is_some(), layers == 2);
            assert_eq!(new.tensors.len() + 12, old.tensors.len() + 12 * layers);
        });
        each_mutant("projector-audio", "gguf.projector.guess", |old, new| {
            let shape = |tree: &Tree<'_>, name: &str| tree.tensor(name.as_bytes()).unwrap().shape;
            assert_eq!(*shape(new, "a.blk.0.attn_q.weight"), [8, 8]);
            let weight = shape(new, "mm.a.fc.weight");
            if weight != shape(old, "mm.a.fc.weight") {
                assert_eq!(weight.last(), shape(new, "mm.a.fc.bias").last());
            }
        });
        each_mutant("projector-vision", "gguf.projector.merge", |_, new| {
            let row = new.tensor(b"mm.input_projection.weight").unwrap().shape[0];
            assert_eq!(row, 8 * number(new, SCALE_FACTOR) * number(new, MERGE_SIZE));
        });
    }

    #[test]
    fn a_missing_tensor_gets_the_encoders_sizes() {
        let seed = GGUF.generate().into_iter().find(|it| it.name == "projector-vision").unwrap();
        let (document, mut rng) = (GGUF.parse(&seed.bytes).unwrap(), Rng::with_seed(1));
        for (name, shape) in [
            ("mm.0.weight", &[8, 8][..]),
            ("v.post_ln.weight", &[8]),
            ("v.blk.0.ffn_gate.weight", &[8, 6]),
            ("v.blk.0.attn_qkv.bias", &[24]),
        ] {
            let repair = Repair { action: Action::AddTensor, name: name.into(), value: "".into() };
            let mut out = Vec::new();
            document.repair(&[repair], &mut Mutation::new(&mut rng, 1 << 16), &mut out).unwrap();
            assert_eq!(*parse(&out).unwrap().tensor(name.as_bytes()).unwrap().shape, *shape);
        }
    }
}
