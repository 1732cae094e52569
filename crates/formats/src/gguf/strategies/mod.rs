//! The named ways to change a GGUF file.
//!
//! A strategy returns `None`, with the tree untouched, when the file has nothing for it to work on.

mod adapter;
mod coupled;
mod crossover;
mod damage;
mod data;
mod keys;
mod projector;
pub mod repair;
mod tensors;
#[cfg(test)]
mod tests;
mod tokenizer;
mod values;

use super::names::ALIGNMENT;
use super::tensor::Tensor;
use super::tree::{Entry, HEADER_LEN, Tree};
use crate::shared::pick_index;
use crate::tree::strategies;

pub type Edit<'a> = crate::tree::Edit<'a, Tree<'a>>;

impl<'a> Edit<'a> {
    /// A random key that `suits` accepts. Never the alignment, which decides validity.
    fn entry(&mut self, suits: impl Fn(&Entry<'a>) -> bool) -> Option<usize> {
        pick_index(self.rng, &self.tree.entries, |entry| suits(entry) && *entry.key != *ALIGNMENT)
    }

    fn tensor(&mut self, suits: impl Fn(&Tensor<'a>) -> bool) -> Option<usize> {
        pick_index(self.rng, &self.tree.tensors, suits)
    }
}

strategies! {
    "gguf" for<'a> Tree<'a>;
    "header.version", data::switch_version, KEEPS, 1,
        "Switch between versions 2 and 3";
    "header.bad_version", damage::version, BREAKS, 1,
        "State an unsupported version";
    "header.count", damage::count, BREAKS, 1,
        "Misstate the number of keys or tensors";
    "metadata.near", values::near, KEEPS, 24,
        "Move a number a little, or flip a flag";
    "metadata.boundary", values::boundary, KEEPS, 10,
        "Set a number to an integer limit or a special float";
    "metadata.copy", values::copy, KEEPS, 6,
        "Give a key the number that another key or a dimension has";
    "metadata.retype", values::retype, KEEPS, 4,
        "Store a value as another type";
    "metadata.per_layer", values::per_layer, KEEPS, 5,
        "Turn a number into an array with one element a layer";
    "metadata.array_element", values::array_element, KEEPS, 10,
        "Change one element of an array";
    "metadata.array_length", values::array_length, KEEPS, 4,
        "Drop or repeat elements of an array";
    "metadata.string", values::string, KEEPS, 8,
        "Edit a string, or replace it with a word that the target uses";
    "metadata.add_known", keys::add_known, KEEPS, 28,
        "Add a well-known key with a value that suits its name";
    "metadata.add_learnt", keys::add_learnt, KEEPS, 28,
        "Add a key that the target looked up";
    "metadata.remove", keys::remove, KEEPS, 5,
        "Remove a key";
    "metadata.rename", keys::rename, KEEPS, 1,
        "Edit a key's name";
    "metadata.architecture", keys::architecture, KEEPS, 14,
        "Rename the architecture together with the prefix of its keys";
    "metadata.duplicate", damage::duplicate_key, BREAKS, 1,
        "Repeat a key";
    "metadata.bad_length", damage::length, BREAKS, 2,
        "Misstate the length of a key, a string or an array";
    "metadata.bad_type", damage::value_type, BREAKS, 1,
        "Misstate the type of a value or of an array's elements";
    "metadata.nest", damage::nest, BREAKS, 1,
        "Wrap a value in arrays, up to and past the depth limit";
    "split.keys", keys::split, KEEPS, 2,
        "Declare the file to be one part of a split model";
    "tensor.add_companion", tensors::add_companion, KEEPS, 10,
        "Add a bias or a scale beside a weight";
    "tensor.add_known", tensors::add_known, KEEPS, 6,
        "Add a tensor with a standard name and a shape that suits it";
    "tensor.add_learnt", tensors::add_learnt, KEEPS, 14,
        "Add a tensor that the target looked up";
    "tensor.remove", tensors::remove, KEEPS, 4,
        "Remove a tensor with its data";
    "tensor.rename", tensors::rename, KEEPS, 3,
        "Give a tensor a learnt name, another layer or an edited name";
    "tensor.reshape", tensors::reshape, KEEPS, 6,
        "Change one tensor's shape, and its data to match";
    "tensor.retype", tensors::retype, KEEPS, 6,
        "Store one tensor in another type that its rows allow";
    "tensor.reorder", tensors::reorder, KEEPS, 1,
        "Swap two tensors in the table and in the data";
    "tensor.shape_overflow", damage::shape_overflow, BREAKS, 2,
        "Give a tensor a shape whose size passes 32 or 64 bits";
    "tensor.bad_dimension", damage::dimension, BREAKS, 2,
        "Make a dimension too large for the data";
    "tensor.bad_rank", damage::rank, BREAKS, 1,
        "Give a tensor too many dimensions";
    "tensor.bad_offset", damage::offset, BREAKS, 1,
        "Misstate where a tensor's data is";
    "tensor.bad_type", damage::tensor_type, BREAKS, 1,
        "State a type that is unknown or does not suit the rows";
    "tensor.bad_name", damage::tensor_name, BREAKS, 1,
        "Repeat a name, make it too long or misstate its length";
    "alignment.change", data::realign, KEEPS, 2,
        "Lay the data out by another power of two";
    "alignment.invalid", damage::alignment, BREAKS, 1,
        "State an alignment that is no power of two, or of the wrong type";
    "data.special_floats", data::special_floats, KEEPS, 3,
        "Put NaNs, infinities and subnormals into a tensor";
    "data.random", data::random, KEEPS, 3,
        "Fill a tensor with random bytes";
    "data.trailing", data::trailing, KEEPS, 1,
        "Put bytes after the last tensor";
    "data.truncate", |edit| edit.truncate(HEADER_LEN), BREAKS, 2,
        "Cut the file short";
    "tokenizer.kind", tokenizer::kind, KEEPS, 8,
        "Switch to another tokenizer, with the keys that it needs";
    "tokenizer.pre", tokenizer::pre_tokenizer, KEEPS, 8,
        "Switch to byte-pair encoding with another pre-tokenizer";
    "tokenizer.add_token", tokenizer::add_token, KEEPS, 10,
        "Add a token with its score, its type and its embedding row";
    "tokenizer.edit_token", tokenizer::edit_token, KEEPS, 6,
        "Change a token's text";
    "tokenizer.token_type", tokenizer::token_type, KEEPS, 4,
        "Change a token's type";
    "tokenizer.special_id", tokenizer::special_id, KEEPS, 8,
        "Point a special token's id into, or just outside, the vocabulary";
    "tokenizer.merge", tokenizer::merge, KEEPS, 4,
        "Add a merge of two tokens, and the token that it gives";
    "tokenizer.charsmap", tokenizer::charsmap, KEEPS, 3,
        "Switch to the unigram tokenizer with a small character map";
    "coupled.resize", coupled::resize, KEEPS, 10,
        "Change the embedding, feed-forward, vocabulary or expert size everywhere";
    "coupled.heads", coupled::heads, KEEPS, 8,
        "Change the number and size of attention heads everywhere";
    "coupled.dimension", coupled::dimension, KEEPS, 5,
        "Replace one size in every key and tensor that has it";
    "coupled.add_layer", coupled::add_layer, KEEPS, 4,
        "Add layers, with their tensors and per-layer values";
    "coupled.remove_layer", coupled::remove_layer, KEEPS, 3,
        "Remove layers, with their tensors and per-layer values";
    "coupled.mix_layers", coupled::mix_layers, KEEPS, 3,
        "Give the model two kinds of layer, by sizes that are zero in every other one";
    "coupled.quantize", coupled::quantize, KEEPS, 8,
        "Change the matrices' type, growing their rows to whole blocks";
    "coupled.experts", coupled::experts, KEEPS, 3,
        "Turn the feed-forward tensors into a mixture of experts";
    "coupled.fuse_attention", coupled::fuse_attention, KEEPS, 2,
        "Join the query, key and value tensors into one";
    "crossover.keys", crossover::keys, KEEPS, 8,
        "Copy a run of keys from another file, under this architecture";
    "crossover.tensors", crossover::tensors, KEEPS, 5,
        "Copy a run of tensors from another file, resized to this model";
    "crossover.tokenizer", crossover::tokenizer, KEEPS, 4,
        "Take another file's tokenizer, and resize the embedding for it";
    "adapter.add_pair", adapter::add_pair, KEEPS, 3,
        "Adapt one more tensor of the base model, with both low-rank matrices";
    "adapter.remove_pair", adapter::remove_pair, KEEPS, 1,
        "Remove both matrices that adapt one tensor";
    "adapter.rank", adapter::rank, KEEPS, 2,
        "Change the rank and the type of both matrices of a pair";
    "projector.kind", projector::kind, KEEPS, 3,
        "Name another type of projector";
    "projector.image", projector::image, KEEPS, 1,
        "Change the image and patch sizes, with the patch and position embeddings";
    "projector.layers", projector::layers, KEEPS, 1,
        "Repeat or remove the last layer of a projector's encoder";
    "projector.merge", projector::merge, KEEPS, 1,
        "Change how many patches are merged, and widen a projection for them";
    "projector.guess", projector::guess, KEEPS, 2,
        "Give a tensor outside the encoder's layers another likely shape, and its bias too";
}
