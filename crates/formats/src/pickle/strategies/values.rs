//! Changing one value.

use super::Edit;
use crate::pickle::globals::Inert;
use crate::pickle::opcodes::{self as op, Kind};
use crate::pickle::{Graph, Splice, emit, random};
use crate::shared::elements::NAMES;
use crate::shared::integers::{boundary, near};
use crate::shared::text::edited;
use crate::shared::{one_in, pick};

impl Graph<'_> {
    /// The file with another number in the node, under the same opcode if that can hold it.
    pub fn with_integer(&self, node: usize, value: i64) -> Option<Vec<u8>> {
        let at = self.nodes[node].made_by;
        let new = emit::number_as(self.ops[at].code, value);
        self.spliced([Splice::over(at, new.unwrap_or_else(|| emit::integer(value)))])
    }

    pub fn with_string(&self, node: usize, text: &[u8]) -> Option<Vec<u8>> {
        let at = self.nodes[node].made_by;
        let new = emit::string_as(self.ops[at].code, text);
        self.spliced([Splice::over(at, new.unwrap_or_else(|| emit::string(text)))])
    }
}

pub fn integer(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let node = edit.node(|node| node.kind == Kind::Integer)?;
    let old = edit.tree.integer(node).unwrap_or(0) as u64;
    let new = if one_in(edit.rng, 3) { boundary(edit.rng, 8) } else { near(edit.rng, old) };
    edit.tree.with_integer(node, new as i64)
}

pub fn string(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let node = edit.node(|node| matches!(node.kind, Kind::Text | Kind::Bytes))?;
    let old = edit.tree.maker(node).text();
    let new = if edit.rng.bool() { edit.word(NAMES, 2).into() } else { edited(edit.rng, old) };
    edit.tree.with_string(node, &new)
}

pub fn global(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let (node, inert) = (edit.node(|node| node.kind == Kind::Global)?, Inert::random(edit.rng));
    edit.tree.spliced([edit.tree.replacing(node, random::global(edit.rng, inert))])
}

fn respelt(edit: &mut Edit<'_>) -> Option<Vec<Splice>> {
    let node = edit.node(|_| true)?;
    let (graph, rng) = (&edit.tree, &mut *edit.rng);
    let (value, maker) = (&graph.nodes[node], graph.maker(node));
    let new = match (value.kind, maker.code) {
        (Kind::Integer, _) => random::integer(rng, maker.number()?),
        (Kind::Text, _) => random::text(rng, maker.text()),
        (Kind::Bytes, _) => emit::string_as(pick(rng, emit::BYTES), maker.text())?,
        (Kind::Global, op::GLOBAL) => emit::global_as(op::STACK_GLOBAL, graph.inert(node)?),
        (Kind::Constant, op::NEWTRUE) => emit::operation(op::INT, b"01")?,
        (Kind::Constant, op::NEWFALSE) => emit::operation(op::INT, b"00")?,
        (Kind::List, op::EMPTY_LIST) => emit::marked(&[], op::LIST),
        (Kind::Dict, op::EMPTY_DICT) => emit::call(Inert::ORDERED_DICT, &[]),
        (Kind::Alias, _) => graph.copy(graph.resolve(node))?,
        (Kind::Tuple, code) if code != op::TUPLE => {
            let mark = Splice::insert(value.ops.start, vec![op::MARK]);
            return Some(vec![mark, Splice::over(value.made_by, vec![op::TUPLE])]);
        }
        _ => return None,
    };
    Some(vec![Splice::over(value.made_by, new)])
}

pub fn respell(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let splices = edit.draw(respelt)?;
    edit.tree.spliced(splices)
}

/// A new value, or a copy of one that the pickle has.
pub fn new_or_copied(edit: &mut Edit<'_>) -> Vec<u8> {
    let copied = one_in(edit.rng, 3).then(|| edit.node(|_| true).and_then(|it| edit.tree.copy(it)));
    copied.flatten().unwrap_or_else(|| random::value(edit.rng, 2))
}

pub fn replace(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let (node, value) = (edit.node(|_| true)?, new_or_copied(edit));
    edit.tree.spliced([edit.tree.replacing(node, value)])
}
