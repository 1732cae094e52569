//! `$ref`s that point into the same file.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::keywords::{Kind, is_schema};
use super::subschemas::each_keyword;
use crate::json::node::{Node, Path, Text, Value};

fn step<'t>(index: usize, item: &'t Node<'_>) -> Text<'t> {
    item.name().unwrap_or_else(|| index.to_string().into_bytes().into())
}

/// The `$ref` that names the node at `path`.
pub fn pointer(root: &Node<'_>, path: &[usize]) -> Vec<u8> {
    let (mut pointer, mut node) = (b"#".to_vec(), root);
    for &index in path {
        node = &node.value.items()[index];
        pointer.push(b'/');
        for &byte in step(index, node).iter() {
            match byte {
                b'~' => pointer.extend(b"~0"),
                b'/' => pointer.extend(b"~1"),
                b'%' => pointer.extend(b"%25"),
                _ => pointer.push(byte),
            }
        }
    }
    pointer
}

/// A step of a pointer without the escapes of URIs and of pointers.
fn unescaped(mut step: &[u8]) -> Vec<u8> {
    let mut name = Vec::new();
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    loop {
        let (byte, rest) = match step {
            [] => return name,
            [b'~', b'0', rest @ ..] => (b'~', rest),
            [b'~', b'1', rest @ ..] => (b'/', rest),
            [b'%', high, low, rest @ ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high << 4 | low) as u8, rest)
            }
            [byte, rest @ ..] => (*byte, rest),
        };
        name.push(byte);
        step = rest;
    }
}

/// Places are kept as hashes: their pointers together could be far longer than the file.
fn below(place: u64, step: &[u8]) -> u64 {
    FixedState::default().hash_one((place, step))
}

fn add_targets(value: &Value<'_>, place: u64, targets: &mut HashSet<u64>) {
    if is_schema(value) {
        targets.insert(place);
    }
    for (index, item) in value.items().iter().enumerate() {
        add_targets(&item.value, below(place, &step(index, item)), targets);
    }
}

/// Shows each `$ref` member whose pointer leads to no schema. Anchors and other files are not checked.
pub fn each_dangling(root: &Node<'_>, mut visit: impl FnMut(&[usize])) {
    let mut targets = None;
    each_keyword(root, |path, kind, value| {
        let reference = if kind == Kind::Reference { value.text() } else { None };
        let Some(steps) = reference.as_ref().and_then(|it| it.strip_prefix(b"#/")) else { return };
        let place = steps.split(|&byte| byte == b'/').fold(0, |at, it| below(at, &unescaped(it)));
        let targets = targets.get_or_insert_with(|| {
            let mut targets = HashSet::default();
            add_targets(&root.value, 0, &mut targets);
            targets
        });
        if !targets.contains(&place) {
            visit(path);
        }
    });
}

/// Removes the references whose targets an edit has moved or removed.
pub fn drop_dangling(root: &mut Node<'_>) -> Option<()> {
    let mut dangling: Vec<Path> = Vec::new();
    each_dangling(root, |path| dangling.push(path.into()));
    dangling.sort();
    for path in dangling.iter().rev() {
        let (&index, schema) = path.split_last()?;
        root.at_mut(schema)?.value.items_mut()?.remove(index);
    }
    Some(())
}
