//! ONNX models.

mod attributes;
mod external;
mod generate;
mod graph;
mod operators;
mod schema;
mod slim;
mod strategies;
mod tensors;
#[cfg(test)]
mod tests;

use self::schema::{SCHEMA, model};
use crate::protobuf::tree::{Dialect, Tree};
use crate::tree::{Builtin, Parsed};

static DIALECT: Dialect = Dialect {
    strategies: strategies::STRATEGIES,
    apply: strategies::apply,
    repair: strategies::attributes::repair,
    problems: external::problems,
    slim: slim::slim,
};

pub static ONNX: Builtin = Builtin {
    name: "onnx",
    extension: "onnx",
    recognizes,
    strategies: strategies::STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse: |bytes| Ok(Parsed::boxed(&ONNX, bytes, Tree::parse(&DIALECT, &SCHEMA, bytes))),
};

/// A model starts with a small IR version, and has a graph with a node or an input.
fn recognizes(bytes: &[u8]) -> bool {
    matches!(bytes, [0x08, 1..32, ..])
        && Tree::parse(&DIALECT, &SCHEMA, bytes).root.child(model::GRAPH).is_some_and(|graph| {
            graph.children(schema::graph::NODE).any(|node| node.has(schema::node::OPERATOR))
                || graph.child(schema::graph::INPUT).is_some()
        })
}
