//! Cutting a real model down to a seed that still passes the checker.

use foldhash::HashSet;

use super::schema::{graph, model, node, tensor, value};
use super::tensors::{Tensor, typed};
use crate::protobuf::message::Message;

/// Shapes, axes and the like are smaller than this, and shape inference reads them.
const MAX_CONSTANT_LEN: u64 = 256;

/// Weights become inputs of the same type. Then the later half of the nodes goes, until it fits.
pub fn slim(model: &mut Message<'_>, max_len: u64) {
    let Some(old) = model.child(model::GRAPH).cloned() else { return };
    let main = model.child_mut(model::GRAPH);
    let is_weight = |held: &Message<'_>| held.encoded_len() > MAX_CONSTANT_LEN;
    let inputs: HashSet<_> = old.children(graph::INPUT).map(|it| it.text(value::NAME)).collect();
    main.remove_children(graph::INITIALIZER, is_weight);
    for weight in old.children(graph::INITIALIZER).filter(|held| is_weight(held)) {
        if !inputs.contains(weight.text(tensor::NAME)) {
            main.push(
                graph::INPUT,
                typed(weight.text(tensor::NAME), Tensor::read(weight).to_type()),
            );
        }
    }
    let mut kept = old.children(graph::NODE).count();
    while kept > 1 && model.encoded_len() > max_len {
        kept /= 2;
        let (main, mut positions) = (model.child_mut(model::GRAPH), 0..);
        main.remove_children(graph::NODE, |_| positions.next() >= Some(kept));
        let used: HashSet<_> = (old.children(graph::NODE).take(kept))
            .flat_map(|it| it.texts(node::INPUT).chain(it.texts(node::OUTPUT)))
            .collect();
        main.remove_children(graph::INITIALIZER, |it| !used.contains(it.text(tensor::NAME)));
        for list in [graph::INPUT, graph::OUTPUT, graph::VALUE_INFO] {
            main.remove_children(list, |it| !used.contains(it.text(value::NAME)));
        }
    }
}
