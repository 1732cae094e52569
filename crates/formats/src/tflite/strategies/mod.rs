//! The named ways to change a model. Its graph is no part of the container, so all of these leave
//! a file that the verifier passes, whether or not they leave one that runs.

mod constants;
mod crossover;
pub mod operators;
mod parts;
mod tensors;

use super::graph::Graph;
use crate::Rng;
use crate::flatbuffers::Edit;
use crate::flatbuffers::strategies::typed_strategies;
use crate::shared::one_in;

/// How many tensors one edit changes together, so that it makes a bounded amount of data.
const MAX_TOGETHER: usize = 256;

/// A subgraph to work on: most often the first, which always runs.
fn graph<'e, 'a>(edit: &'e mut Edit<'a>) -> Option<(Graph<'e, 'a>, &'e mut Rng)> {
    let model = edit.tree.root_mut();
    let drawn = edit.rng.choice(0..model.items("subgraphs").len())?;
    let index = if one_in(edit.rng, 3) { drawn } else { 0 };
    Some((Graph { model, index }, edit.rng))
}

typed_strategies! {
    "tflite";
    "operator.add", operators::add, KEEPS, 30,
        "Append an operator with operands, constants and options that suit it";
    "operator.only", operators::only, KEEPS, 40,
        "Replace all of a subgraph's operators with one new one";
    "operator.rebuild", operators::rebuild, KEEPS, 24,
        "Make an operator again, with other types, shapes and options";
    "operator.remove", operators::remove, KEEPS, 6,
        "Remove an operator and whatever only it uses";
    "operator.option", operators::option, KEEPS, 20,
        "Set one of an operator's options";
    "operator.code", operators::code, KEEPS, 8,
        "Run another built-in or a custom operator on the same operands";
    "operator.version", operators::version, KEEPS, 2,
        "Ask for another version of an operator";
    "operator.rewire", operators::rewire, KEEPS, 8,
        "Add, drop or redirect an operand, to a tensor or to none";
    "tensor.reshape", tensors::reshape, KEEPS, 16,
        "Change one tensor's sizes or rank, and its data to match";
    "tensor.dimension", tensors::dimension, KEEPS, 10,
        "Replace one size in every tensor that has it";
    "tensor.retype", tensors::retype, KEEPS, 10,
        "Store one tensor in another type";
    "tensor.retype_all", tensors::retype_all, KEEPS, 14,
        "Replace one type in every tensor that has it";
    "tensor.shape_overflow", tensors::shape_overflow, KEEPS, 1,
        "Give a tensor a shape whose size passes 32 or 64 bits";
    "tensor.dynamic", tensors::dynamic, KEEPS, 1,
        "Mark some of a tensor's sizes as unknown";
    "tensor.sparse", tensors::sparse, KEEPS, 1,
        "Describe a tensor as compressed rows";
    "quantization.set", tensors::quantization, KEEPS, 12,
        "Give a tensor another scale and zero point, or one for each channel";
    "buffer.value", constants::value, KEEPS, 20,
        "Change one element of a constant, as its type";
    "buffer.toggle", constants::toggle, KEEPS, 8,
        "Turn a constant into an input, or an input into a constant";
    "buffer.compute", constants::compute, KEEPS, 8,
        "Pass a constant through an operator, so that shapes are known only at run time";
    "buffer.refill", constants::refill_all, KEEPS, 1,
        "Give the constants new data, as much as their shapes ask for";
    "subgraph.control_flow", parts::control_flow, KEEPS, 4,
        "Add an IF or a WHILE with its subgraphs";
    "signature.add", parts::signature, KEEPS, 2,
        "Name a subgraph's inputs and outputs in a signature";
    "metadata.add", parts::metadata, KEEPS, 1,
        "Add a named buffer of metadata";
    "crossover.operator", crossover::operator, KEEPS, 8,
        "Copy an operator from another model, with its tensors and constants";
}
