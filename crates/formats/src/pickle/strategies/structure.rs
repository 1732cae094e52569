//! Changing containers, the use of the stack and the memo, and the framing.

use super::Edit;
use super::values::new_or_copied;
use crate::pickle::opcodes::{self as op, Effect, Kind};
use crate::pickle::rewrite::With;
use crate::pickle::{Graph, Splice, emit, random};
use crate::shared::elements::NAMES;
use crate::shared::splice::random_run;
use crate::shared::{one_in, pick, pick_index};

pub fn wrap(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let root = edit.tree.roots.last().copied().filter(|_| edit.rng.bool());
    let node = root.or_else(|| edit.node(|_| true))?;
    let (before, after) = match edit.rng.u8(..5) {
        0 => (Vec::new(), op::TUPLE1),
        1 => (vec![op::EMPTY_LIST], op::APPEND),
        2 => (vec![op::MARK], pick(edit.rng, &[op::TUPLE, op::LIST, op::FROZENSET])),
        _ => ([vec![op::EMPTY_DICT], random::key(edit.rng)].concat(), op::SETITEM),
    };
    let depth = if one_in(edit.rng, 32) { 1 << edit.rng.u32(2..=8) } else { 1 };
    let ops = &edit.tree.nodes[node].ops;
    let open = Splice::insert(ops.start, before.repeat(depth));
    edit.tree.spliced([open, Splice::insert(ops.end, vec![after; depth])])
}

fn add_value(edit: &mut Edit<'_>, value: Vec<u8>) -> Option<Vec<u8>> {
    // Most tuples are a call's arguments, which a loader counts.
    let with_tuples = one_in(edit.rng, 4);
    let graph = &edit.tree;
    let holds = |&node: &usize| match graph.nodes[node].kind {
        Kind::Tuple => with_tuples,
        Kind::List | Kind::Set | Kind::Dict => true,
        Kind::Call => graph.is_dict(node),
        _ => false,
    };
    let node = edit.rng.choice((0..graph.nodes.len()).filter(holds).collect::<Vec<_>>())?;
    let key = match graph.is_dict(node) {
        true if edit.rng.bool() => emit::string(edit.word(NAMES, 2)),
        true => random::key(edit.rng),
        false => Vec::new(),
    };
    edit.tree.with_entry(node, [key, value].concat(), edit.rng.bool())
}

pub fn add(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let value = new_or_copied(edit);
    add_value(edit, value)
}

pub fn remove(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let node = edit.node(|node| !node.items.is_empty())?;
    edit.tree.without(node, random_run(edit.rng, edit.tree.entries(node), 2)?)
}

pub fn detour(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let (node, value) = (edit.node(|_| true)?, random::value(edit.rng, 2));
    let detour = match edit.rng.u8(..6) {
        0 => vec![op::DUP, op::POP],
        1 | 2 => emit::marked(&[value], op::POP_MARK),
        _ => [value, vec![op::POP]].concat(),
    };
    edit.tree.spliced([Splice::insert(edit.tree.nodes[node].ops.end, detour)])
}

pub fn share(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let node = edit.node(|_| true)?;
    let ops = edit.tree.nodes[node].ops.clone();
    let earlier = &edit.tree.ops[..ops.start];
    let this_pickle = earlier.iter().rposition(|op| op.code == op::STOP).unwrap_or(0);
    let put = pick_index(edit.rng, &earlier[this_pickle..], |op| op.effect == Effect::Put)?;
    edit.tree.spliced([Splice { ops, with: With::Get(this_pickle + put) }])
}

pub fn respell_memo(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let node = edit.node(|_| true)?;
    let put = pick(edit.rng, &[op::PUT, op::BINPUT, op::LONG_BINPUT, op::MEMOIZE]);
    let get = pick(edit.rng, &[op::GET, op::BINGET, op::BINGET, op::LONG_BINGET]);
    // Until the second pass numbers it, the new store has a key that is not in use.
    let store = emit::number_as(op::LONG_BINPUT, u32::MAX.into())?;
    let after = Splice::insert(edit.tree.nodes[node].made_by + 1, store);
    let stored = edit.tree.respelt([after], Some((op::LONG_BINPUT, op::LONG_BINGET)))?;
    Graph::new(&stored).respelt([], Some((put, get)))
}

pub fn protocol(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let stated = usize::from(edit.tree.ops.first()?.code == op::PROTO);
    let protocol = vec![op::PROTO, edit.rng.u8(2..=op::HIGHEST_PROTOCOL)];
    edit.tree.spliced([Splice::replace(0..stated, protocol)])
}

pub fn frame(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let at = edit.node(|_| true).map(|node| edit.tree.nodes[node].made_by)?;
    let framed = edit.tree.spliced([Splice::insert(at, emit::number_as(op::FRAME, 0)?)])?;
    // The second pass gives the new frame its length.
    Graph::new(&framed).spliced([])
}

/// Takes a value from the donor, if each global in it is inert.
pub fn crossover(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let donor = Graph::new(edit.donor?);
    let value = edit.draw(|edit| {
        let value = donor.copy(edit.rng.choice(0..donor.nodes.len())?)?;
        Graph::new(&value).foreign_globals().is_empty().then_some(value)
    })?;
    if edit.rng.bool() {
        return add_value(edit, value);
    }
    let node = edit.node(|_| true)?;
    edit.tree.spliced([edit.tree.replacing(node, value)])
}
