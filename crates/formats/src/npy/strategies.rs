//! The named ways to change an array, alone or in an archive.

use super::array::{ALIGNMENT, PREAMBLE_LEN, length_width};
use super::header::{MAX_RANK, text_of};
use super::literal::{Literal, MAX_DEPTH, Spelling};
use super::{Change, Edit, Npy, dtype};
use crate::shared::claim::Claim;
use crate::shared::elements::{awkward_pattern, reshaped};
use crate::shared::integers::{boundary, wrong};
use crate::shared::shape::Shape;
use crate::shared::splice::replaced;
use crate::shared::{pick, pick_index};

/// Calls the macro in the first brackets with the heading in the second, the given rows, and the
/// rows for arrays. `$run` carries out one of the latter.
macro_rules! array_strategies {
    ([$($table:tt)*] $run:ident, [$($heading:tt)*] $($rows:tt)*) => {
        use $crate::npy::strategies as array;
        $($table)*! {
            $($heading)*
            $($rows)*
            "header.version", |edit| $run(edit, array::version), KEEPS, 3,
                "Switch among versions 1, 2 and 3";
            "header.respell", |edit| $run(edit, array::respell), KEEPS, 6,
                "Change the header's quotes, spaces, padding and order of keys";
            "header.bad_version", |edit| $run(edit, array::bad_version), BREAKS, 1,
                "State an unknown version";
            "header.bad_length", |edit| $run(edit, array::bad_length), BREAKS, 1,
                "Misstate the header's length";
            "header.bad_key", |edit| $run(edit, array::bad_key), BREAKS, 2,
                "Drop or repeat a key, or give it a value of the wrong kind";
            "header.bad_syntax", |edit| $run(edit, array::bad_syntax), BREAKS, 2,
                "Drop a bracket, a quote or a colon, or nest past the depth limit";
            "array.retype", |edit| $run(edit, array::retype), KEEPS, 8,
                "Change the type or byte order, and the data to match";
            "array.record", |edit| $run(edit, array::record), KEEPS, 4,
                "Give the elements named and nested fields";
            "array.reshape", |edit| $run(edit, array::reshape), KEEPS, 10,
                "Change the shape, and the data to match";
            "array.order", |edit| $run(edit, array::order), KEEPS, 2,
                "Switch between row-major and column-major order";
            "array.bad_type", |edit| $run(edit, array::bad_type), BREAKS, 2,
                "State a type that is unknown, cut short or enormous";
            "array.bad_shape", |edit| $run(edit, array::bad_shape), BREAKS, 3,
                "State a shape that overflows, outgrows the data or has too many dimensions";
            "data.fill", |edit| $run(edit, array::fill), KEEPS, 6,
                "Fill the array with special floats or random bytes";
            "data.truncate", |edit| $run(edit, array::truncate), BREAKS, 1,
                "Cut the array's file short";
        }
    };
}
pub(crate) use array_strategies;

pub fn version(edit: &mut Edit<'_>) -> Option<()> {
    let text = edit.tree.text.trim_ascii_end().to_vec();
    (text.len() < 1 << 15 && str::from_utf8(&text).is_ok()).then_some(())?;
    edit.tree.version = [(edit.tree.version[0] % 3 + edit.rng.u8(..2)) % 3 + 1, 0];
    edit.tree.set_text(text, ALIGNMENT);
    Some(())
}

pub fn respell(edit: &mut Edit<'_>) -> Option<()> {
    let mut items = edit.tree.header()?.items();
    items.rotate_left(2 * edit.rng.usize(..3));
    let spelling = Spelling {
        quote: pick(edit.rng, b"'\""),
        space: pick(edit.rng, &["", " ", "  ", "\t"]),
        last_comma: edit.rng.bool(),
    };
    let (text, alignment) = (text_of(items, spelling), pick(edit.rng, &[1, 16, ALIGNMENT, 256]));
    edit.tree.fits(&text).then(|| edit.tree.set_text(text, alignment))
}

pub fn bad_version(edit: &mut Edit<'_>) -> Option<()> {
    match edit.rng.bool() {
        true => edit.tree.version[0] = pick(edit.rng, &[0, 4, 0x7f, 0xff]),
        false => edit.tree.version[1] = edit.rng.u8(1..),
    }
    Some(())
}

pub fn bad_length(edit: &mut Edit<'_>) -> Option<()> {
    let (actual, width) = (edit.tree.text.len() as u64, length_width(edit.tree.version[0]));
    edit.tree.header_len = Claim::new(wrong(edit.rng, actual, width), actual);
    Some(())
}

pub fn bad_key(edit: &mut Edit<'_>) -> Option<()> {
    let (mut items, key) = (edit.tree.header()?.items(), 2 * edit.rng.usize(..3));
    match edit.rng.u8(..5) {
        0 => drop(items.drain(key..key + 2)),
        1 => items.extend_from_within(key..key + 2),
        2 => items[key + 1] = Literal::Integer(boundary(edit.rng, 8)),
        3 => items[key + 1] = Literal::Dict(Vec::new()),
        _ => items[key + 1] = items[(key + 3) % 6].clone(),
    }
    let text = text_of(items, Spelling::NUMPY);
    edit.tree.set_text(text, ALIGNMENT);
    Some(())
}

pub fn bad_syntax(edit: &mut Edit<'_>) -> Option<()> {
    let text = edit.tree.text.trim_ascii_end();
    let at = pick_index(edit.rng, text, |byte| b"{}()[]':".contains(byte))?;
    let with = match (text[at], edit.rng.u8(..3)) {
        (b'(', 0) => b"(".repeat(pick(edit.rng, &[2, MAX_DEPTH, 1000])),
        (b'(', 1) => b"(-".to_vec(),
        _ => Vec::new(),
    };
    let text = replaced(text, at..at + 1, &with);
    edit.tree.set_text(text, ALIGNMENT);
    Some(())
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.recast(Change::Type(dtype::plain(edit.rng)), edit.max_len)
}

pub fn record(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.recast(Change::Type(dtype::record(edit.rng, 2)), edit.max_len)
}

pub fn reshape(edit: &mut Edit<'_>) -> Option<()> {
    let shape = reshaped(edit.rng, Shape::new(&edit.tree.header()?.shape));
    edit.tree.recast(Change::Shape(&shape), edit.max_len)
}

pub fn order(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.restate(Change::Order).map(drop)
}

pub fn bad_type(edit: &mut Edit<'_>) -> Option<()> {
    const CODES: &[&str] =
        &["", "<", "<f", "<f3", "<i0", "<q4", "<f-4", "<M8[", "|S4294967296", "<U99999999999"];
    edit.tree.restate(Change::Type(Literal::Text(pick(edit.rng, CODES).as_bytes()))).map(drop)
}

pub fn bad_shape(edit: &mut Edit<'_>) -> Option<()> {
    let header = edit.tree.header()?;
    let (unit, row) = (dtype::item_size(&header.dtype)?, header.shape.first().map_or(1, |&it| it));
    let shape = match edit.rng.u8(..4) {
        0 => vec![1; MAX_RANK + pick(edit.rng, &[1, 2, 200])],
        1 => Shape::overflowing(edit.rng, row.min(1 << 16), unit).to_vec(),
        2 => vec![(edit.tree.stored / unit.max(1)).saturating_add(1)],
        _ => vec![boundary(edit.rng, 8).max(edit.tree.stored.saturating_add(1))],
    };
    edit.tree.restate(Change::Shape(&shape)).map(drop)
}

pub fn fill(edit: &mut Edit<'_>) -> Option<()> {
    let header = edit.tree.header().filter(|it| it.data_len().is_ok_and(|len| len > 0))?;
    let (floats, order) = dtype::floats(&header.dtype);
    edit.tree.data = awkward_pattern(edit.rng, floats, order).into();
    Some(())
}

pub fn truncate(edit: &mut Edit<'_>) -> Option<()> {
    edit.truncate(PREAMBLE_LEN)
}

pub fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let donor = Npy::parse(edit.donor?).ok()?;
    let header = donor.header().filter(|_| str::from_utf8(&donor.text).is_ok())?;
    let change =
        if edit.rng.bool() { Change::Type(header.dtype) } else { Change::Shape(&header.shape) };
    edit.tree.recast(change, edit.max_len)
}
