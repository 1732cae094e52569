//! New values, in every way that they can be written.

use super::emit::{self, BYTES, INTEGERS, TEXTS};
use super::globals::Inert;
use super::opcodes as op;
use crate::Rng;
use crate::shared::elements::NAMES;
use crate::shared::floats::{FloatLayout, plausible};
use crate::shared::integers::{boundary, small};
use crate::shared::text::random_word;
use crate::shared::{one_in, pick};

pub fn integer(rng: &mut Rng, value: i64) -> Vec<u8> {
    emit::number_as(pick(rng, INTEGERS), value).unwrap_or_else(|| emit::integer(value))
}

pub fn text(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    emit::string_as(pick(rng, TEXTS), text).unwrap_or_else(|| emit::string(text))
}

pub fn global(rng: &mut Rng, global: Inert) -> Vec<u8> {
    emit::global_as(pick(rng, &[op::GLOBAL, op::STACK_GLOBAL]), global)
}

fn word(rng: &mut Rng) -> Vec<u8> {
    match rng.u8(..8) {
        0 => Vec::new(),
        1 => random_word(rng).repeat(8),
        2..5 => random_word(rng),
        _ => pick(rng, NAMES).into(),
    }
}

pub fn key(rng: &mut Rng) -> Vec<u8> {
    if one_in(rng, 8) {
        return scalar(rng);
    }
    let word = word(rng);
    text(rng, &word)
}

pub fn scalar(rng: &mut Rng) -> Vec<u8> {
    let made = match rng.u8(..12) {
        0 => Some(vec![pick(rng, &[op::NONE, op::NEWTRUE, op::NEWFALSE])]),
        1 => emit::operation(op::INT, pick(rng, &[b"00", b"01"])),
        2 => emit::operation(op::FLOAT, format!("{:?}", plausible(rng)).as_bytes()),
        3 => emit::operation(op::BINFLOAT, &FloatLayout::F64.special(rng).to_be_bytes()),
        4 => emit::operation(pick(rng, &[op::LONG1, op::LONG4]), &vec![0x7f; rng.usize(..12)]),
        5 | 6 => emit::string_as(pick(rng, BYTES), &word(rng)),
        7 | 8 => emit::string_as(pick(rng, TEXTS), &word(rng)),
        9 => emit::number_as(pick(rng, INTEGERS), boundary(rng, 8) as i64),
        _ => emit::number_as(pick(rng, INTEGERS), small(rng) as i64),
    };
    made.unwrap_or(vec![op::NONE])
}

/// The container that `empty` makes, with entries added one by one or all after a mark.
fn filled(rng: &mut Rng, empty: Vec<u8>, entries: Vec<Vec<u8>>, codes: [u8; 2]) -> Vec<u8> {
    let added = match rng.bool() {
        true => entries.into_iter().flat_map(|entry| [entry, vec![codes[0]]].concat()).collect(),
        false => emit::marked(&entries, codes[1]),
    };
    [empty, added].concat()
}

/// A value that a loader of weights has no use for, and is likely to refuse.
fn exotic(rng: &mut Rng, items: Vec<Vec<u8>>) -> Vec<u8> {
    let class = emit::global(Inert::ORDERED_DICT);
    match rng.u8(..8) {
        0 => [class, vec![op::EMPTY_TUPLE, op::NEWOBJ]].concat(),
        1 => [class, vec![op::EMPTY_TUPLE, op::EMPTY_DICT, op::NEWOBJ_EX]].concat(),
        2 => emit::marked(&[class], op::OBJ),
        3 => [vec![op::MARK], emit::global_as(op::INST, Inert::ORDERED_DICT)].concat(),
        4 => [&[op::PERSID], &*random_word(rng), b"\n"].concat(),
        5 => [emit::tuple(&items), vec![op::BINPERSID]].concat(),
        6 => vec![op::NEXT_BUFFER],
        _ => vec![op::NEXT_BUFFER, op::READONLY_BUFFER],
    }
}

pub fn value(rng: &mut Rng, depth: u8) -> Vec<u8> {
    if depth == 0 || one_in(rng, 3) {
        return scalar(rng);
    }
    let items: Vec<_> = (0..rng.u8(..5)).map(|_| value(rng, depth - 1)).collect();
    let mut pairs = || items.iter().map(|item| [key(rng), item.clone()].concat()).collect();
    let (pairs, setters): (Vec<_>, _) = (pairs(), [op::SETITEM, op::SETITEMS]);
    match rng.u8(..14) {
        0 | 1 => emit::tuple(&items),
        2 => emit::marked(&items, pick(rng, &[op::TUPLE, op::LIST, op::FROZENSET])),
        3 | 4 => filled(rng, vec![op::EMPTY_LIST], items, [op::APPEND, op::APPENDS]),
        5 | 6 => filled(rng, vec![op::EMPTY_DICT], pairs, setters),
        7 => filled(rng, emit::call(Inert::ORDERED_DICT, &[]), pairs, setters),
        8 => emit::marked(&pairs, op::DICT),
        9 => [vec![op::EMPTY_SET], emit::marked(&items, op::ADDITEMS)].concat(),
        10 => emit::call(Inert::random(rng), &items),
        11 => [emit::call(Inert::ORDERED_DICT, &[]), emit::tuple(&items), vec![op::BUILD]].concat(),
        12 => {
            let inert = Inert::random(rng);
            global(rng, inert)
        }
        _ => exotic(rng, items),
    }
}
