//! The cuts that a minimizer tries. A wrong count or offset is carried along by each of them.

use std::ops::Range;

use super::geometry::Geometry;
use super::names::ALIGNMENT;
use super::tensor::plain_type;
use super::tree::Tree;
use super::value::Value;
use crate::shared::ggml_data::reductions;
use crate::shared::splice::{divisions, halvings, replaced};

/// How finely a table is divided, and how many of its records get cuts of their own. A longer
/// table comes within reach as the coarse cuts shorten it.
const TABLE_PARTS: usize = 128;
/// How finely an array or the tail is divided.
const ARRAY_PARTS: usize = 16;

#[derive(Clone, Debug)]
pub enum Cut {
    Keys(Range<usize>),
    Tensors(Range<usize>),
    Elements(usize, Range<usize>),
    Tail(Range<usize>),
    /// Keeps this much of a key's string value.
    Text(usize, usize),
    KeyName(usize),
    TensorName(usize),
    /// Leaves one element, or one block, of a tensor.
    Shape(usize),
    /// Ends the file before the data of this tensor.
    DataFrom(usize),
    Layers(u64),
    Geometry(Geometry),
    Dimension(u64, u64),
    HalfPrecision,
    Alignment,
    LastPadding,
}

impl Cut {
    pub fn make(&self, tree: &mut Tree<'_>) -> Option<()> {
        match self.clone() {
            Self::Keys(run) => drop(tree.entries.drain(run)),
            Self::Tensors(run) => drop(tree.tensors.drain(run)),
            Self::Elements(index, run) => tree.entries[index].value.array_mut()?.remove(run),
            Self::Tail(run) => tree.tail = replaced(&tree.tail, run, &[]).into(),
            Self::Text(index, len) => {
                let value = &mut tree.entries[index].value;
                *value = Value::String(value.string()?[..len].to_vec().into());
            }
            Self::KeyName(index) => tree.entries[index].key.to_mut().truncate(1),
            Self::TensorName(index) => tree.tensors[index].name.to_mut().truncate(1),
            Self::Shape(index) => {
                let tensor = &mut tree.tensors[index];
                tensor.reshape([tensor.kind.block()?.elements].into_iter().collect());
            }
            Self::DataFrom(index) => {
                tree.tensors[index..].iter_mut().for_each(|tensor| tensor.stored = 0);
                tree.tail = Default::default();
            }
            Self::Layers(count) => tree.set_layer_count(count, 0)?,
            Self::Geometry(new) => tree.set_geometry(&Geometry::of(tree), &new, 0)?,
            Self::Dimension(old, new) => tree.resize_dimension(old, new, 0)?,
            Self::HalfPrecision => {
                for tensor in tree.tensors.iter_mut().filter(|tensor| tensor.size().is_some()) {
                    tensor.recast(tensor.shape, plain_type(&tensor.shape));
                }
            }
            Self::Alignment => tree.set(ALIGNMENT, Value::u32(1)),
            Self::LastPadding => tree.last_padding = Some(0),
        }
        Some(())
    }
}

pub fn cuts(tree: &Tree<'_>) -> Vec<Cut> {
    let mut cuts = vec![Cut::HalfPrecision, Cut::Alignment, Cut::LastPadding];
    cuts.extend(divisions(tree.tensors.len(), TABLE_PARTS).map(Cut::Tensors));
    cuts.extend(divisions(tree.entries.len(), TABLE_PARTS).map(Cut::Keys));
    cuts.extend(divisions(tree.tail.len(), ARRAY_PARTS).map(Cut::Tail));
    cuts.extend(halvings(tree.tensors.len()).map(|run| Cut::DataFrom(tree.tensors.len() - run)));
    for (index, entry) in tree.entries.iter().enumerate().take(TABLE_PARTS) {
        cuts.push(Cut::KeyName(index));
        match &entry.value {
            Value::Number(_) => {}
            Value::String(text) => {
                cuts.extend(halvings(text.len()).map(|run| Cut::Text(index, text.len() - run)));
            }
            Value::Array(array) => {
                cuts.extend(divisions(array.len, ARRAY_PARTS).map(|run| Cut::Elements(index, run)));
            }
        }
    }
    for index in 0..tree.tensors.len().min(TABLE_PARTS) {
        cuts.extend([Cut::Shape(index), Cut::TensorName(index)]);
    }
    cuts.extend(reductions(tree.layer_count().unwrap_or(0)).map(Cut::Layers));
    for size in tree.dimensions().into_iter().take(ARRAY_PARTS) {
        cuts.extend(reductions(size).map(|new| Cut::Dimension(size, new)));
    }
    let old = Geometry::of(tree);
    cuts.extend(
        reductions(old.vocabulary).map(|vocabulary| Cut::Geometry(Geometry { vocabulary, ..old })),
    );
    for head_size in reductions(old.head_size) {
        for (heads, kv_heads) in [(1, 1), (old.heads, old.kv_heads)] {
            let embedding = head_size.saturating_mul(heads);
            cuts.push(Cut::Geometry(Geometry { embedding, head_size, heads, kv_heads, ..old }));
        }
    }
    cuts
}
