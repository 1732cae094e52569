//! Strategies that break one thing in a pickle.

use super::Edit;
use crate::pickle::opcodes::{self as op, Argument, Effect, Takes};
use crate::pickle::{Graph, Splice, emit, random};
use crate::shared::integers::{boundary, wrong};
use crate::shared::splice::replaced;
use crate::shared::{one_in, pick, pick_index};

fn offset_of(graph: &Graph<'_>, at: usize) -> usize {
    graph.ops[..at].iter().map(|op| op.bytes.len()).sum()
}

/// Where an operation could start. Often that is the first place, where the stack is empty.
fn somewhere(edit: &mut Edit<'_>) -> Option<usize> {
    let at = edit.rng.choice(0..edit.tree.ops.len())?;
    Some(if one_in(edit.rng, 3) { usize::from(edit.tree.ops[0].code == op::PROTO) } else { at })
}

fn insert(edit: &mut Edit<'_>, bytes: Vec<u8>) -> Option<Vec<u8>> {
    let at = somewhere(edit)?;
    edit.tree.spliced([Splice::insert(at, bytes)])
}

pub fn protocol(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let at = pick_index(edit.rng, &edit.tree.ops, |op| op.code == op::PROTO)?;
    let protocol = vec![op::PROTO, pick(edit.rng, &[op::HIGHEST_PROTOCOL + 1, 0x7f, 0xff])];
    edit.tree.spliced([Splice::over(at, protocol)])
}

pub fn opcode(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let code = edit.draw(|edit| Some(edit.rng.u8(..)).filter(|&it| op::meaning(it).is_none()))?;
    insert(edit, vec![code])
}

fn length_width(op: &op::Op<'_>) -> Option<u8> {
    match op::meaning(op.code)? {
        (Argument::Counted(width), _) | (Argument::Fixed(width), Effect::Frame) => Some(width),
        _ => None,
    }
}

pub fn length(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let at = pick_index(edit.rng, &edit.tree.ops, |op| length_width(op).is_some())?;
    let op = edit.tree.ops[at];
    let actual = if op.code == op::FRAME { op.number()? as u64 } else { op.argument.len() as u64 };
    let (start, width) = (offset_of(&edit.tree, at) + 1, length_width(&op)?);
    let stated = &wrong(edit.rng, actual, width).to_le_bytes()[..width.into()];
    Some(replaced(edit.tree.bytes, start..start + stated.len(), stated))
}

/// Ends in a part of some value, so that each opcode gets to be the one that is cut short.
pub fn truncate(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let at = edit.rng.choice(0..edit.tree.ops.len())?;
    let last = match edit.rng.bool() {
        true => edit.tree.ops[at].bytes.to_vec(),
        false => random::scalar(edit.rng),
    };
    let kept = &last[..edit.rng.usize(..last.len())];
    Some([&edit.tree.bytes[..offset_of(&edit.tree, at)], kept].concat())
}

pub fn unbalance(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    if one_in(edit.rng, 4) {
        let at = edit.rng.choice(0..edit.tree.ops.len())?;
        return edit.tree.spliced([Splice::over(at, Vec::new())]);
    }
    let uses_the_stack = |&code: &u8| {
        op::meaning(code).is_some_and(|(argument, effect)| {
            argument == Argument::Nothing && !matches!(effect, Effect::Make(_, Takes::Top(0)))
        })
    };
    let code = edit.rng.choice((0..=u8::MAX).filter(uses_the_stack).collect::<Vec<_>>())?;
    let operands: Vec<_> = (0..edit.rng.u8(..3)).map(|_| random::scalar(edit.rng)).collect();
    let stray = match one_in(edit.rng, 4) {
        true => emit::marked(&operands, code),
        false => [operands.concat(), vec![code]].concat(),
    };
    insert(edit, stray)
}

pub fn memo_key(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    let node = edit.node(|_| true)?;
    let (code, width) = pick(edit.rng, &[(op::BINGET, 1), (op::LONG_BINGET, 4), (op::GET, 8)]);
    let key = boundary(edit.rng, width).max(0xff);
    edit.tree.spliced([edit.tree.replacing(node, emit::number_as(code, key as i64)?)])
}
