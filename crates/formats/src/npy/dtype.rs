//! The types of an array's elements. Python objects are not among them: their data is a pickle.

use super::literal::Literal;
use crate::Rng;
use crate::shared::floats::FloatLayout;
use crate::shared::wire::ByteOrder;
use crate::shared::{one_in, pick};

#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8", "<c8",
    "<c16", ">i2", ">u2", ">i4", ">u4", ">i8", ">u8", ">f2", ">f4", ">f8", ">c8", ">c16", "=f4",
    "f8", "|S1", "|S7", "<U1", ">U3", "|V2", "|V5", "<M8[s]", ">M8[D]", "<m8[ns]",
];
const FIELD_NAMES: &[&str] = &["x", "y", "value", "two words"];

fn plain_size(code: &[u8]) -> Option<u64> {
    let code = str::from_utf8(code).ok()?;
    let code = code.strip_prefix(['<', '>', '|', '=']).unwrap_or(code);
    let (kind, rest) = code.split_at_checked(1)?;
    let is_unit = |text: &str| text.trim_start_matches(char::is_alphanumeric) == "]";
    let digits = match rest.split_once('[') {
        Some((digits, unit)) if "mM".contains(kind) && is_unit(unit) => digits,
        _ => rest,
    };
    match (kind, digits.parse::<u32>().ok()?.into()) {
        ("U", len) => Some(4 * len),
        ("S" | "V", size)
        | ("b", size @ 1)
        | ("i" | "u", size @ (1 | 2 | 4 | 8))
        | ("f", size @ (2 | 4 | 8 | 16))
        | ("c", size @ (8 | 16 | 32))
        | ("m" | "M", size @ 8) => Some(size),
        _ => None,
    }
}

fn field_size(field: &Literal<'_>) -> Option<u64> {
    let Literal::Tuple(parts) = field else { return None };
    match &parts[..] {
        [_, kind] => item_size(kind),
        [_, kind, shape] => {
            shape.numbers()?.into_iter().try_fold(item_size(kind)?, u64::checked_mul)
        }
        _ => None,
    }
}

/// The bytes that one element takes.
pub fn item_size(dtype: &Literal<'_>) -> Option<u64> {
    match dtype {
        Literal::Text(code) => plain_size(code),
        Literal::List(fields) => {
            fields.iter().try_fold(0u64, |size, field| size.checked_add(field_size(field)?))
        }
        _ => None,
    }
}

pub fn floats(dtype: &Literal<'_>) -> (Option<FloatLayout>, ByteOrder) {
    let code = if let Literal::Text(code) = dtype { *code } else { &[] };
    let layout = match code {
        [.., b'f', b'2'] => Some(FloatLayout::F16),
        [.., b'f', b'4'] | [.., b'c', b'8'] => Some(FloatLayout::F32),
        [.., b'f', b'8'] => Some(FloatLayout::F64),
        _ => None,
    };
    (layout, if code.starts_with(b">") { ByteOrder::Big } else { ByteOrder::Little })
}

pub fn plain(rng: &mut Rng) -> Literal<'static> {
    Literal::Text(pick(rng, PLAIN).as_bytes())
}

/// Named fields, some of them arrays or records themselves.
pub fn record(rng: &mut Rng, depth: u8) -> Literal<'static> {
    let names = &FIELD_NAMES[..rng.usize(1..=FIELD_NAMES.len())];
    let field = |name: &&'static str| {
        let kind = if depth > 0 && one_in(rng, 4) { record(rng, depth - 1) } else { plain(rng) };
        let mut parts = vec![Literal::Text(name.as_bytes()), kind];
        if one_in(rng, 4) {
            parts.push(Literal::of_numbers(&[rng.u64(1..=3)]));
        }
        Literal::Tuple(parts)
    };
    Literal::List(names.iter().map(field).collect())
}
