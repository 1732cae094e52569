//! Every strategy, and how much each format makes of it.

use super::{Dialect, commands, edit::Edit, graphs};
use crucible_formats::Strategy;

pub type Apply = fn(&mut Edit<'_>) -> Option<()>;

/// The weights are those of raw, commands, graph and race.
#[rustfmt::skip]
const ALL: &[(&str, Apply, bool, [u32; 4], &str)] = &[
    ("rpc.step.insert", commands::insert, true, [6, 12, 2, 8], "Adds a request that is valid for one of the buffers"),
    ("rpc.step.allocate", commands::allocate, true, [2, 2, 0, 2], "Allocates one more buffer"),
    ("rpc.step.remove", commands::remove, true, [2, 2, 1, 2], "Removes a step"),
    ("rpc.step.repeat", commands::repeat, true, [2, 2, 1, 2], "Sends a step again later"),
    ("rpc.step.reorder", commands::reorder, true, [2, 2, 0, 6], "Moves a step"),
    ("rpc.step.splice", commands::splice, true, [2, 2, 1, 3], "Adds the steps of another input"),
    ("rpc.handle.use_after_free", commands::use_after_free, true, [0, 3, 1, 3], "Frees a buffer, then uses it, frees it again or repeats a graph"),
    ("rpc.handle.retarget", commands::retarget, true, [0, 4, 2, 4], "Points a field at another buffer, beside one, or at none"),
    ("rpc.client.other", commands::other_client, true, [0, 2, 0, 10], "Uses a buffer from another client"),
    ("rpc.client.reconnect", commands::reconnect, true, [0, 1, 0, 4], "Closes a connection, and goes on in a new one"),
    ("rpc.field.boundary", commands::field, true, [10, 8, 3, 4], "Gives one field a small, neighbouring or extreme value"),
    ("rpc.frame.length", commands::length, false, [2, 2, 1, 1], "Makes a request longer or shorter than its layout"),
    ("rpc.frame.command", commands::number, false, [2, 1, 0, 1], "Sends a request under another command's number"),
    ("rpc.frame.cut", commands::cut, false, [1, 1, 0, 1], "Closes the connection within a request"),
    ("rpc.graph.fresh", graphs::fresh, true, [0, 14, 24, 4], "Starts anew with one operation whose shapes agree"),
    ("rpc.graph.another", graphs::another, true, [2, 2, 2, 4], "Adds a graph of one such operation"),
    ("rpc.graph.chain", graphs::chain, true, [0, 1, 3, 1], "Feeds a graph's last tensor to a further node"),
    ("rpc.graph.data", graphs::data, true, [0, 3, 6, 1], "Fills a graph's tensor with values of its type"),
    ("rpc.graph.operation", graphs::operation, true, [2, 1, 3, 1], "Gives a node another operation"),
    ("rpc.graph.parameter", graphs::parameter, true, [1, 3, 6, 1], "Changes one parameter of a node"),
    ("rpc.graph.rewire", graphs::rewire, true, [2, 1, 3, 1], "Changes a source, a view's source, an id or the list of nodes"),
    ("rpc.graph.count", graphs::count, false, [1, 1, 1, 0], "Misstates the number of nodes or tensors"),
    ("rpc.tensor.resize", graphs::resize, true, [1, 3, 6, 1], "Shrinks a dimension wherever it occurs, and keeps the strides"),
    ("rpc.tensor.permute", graphs::permute, true, [1, 2, 5, 1], "Stores a tensor with its axes in another order"),
    ("rpc.tensor.retype", graphs::retype, true, [2, 2, 4, 1], "Gives a tensor another type, with strides to match"),
    ("rpc.tensor.extent", graphs::extent, true, [2, 2, 3, 1], "Changes one dimension or stride alone"),
];

pub fn of(dialect: Dialect) -> (Vec<Strategy>, Vec<Apply>) {
    let weighed = ALL.iter().map(|&(name, apply, keeps_valid, weights, summary)| {
        (Strategy { name, summary, keeps_valid, weight: weights[dialect as usize] }, apply)
    });
    weighed.filter(|(strategy, _)| strategy.weight > 0).unzip()
}
