//! Taking an operator from another model.

use super::graph;
use crate::flatbuffers::{Edit, Node};
use crate::tflite::graph::{Graph, item};

const MAX_OPERANDS: usize = 64;

/// Appends a copy of the donor's item to the list of that name, and gives its index.
fn copy_item<'a>(to: &mut Node<'a>, from: &Node<'a>, list: &str, index: i64) -> Option<i64> {
    let copy = item(from, list, index)?.clone();
    let items = to.items_mut(list)?;
    items.push(copy);
    Some(items.len() as i64 - 1)
}

fn copy_tensor<'a>(
    graph: &mut Graph<'_, 'a>,
    (model, subgraph): (&Node<'a>, &Node<'a>),
    index: i64,
) -> Option<i64> {
    let Some(tensor) = item(subgraph, "tensors", index) else { return Some(-1) };
    let copy = copy_item(graph.node()?, subgraph, "tensors", index)?;
    if tensor.int("buffer") != 0 {
        let buffer = copy_item(graph.model, model, "buffers", tensor.int("buffer"))?;
        graph.tensor(copy as usize)?.set_int("buffer", buffer)?;
    }
    Some(copy)
}

pub fn operator(edit: &mut Edit<'_>) -> Option<()> {
    let donor = edit.tree.parse_alike(edit.donor?)?;
    let (mut graph, rng) = graph(edit)?;
    let model = donor.root();
    let subgraph = rng.choice(model.items("subgraphs"))?;
    let mut operator = rng.choice(subgraph.items("operators"))?.clone();
    operator.unset("intermediates");
    for side in ["inputs", "outputs"] {
        let copy = |index| copy_tensor(&mut graph, (model, subgraph), index);
        let copies: Option<Vec<_>> = operator.ints(side).take(MAX_OPERANDS).map(copy).collect();
        operator.set_ints(side, copies?)?;
    }
    let code = copy_item(graph.model, model, "operator_codes", operator.int("opcode_index"))?;
    operator.set_int("opcode_index", code)?;
    // It depends on no other operator, and at the front no failure before it can hide it.
    graph.node()?.items_mut("operators")?.insert(0, operator);
    graph.tidy()
}
