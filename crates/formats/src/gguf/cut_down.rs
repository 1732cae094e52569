//! A real model at a scale that can be fuzzed.

use super::geometry::Geometry;
use super::names::{ALIGNMENT, CHARSMAP};
use super::tree::Tree;
use super::value::Value;
use crate::CutError;
use crate::tree::Tree as _;

/// Upper bounds for one attempt.
struct Scale {
    layers: u64,
    vocabulary: u64,
    head_size: u64,
    /// For the feed-forward length, and any dimension that the geometry does not explain.
    width: u64,
}

/// Tried in turn. The first keeps whole quantization blocks and every byte token.
const SCALES: [Scale; 5] = [
    Scale { layers: 2, vocabulary: 512, head_size: 128, width: 512 },
    Scale { layers: 2, vocabulary: 288, head_size: 16, width: 96 },
    Scale { layers: 1, vocabulary: 288, head_size: 8, width: 24 },
    Scale { layers: 1, vocabulary: 40, head_size: 4, width: 12 },
    Scale { layers: 1, vocabulary: 10, head_size: 2, width: 6 },
];
const HEADS: u64 = 2;
const EXPERTS: u64 = 3;
/// Each takes a pass over all tensors, and real models have a handful.
const OTHER_DIMENSIONS: usize = 256;

pub fn cut_down(original: &Tree<'_>, max_len: usize) -> Result<Vec<u8>, CutError> {
    if original.fits(max_len) {
        return Ok(original.to_bytes());
    }
    let mut smallest = original.file_len();
    for scale in &SCALES {
        let tree = scaled(original, scale);
        if tree.fits(max_len) {
            return Ok(tree.to_bytes());
        }
        smallest = smallest.min(tree.file_len());
    }
    Err(CutError::StillTooLarge { smallest, max_len })
}

fn scaled<'a>(original: &Tree<'a>, scale: &Scale) -> Tree<'a> {
    let mut tree = Tree { padding: &[], tail: Default::default(), ..original.clone() };
    tree.remove(ALIGNMENT);
    for tensor in &mut tree.tensors {
        (tensor.data, tensor.padding) = (tensor.kind.filler().into(), &[]);
    }
    if tree.layer_count().is_some_and(|count| count > scale.layers) {
        tree.set_layer_count(scale.layers, 0);
    }

    let old = Geometry::of(&tree);
    let (heads, head_size) = (old.heads.min(HEADS), old.head_size.min(scale.head_size));
    let new = Geometry {
        embedding: old.embedding.min(if heads == 0 { scale.width } else { heads * head_size }),
        feed_forward: old.feed_forward.min(scale.width),
        expert_length: old.expert_length.min(scale.width),
        experts: old.experts.min(EXPERTS),
        heads,
        kv_heads: if old.kv_heads < old.heads { 1 } else { heads },
        head_size,
        vocabulary: old.vocabulary.min(scale.vocabulary),
    };
    tree.set_geometry(&old, &new, 0);
    let too_wide =
        tree.dimensions().into_iter().filter(|&it| it > scale.width && !new.explains(it));
    for size in too_wide.rev().take(OTHER_DIMENSIONS) {
        tree.resize_dimension(size, scale.width, 0);
    }
    shorten_metadata(&mut tree, scale.vocabulary as usize);
    tree
}

fn shorten_metadata(tree: &mut Tree<'_>, most_elements: usize) {
    const LONGEST_TEXT: usize = 128;
    // Part of a character map is a corrupt one, and a model loads without any.
    tree.remove(CHARSMAP);
    for entry in &mut tree.entries {
        match &mut entry.value {
            Value::Array(array) if array.len > most_elements => {
                array.remove(most_elements..array.len)
            }
            Value::String(text) if text.len() > LONGEST_TEXT => {
                let start =
                    text[..LONGEST_TEXT].utf8_chunks().next().map_or("", |chunk| chunk.valid());
                *text = start.as_bytes().to_vec().into();
            }
            _ => {}
        }
    }
}
