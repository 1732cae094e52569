//! A tree as fields, each named by the keys and indices that lead to it.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use super::node::{Node, Value};
use crate::fields::Fields;
use crate::shared::text::{fingerprint, printable};

/// Later items of a list are summed up in one field.
const MOST_ITEMS: usize = 2048;
/// An array of up to this many words, such as a shape, is one field.
const SHORT_ARRAY: usize = 8;

fn step(index: usize, item: &Node<'_>) -> String {
    item.name().map_or_else(|| format!("[{index}]"), |name| format!(".{}", printable(&name)))
}

pub fn location(root: &Node<'_>, path: &[usize]) -> String {
    let (mut location, mut node) = (String::from("$"), root);
    for &index in path {
        node = &node.value.items()[index];
        location += &step(index, node);
    }
    location
}

/// One field for bytes that are not worth showing, if there are any.
pub fn summarize(fields: &mut Fields, path: impl Into<String>, bytes: &[u8]) {
    if !bytes.is_empty() {
        fields.add(path, format!("{} bytes, {}", bytes.len(), fingerprint(bytes)));
    }
}

pub fn fields(fields: &mut Fields, path: &str, value: &Value<'_>) {
    let list = match value {
        Value::Word(word) => return fields.add(path, printable(word)),
        Value::String(text) => return fields.add(path, format!("\"{}\"", printable(text))),
        Value::List(list) => list,
    };
    let words = || list.items.iter().map(|item| item.value.word().map(printable)).collect();
    let is_short = !list.is_object && list.items.len() <= SHORT_ARRAY;
    let words: Option<Vec<String>> = is_short.then(words).flatten();
    if let Some(words) = words {
        fields.add(path, format!("[{}]", words.join(", ")));
    } else if list.items.is_empty() {
        fields.add(path, "{}");
    } else {
        let mut later = Vec::new();
        for (index, item) in list.items.iter().enumerate() {
            match index < MOST_ITEMS {
                true => self::fields(fields, &format!("{path}{}", step(index, item)), &item.value),
                false => item.write(&mut later),
            }
        }
        summarize(fields, format!("{path} (later items)"), &later);
    }
    if !list.is_closed {
        fields.add(format!("{path} (end)"), "missing");
    }
}

pub fn structure(root: &Node<'_>, hasher: &mut impl Hasher) {
    root.walk(&mut |_, Node { key, value, .. }| {
        let key = key.as_ref().map(|key| &key.text);
        (key, discriminant(value), value.is_object(), value.items().len()).hash(hasher);
    });
}
