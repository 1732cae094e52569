//! The named ways to change an ONNX model.

pub mod attributes;
mod initializers;
pub mod nesting;
mod nodes;
pub mod shapes;

use crate::Rng;
use crate::protobuf::strategies::with_wire_strategies;
use crate::shared::{integers, one_in};

/// An axis, a size or an index: most often one that a tiny tensor could have.
fn small_signed(rng: &mut Rng) -> u64 {
    match one_in(rng, 12) {
        true => integers::boundary(rng, 8),
        false => rng.i64(-3..=5).cast_unsigned(),
    }
}

/// Changes one element of a list, or its length.
fn vary<T: Clone>(rng: &mut Rng, items: &mut Vec<T>, new: T) {
    match (rng.u8(..6), rng.choice(0..items.len())) {
        (0, Some(at)) => drop(items.remove(at)),
        (1, Some(_)) => items.fill(new),
        (2, _) | (_, None) => items.insert(rng.usize(..=items.len()), new),
        (_, Some(at)) => items[at] = new,
    }
}

with_wire_strategies! {
    "onnx";
    "graph.restart", nodes::restart, KEEPS, 30,
        "Replace the model with one call of any operator, at any opset that has it";
    "node.add", nodes::add, KEEPS, 16,
        "Add a call of an operator, on new values or on one that is there";
    "node.feed", nodes::feed, KEEPS, 12,
        "Compute one of a node's inputs with a new node";
    "node.remove", nodes::remove, KEEPS, 6,
        "Remove a node, and let its readers take its input";
    "node.operator", nodes::operator, KEEPS, 8,
        "Switch to another operator that takes the same call";
    "node.rewire", nodes::rewire, KEEPS, 6,
        "Give a node another value that is defined before it";
    "node.arity", nodes::arity, KEEPS, 14,
        "Add, drop or leave out an input or an output";
    "opset.change", nodes::opset, KEEPS, 20,
        "Import another opset that has the model's operators, with the attributes that it has";
    "attribute.set", attributes::set, KEEPS, 28,
        "Give a node an attribute that its operator has";
    "attribute.value", attributes::value, KEEPS, 28,
        "Change an attribute's number, or an element or the length of its list";
    "attribute.remove", attributes::remove, KEEPS, 6,
        "Remove an attribute";
    "shape.dimension", shapes::dimension, KEEPS, 24,
        "Make a dimension another size, a symbol or unknown";
    "shape.rank", shapes::rank, KEEPS, 20,
        "Add or drop dimensions";
    "type.element", shapes::element, KEEPS, 6,
        "Give a value another type of element";
    "type.wrap", shapes::wrap, KEEPS, 5,
        "Make a type a sequence, an optional, a map or a sparse tensor";
    "type.hide", shapes::hide, KEEPS, 10,
        "Pass an input through an unknown operator, so that less is known of its type";
    "type.declare", shapes::declare, KEEPS, 8,
        "State the type of a node's output, to be merged with the inferred one";
    "coupled.size", shapes::size_everywhere, KEEPS, 8,
        "Replace one size in every shape that has it";
    "coupled.rank", shapes::rank_everywhere, KEEPS, 6,
        "Add or drop a last axis in every shape of one rank, and in attributes along the axes";
    "coupled.element", shapes::element_everywhere, KEEPS, 6,
        "Replace one type of element in every value and tensor";
    "initializer.values", initializers::values, KEEPS, 24,
        "Change an element or the length of a tensor, with its data";
    "initializer.layout", initializers::layout, KEEPS, 10,
        "Give a tensor another type, rank or way of storage, with its data";
    "initializer.from_input", initializers::from_input, KEEPS, 8,
        "Turn an input into a constant";
    "initializer.to_input", initializers::to_input, KEEPS, 8,
        "Turn a constant into an input";
    "initializer.sparse", initializers::sparse, KEEPS, 3,
        "Store a constant as a sparse tensor";
    "external.move", initializers::external, KEEPS, 2,
        "Refer to a tensor's data in a file within the model's folder";
    "external.outside", initializers::outside, BREAKS, 1,
        "Refer to a file that does not exist, outside the model's folder";
    "subgraph.wrap", nesting::subgraph, KEEPS, 6,
        "Move a node into the branches of an If or the body of a Loop";
    "function.wrap", nesting::function, KEEPS, 6,
        "Move a node into a function, which takes its attributes by reference";
    "function.call", nesting::call, KEEPS, 2,
        "Have a function call a function, perhaps itself";
    "field.pack", layout::pack, KEEPS, 1,
        "Pack repeated numbers into one field, or unpack them";
    "crossover.graph", nodes::crossover, KEEPS, 5,
        "Append another model's graph and functions";
}
