//! Valid schemas and keyword values worth trying.

use super::keywords::{Kind, TYPES};
use super::pattern;
use crate::Rng;
use crate::json::node::Value;
use crate::json::random::{self, integer};
use crate::shared::integers::{boundary, small};
use crate::shared::{one_in, pick};

type Member = (&'static str, Value<'static>);

const FORMATS: &[&str] = &[
    "date",
    "time",
    "date-time",
    "uuid",
    "uuid1",
    "uuid5",
    "uuid6",
    "duration",
    "email",
    "uri",
    "ipv4",
    "regex",
];
/// Names that share a prefix, that are equal once punctuation is dropped, or that a converter may
/// use for rules of its own.
const NAMES: &[&str] = &[
    "a",
    "ab",
    "abc",
    "b",
    "a-b",
    "a_b",
    "a b",
    "a-kv",
    "",
    "*",
    "0",
    "é",
    "中",
    "😀",
    "root",
    "space",
    "string",
    "value",
    "char",
    "item",
    "date",
    "additional",
    "dot",
];

pub fn name(rng: &mut Rng) -> Vec<u8> {
    if one_in(rng, 3) { random::text(rng) } else { pick(rng, NAMES).into() }
}

fn count(rng: &mut Rng) -> u64 {
    match rng.u8(..24) {
        0 => boundary(rng, 8),
        1 => rng.u64(..2100),
        _ => small(rng),
    }
}

/// Both ends of a range of lengths, or one of them.
pub fn length_range(rng: &mut Rng, [least, most]: [&'static str; 2]) -> Vec<Member> {
    let low = count(rng);
    let high = if one_in(rng, 12) { count(rng) } else { low.saturating_add(count(rng)) };
    some_ends(rng, [(least, Value::of(low)), (most, Value::of(high))])
}

/// Ends that differ in sign, in their number of digits, or only in their last digits.
pub fn integer_range(rng: &mut Rng) -> Vec<Member> {
    let one = integer(rng);
    let digits = rng.u32(..5);
    let other = if rng.bool() { integer(rng) } else { one + rng.i128(0..10i128.pow(digits)) };
    let (low, high) = if one_in(rng, 16) { (one, other) } else { (one.min(other), one.max(other)) };
    let mut end = |names: [&'static str; 2], end: i128| {
        let fraction = if one_in(rng, 10) { ".5" } else { "" };
        (names[usize::from(one_in(rng, 4))], Value::of(format!("{end}{fraction}")))
    };
    let ends =
        [end(["minimum", "exclusiveMinimum"], low), end(["maximum", "exclusiveMaximum"], high)];
    some_ends(rng, ends)
}

fn some_ends(rng: &mut Rng, ends: [Member; 2]) -> Vec<Member> {
    ends[pick(rng, &[0, 0, 0, 1])..].iter().take(pick(rng, &[2, 2, 2, 1])).cloned().collect()
}

fn some_of(rng: &mut Rng, words: &[&str], most: usize) -> Value<'static> {
    let mut words = words.to_vec();
    rng.shuffle(&mut words);
    Value::array(words[..rng.usize(1..=most)].iter().map(Value::string))
}

/// A value for a keyword of this kind, with schemas up to `depth` deep.
pub fn value(rng: &mut Rng, kind: Kind, depth: u32) -> Value<'static> {
    match kind {
        Kind::Schema if rng.bool() => Value::of(rng.bool()),
        Kind::Schema | Kind::Items => schema(rng, depth),
        Kind::Schemas => Value::array((0..rng.usize(1..4)).map(|_| schema(rng, depth))),
        Kind::NamedSchemas => {
            let names = some_of(rng, &NAMES[..7], 4);
            let named = |name| (name, schema(rng, depth));
            Value::object(names.items().iter().filter_map(|it| it.value.text()).map(named))
        }
        Kind::Reference => Value::string(pick(rng, &["#", "#anchor", "other.json#/a"])),
        Kind::Type if one_in(rng, 3) => some_of(rng, TYPES, 4),
        Kind::Type => Value::string(pick(rng, TYPES)),
        Kind::Names => some_of(rng, &NAMES[..7], 4),
        Kind::Count => Value::of(count(rng)),
        Kind::Number => random::number(rng),
        Kind::Positive => Value::of(count(rng).max(1)),
        Kind::Flag => Value::of(rng.bool()),
        Kind::Pattern => Value::string(pattern::random(rng)),
        Kind::Format => Value::string(pick(rng, FORMATS)),
        Kind::Text => Value::string(random::text(rng)),
        Kind::Values if rng.bool() => some_of(rng, &NAMES[..4], 4),
        Kind::Values => Value::array((0..rng.usize(1..5)).map(|_| random::value(rng, 1))),
        Kind::Any => random::value(rng, 2),
    }
}

fn object_members(rng: &mut Rng, depth: u32) -> Vec<Member> {
    let mut members = vec![("properties", value(rng, Kind::NamedSchemas, depth))];
    for (name, kind) in [("required", Kind::Names), ("additionalProperties", Kind::Schema)] {
        members.extend(rng.bool().then(|| (name, value(rng, kind, depth))));
    }
    members
}

/// The parts of an `allOf` that can be merged: objects, choices among objects, or enumerations.
pub fn conjuncts(rng: &mut Rng) -> Value<'static> {
    let are_enumerations = one_in(rng, 3);
    Value::array((0..rng.usize(1..4)).map(|_| {
        if are_enumerations {
            return Value::object([("enum", some_of(rng, &NAMES[..4], 4))]);
        }
        let object = Value::object(object_members(rng, 0));
        if one_in(rng, 3) { Value::object([("anyOf", Value::array([object]))]) } else { object }
    }))
}

/// A schema whose keywords go together, with others in it up to `depth` deep.
pub fn schema(rng: &mut Rng, depth: u32) -> Value<'static> {
    let inner = depth.saturating_sub(1);
    let one = |rng: &mut Rng, name, kind| vec![(name, value(rng, kind, inner))];
    let (subject, mut members) = match rng.u8(..if depth == 0 { 9 } else { 15 }) {
        0 | 1 => ("", one(rng, "type", Kind::Type)),
        2 | 3 => ("integer", integer_range(rng)),
        4 => ("string", one(rng, "pattern", Kind::Pattern)),
        5 => ("string", one(rng, "format", Kind::Format)),
        6 => ("string", length_range(rng, ["minLength", "maxLength"])),
        7 => ("", one(rng, "enum", Kind::Values)),
        8 => ("", one(rng, "const", Kind::Any)),
        9 => {
            let lengths = length_range(rng, ["minItems", "maxItems"]);
            ("array", [one(rng, "items", Kind::Items), lengths].concat())
        }
        10 => ("array", one(rng, "prefixItems", Kind::Schemas)),
        11 | 12 => ("object", object_members(rng, inner)),
        13 => {
            let name = pick(rng, &["anyOf", "oneOf"]);
            ("", one(rng, name, Kind::Schemas))
        }
        _ => (pick(rng, &["", "object", "string"]), vec![("allOf", conjuncts(rng))]),
    };
    if !subject.is_empty() && !one_in(rng, 8) {
        members.insert(0, ("type", Value::string(subject)));
    }
    Value::object(members)
}
