//! Valid values worth trying.

use super::node::Value;
use crate::Rng;
use crate::shared::floats::plausible;
use crate::shared::integers::{boundary, near, small};
use crate::shared::text::{edited, random_word};
use crate::shared::{one_in, pick};

/// Numbers at the ends of what a double or a 64-bit integer holds, and unusual spellings.
const AWKWARD_NUMBERS: &[&str] = &[
    "-0",
    "-0.0",
    "0e0",
    "1E+2",
    "25e-1",
    "1.0",
    "5e-324",
    "1e-400",
    "1.7976931348623157e308",
    "1e19",
    "-1e19",
    "9007199254740993",
    "18446744073709551616",
    "-9223372036854775809",
    "0.1234567890123456789012345678901234567890",
    "123456789012345678901234567890.5e-7",
];

pub fn integer(rng: &mut Rng) -> i128 {
    let magnitude = match rng.u8(..4) {
        0 => boundary(rng, 8),
        1 => 10u64.pow(rng.u32(..8)) * rng.u64(1..10) - rng.u64(..2),
        2 => rng.u64(..100_000),
        _ => small(rng),
    };
    i128::from(magnitude) * pick(rng, &[1, 1, -1])
}

pub fn number(rng: &mut Rng) -> Value<'static> {
    match rng.u8(..6) {
        0 => Value::literal(pick(rng, AWKWARD_NUMBERS)),
        1 => Value::of(plausible(rng)),
        _ => Value::of(integer(rng)),
    }
}

/// A whole number moves a little and keeps its sign.
pub fn nearby(rng: &mut Rng, value: &Value<'_>) -> Option<Value<'static>> {
    let number = value.number::<i64>()?;
    let magnitude = i128::from(near(rng, number.unsigned_abs()));
    Some(Value::of(if number < 0 { -magnitude } else { magnitude }))
}

/// Valid UTF-8, so that two texts differ in the file if they do here.
pub fn edited_text(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let text = match one_in(rng, 6) {
        true => [text, pick(rng, &["\"", "/", "\r", "\x08\x0c", "\x7f", "é"]).as_bytes()].concat(),
        false => edited(rng, text),
    };
    String::from_utf8_lossy_owned(text).into_bytes()
}

pub fn text(rng: &mut Rng) -> Vec<u8> {
    let word = random_word(rng);
    if one_in(rng, 3) { edited_text(rng, &word) } else { word }
}

/// Any value, with lists up to `depth` deep.
pub fn value(rng: &mut Rng, depth: u32) -> Value<'static> {
    match rng.u8(..if depth == 0 { 5 } else { 7 }) {
        0 => Value::literal(pick(rng, &["null", "true", "false"])),
        1 | 2 => number(rng),
        3 | 4 => Value::string(text(rng)),
        5 => Value::array((0..rng.usize(..4)).map(|_| value(rng, depth - 1))),
        _ => Value::object((0..rng.usize(..4)).map(|_| (text(rng), value(rng, depth - 1)))),
    }
}
