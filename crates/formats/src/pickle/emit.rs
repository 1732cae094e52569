//! The operations that push a value. None of them touches the memo.

use super::globals::Inert;
use super::opcodes::{self as op, Argument};

pub const INTEGERS: &[u8] =
    &[op::BININT1, op::BININT2, op::BININT, op::LONG1, op::LONG4, op::INT, op::LONG];
pub const TEXTS: &[u8] = &[
    op::BINUNICODE,
    op::SHORT_BINUNICODE,
    op::BINUNICODE8,
    op::UNICODE,
    op::STRING,
    op::SHORT_BINSTRING,
    op::BINSTRING,
];
pub const BYTES: &[u8] = &[op::BINBYTES, op::SHORT_BINBYTES, op::BINBYTES8, op::BYTEARRAY8];
/// By the number of items.
pub const SHORT_TUPLES: [u8; 4] = [op::EMPTY_TUPLE, op::TUPLE1, op::TUPLE2, op::TUPLE3];

/// An operation with this argument, if its length can be stated.
pub fn operation(code: u8, argument: &[u8]) -> Option<Vec<u8>> {
    let len = (argument.len() as u64).to_le_bytes();
    Some(match op::meaning(code)?.0 {
        Argument::Counted(width) => {
            let (stated, beyond) = len.split_at(width.into());
            beyond.iter().all(|&byte| byte == 0).then(|| [&[code], stated, argument].concat())?
        }
        Argument::Lines(_) => [&[code], argument, b"\n"].concat(),
        Argument::Nothing | Argument::Fixed(_) => [&[code], argument].concat(),
    })
}

/// An operation whose argument is a number, if it can hold this one.
pub fn number_as(code: u8, value: i64) -> Option<Vec<u8>> {
    let bytes = value.to_le_bytes();
    let encoded = match op::meaning(code)?.0 {
        Argument::Fixed(width) => operation(code, &bytes[..width.into()]),
        Argument::Counted(_) => {
            let spare_bits = (value ^ (value >> 63)).leading_zeros() - 1;
            operation(code, &bytes[..8 - spare_bits as usize / 8])
        }
        _ => {
            let suffix = if code == op::LONG { "L" } else { "" };
            operation(code, format!("{value}{suffix}").as_bytes())
        }
    };
    encoded.filter(|it| op::Op::parse(it).and_then(|op| op.number()) == Some(value))
}

pub fn integer(value: i64) -> Vec<u8> {
    INTEGERS.iter().find_map(|&code| number_as(code, value)).unwrap_or_default()
}

/// A string or bytes, if the opcode can hold them without escapes.
pub fn string_as(code: u8, text: &[u8]) -> Option<Vec<u8>> {
    let is_plain =
        || text.iter().all(|byte| (b' '..=b'~').contains(byte) && !b"\\'".contains(byte));
    match code {
        op::STRING => is_plain().then(|| operation(code, &[b"'", text, b"'"].concat()))?,
        op::UNICODE | op::SHORT_BINSTRING | op::BINSTRING if !is_plain() => None,
        _ if TEXTS.contains(&code) && str::from_utf8(text).is_err() => None,
        _ => operation(code, text),
    }
}

/// A string, or bytes if it is not UTF-8.
pub fn string(text: &[u8]) -> Vec<u8> {
    let codes = [op::BINUNICODE, op::BINBYTES];
    codes.into_iter().find_map(|code| string_as(code, text)).unwrap_or_default()
}

pub fn flag(value: bool) -> Vec<u8> {
    vec![if value { op::NEWTRUE } else { op::NEWFALSE }]
}

/// `GLOBAL`, `STACK_GLOBAL` or `INST`.
pub fn global_as(code: u8, global: Inert) -> Vec<u8> {
    let (module, name) = global.name();
    match code {
        op::STACK_GLOBAL => [string(module), string(name), vec![code]].concat(),
        _ => [&[code], module, b"\n", name, b"\n"].concat(),
    }
}

pub fn global(global: Inert) -> Vec<u8> {
    global_as(op::GLOBAL, global)
}

pub fn marked(items: &[Vec<u8>], code: u8) -> Vec<u8> {
    [vec![op::MARK], items.concat(), vec![code]].concat()
}

pub fn tuple(items: &[Vec<u8>]) -> Vec<u8> {
    let short = SHORT_TUPLES.get(items.len());
    short.map_or_else(|| marked(items, op::TUPLE), |&code| [items.concat(), vec![code]].concat())
}

pub fn integers(values: &[u64]) -> Vec<u8> {
    tuple(&values.iter().map(|&value| integer(value as i64)).collect::<Vec<_>>())
}

pub fn call(callee: Inert, arguments: &[Vec<u8>]) -> Vec<u8> {
    [global(callee), tuple(arguments), vec![op::REDUCE]].concat()
}

/// The dictionary that `empty` pushes, with these entries.
pub fn filled(empty: Vec<u8>, entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let pair = |(key, value): &(&str, Vec<u8>)| [string(key.as_bytes()), value.clone()];
    [empty, marked(&entries.iter().flat_map(pair).collect::<Vec<_>>(), op::SETITEMS)].concat()
}

pub fn dict(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    filled(vec![op::EMPTY_DICT], entries)
}

/// A whole pickle of protocol 2.
pub fn pickle(value: &[u8]) -> Vec<u8> {
    [&[op::PROTO, 2], value, &[op::STOP]].concat()
}
