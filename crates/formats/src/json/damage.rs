//! Edits that break one rule of JSON's syntax and leave the rest in order.

use super::node::{MAX_DEPTH, Node, Value};
use crate::Rng;
use crate::shared::pick;
use crate::shared::splice::replaced;

pub fn word(root: &mut Node<'_>, rng: &mut Rng) -> Option<()> {
    const WORDS: &[&str] = &[
        "-",
        "+1",
        "01",
        "-01",
        "1.",
        ".5",
        "1.e3",
        "1e",
        "1e+",
        "0x10",
        "1_0",
        "NaN",
        "Infinity",
        "-Infinity",
        "tru",
        "fals",
        "nul",
        "True",
        "nulll",
        "'a'",
        "/**/1",
        "//\n1",
        "\0",
    ];
    root.pick_mut(rng, |node| !node.value.is_list())?.value = Value::literal(pick(rng, WORDS));
    Some(())
}

pub fn string(root: &mut Node<'_>, rng: &mut Rng) -> Option<()> {
    const ESCAPES: &[&str] =
        &["\\q", "\\u12 ", "\\uZZZZ", "\\ud800 ", "\\udc00", "\\ud800\\u0041", "\\ud800\\n"];
    const NOT_UTF8: &[&[u8]] = &[
        b"\xff",
        b"\x80",
        b"\xc0\x80",
        b"\xc3 ",
        b"\xe0\x80\x80",
        b"\xe2\x96 ",
        b"\xed\xa0\x80",
        b"\xf0\x80\x80\x80",
        b"\xf1\x80\x80 ",
        b"\xf4\x90\x80\x80",
    ];
    let node = root.pick_mut(rng, |node| node.key.is_some() || node.value.is_string())?;
    let text = match &mut node.value {
        Value::String(text) => text,
        _ => &mut node.key.as_mut()?.text,
    };
    let control = [rng.u8(..b' ')];
    let flaw = match rng.u8(..3) {
        0 => pick(rng, ESCAPES).as_bytes(),
        1 => pick(rng, NOT_UTF8),
        _ => &control,
    };
    let at = pick(rng, &[0, text.len()]);
    *text = replaced(text, at..at, flaw).into();
    Some(())
}

pub fn punctuation(root: &mut Node<'_>, rng: &mut Rng) -> Option<()> {
    let value = &mut root.pick_mut(rng, Node::has_items)?.value;
    let choice = rng.u8(..4);
    if let (0, Value::List(list)) = (choice, &mut *value) {
        list.is_closed = false;
        return Some(());
    }
    let items = value.items_mut()?;
    let at = rng.usize(..items.len());
    match (choice, &mut items[at].key) {
        (1, _) => items.insert(at + rng.usize(..2), Value::literal("").into()),
        (2, Some(key)) => key.colon = pick(rng, &[" ", "::", "=", ","]).as_bytes(),
        _ => items[at].after = pick(rng, &[" 1", " \"a\"", ";", ":", "\x0c"]).as_bytes(),
    }
    Some(())
}

/// Deeper than Crucible reads, up to and past the limits that other parsers have.
pub fn nest(root: &mut Node<'_>, rng: &mut Rng) -> Option<()> {
    let depth = pick(rng, &[MAX_DEPTH + 1, 127, 128, 129, 257, 513, 1025]);
    let (opener, closer) = pick(rng, &[("[", "]"), ("{\"\":", "}")]);
    let nested = [opener.repeat(depth), "0".into(), closer.repeat(depth)].concat();
    root.pick_mut(rng, |node| !node.value.is_list())?.value =
        Value::Word(nested.into_bytes().into());
    Some(())
}

/// What may not follow the root.
pub fn trailing(rng: &mut Rng) -> &'static [u8] {
    pick(rng, &["}", "]", ",", " {}", " 0", "\0", "\n// end"]).as_bytes()
}
