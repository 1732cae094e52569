//! Small pickles.

use super::emit::{self, dict, integer, marked, string};
use super::opcodes as op;
use super::{Graph, Inert, Splice, random};
use crate::{Rng, Seed};

/// The pickle with its strings, globals and containers in the memo, and each repeat of a string or
/// a global read from there, as Python writes it.
pub fn memoized(pickle: &[u8]) -> Vec<u8> {
    let (graph, mut stored, mut out) = (Graph::new(pickle), Vec::new(), Vec::new());
    for op in &graph.ops {
        let is_shared = matches!(op.code, op::BINUNICODE | op::GLOBAL);
        match stored.iter().position(|held| is_shared && *held == op.bytes) {
            Some(key) => out.extend([op::BINGET, key as u8]),
            None if is_shared
                || matches!(op.code, op::EMPTY_DICT | op::EMPTY_LIST | op::REDUCE) =>
            {
                out.extend([op.bytes, &[op::BINPUT, stored.len() as u8]].concat());
                stored.push(op.bytes);
            }
            None => out.extend(op.bytes),
        }
    }
    out
}

fn settings() -> Vec<u8> {
    let rate = emit::operation(op::BINFLOAT, &0.5f64.to_be_bytes()).unwrap_or_default();
    let sizes =
        [vec![op::EMPTY_LIST], marked(&[1, 300, 70_000].map(integer), op::APPENDS)].concat();
    let layer = [("name", string(b"fc")), ("shape", emit::integers(&[2, 3])), ("rate", rate)];
    let layer = emit::filled(emit::call(Inert::ORDERED_DICT, &[]), &layer);
    let entries =
        [("name", string(b"tiny")), ("sizes", sizes), ("layer", layer), ("on", emit::flag(true))];
    memoized(&emit::pickle(&dict(&entries)))
}

fn framed() -> Option<Vec<u8>> {
    let start = [vec![op::PROTO, 4], emit::number_as(op::FRAME, 0)?].concat();
    let unmeasured = Graph::new(&settings()).spliced([Splice::over(0, start)])?;
    Graph::new(&unmeasured).respelt([], Some((op::MEMOIZE, op::BINGET)))
}

pub fn starter_seeds() -> Vec<Seed> {
    vec![
        Seed { name: "protocol-2", bytes: settings() },
        Seed { name: "protocol-4", bytes: framed().unwrap_or_default() },
        Seed { name: "legacy-checkpoint", bytes: crate::torch::legacy_checkpoint() },
    ]
}

pub fn other_seeds() -> Vec<Seed> {
    let mut rng = Rng::with_seed(1);
    let values: Vec<_> = (0..60).map(|_| random::value(&mut rng, 1)).collect();
    let opcodes = [vec![op::PROTO, 5], marked(&values, op::LIST), vec![op::STOP]].concat();
    let text = b"(dp0\nVname\np1\nS'tiny'\np2\nsVsizes\np3\n(lp4\nI1\naL300L\naF0.5\nag1\nas.";
    vec![Seed { name: "protocol-0", bytes: text.into() }, Seed { name: "opcodes", bytes: opcodes }]
}
