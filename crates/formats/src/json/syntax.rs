//! Why a tree is not JSON.

use super::describe::location;
use super::escape::flaw;
use super::node::{MAX_DEPTH, MAX_VALUES, Node, Value};
use crate::shared::text::printable;

/// What is wrong with one tree, each thing with its place. Only the first ones are kept.
pub struct Problems<'t> {
    root: &'t Node<'t>,
    pub list: Vec<String>,
}

impl<'t> Problems<'t> {
    const MOST: usize = 32;

    pub fn add(&mut self, path: &[usize], what: impl std::fmt::Display) {
        if self.list.len() < Self::MOST {
            self.list.push(format!("{} {what}", location(self.root, path)));
        }
    }

    /// Starts with the errors of syntax. `trailing` is what follows the root.
    pub fn of(root: &'t Node<'t>, trailing: &[u8]) -> Self {
        let (mut problems, mut values) = (Self { root, list: Vec::new() }, 0);
        root.walk(&mut |path, node| {
            values += 1;
            problems.check(path, node);
        });
        if values >= MAX_VALUES {
            problems.list.insert(0, format!("only the first {MAX_VALUES} values are read"));
        }
        if root.key.is_some() {
            problems.add(&[], "is a member outside any object");
        }
        if !trailing.is_empty() {
            problems.add(&[], format!("is followed by {} more bytes", trailing.len()));
        }
        problems
    }

    fn check(&mut self, path: &[usize], node: &Node<'_>) {
        if let Some(flaw) = node.key.as_ref().and_then(|key| flaw(&key.text)) {
            self.add(path, format!("has a key that {flaw}"));
        }
        match &node.value {
            Value::String(text) => flaw(text).into_iter().for_each(|flaw| self.add(path, flaw)),
            Value::Word(word) => match &**word {
                b"true" | b"false" | b"null" => {}
                [] => self.add(path, "is missing"),
                [b'"', ..] => self.add(path, "is a string without an end"),
                [b'[' | b'{', ..] => self.add(path, format!("nests more than {MAX_DEPTH} deep")),
                word if after_number(word) == Some(b"") => {}
                word => self.add(path, format!("is no value: {}", printable(word))),
            },
            Value::List(list) => {
                if list.items.iter().any(|item| item.key.is_some() != list.is_object) {
                    self.add(path, "has an item whose key is missing or out of place");
                }
                // A cut-off file is one problem, however many lists it leaves open.
                let last = list.items.last().map(|item| &item.value);
                if !list.is_closed && !matches!(last, Some(Value::List(it)) if !it.is_closed) {
                    self.add(path, "is not closed");
                }
            }
        }
    }
}

pub fn is_well_formed(value: &Value<'_>) -> bool {
    Problems::of(&value.clone().into(), &[]).list.is_empty()
}

fn after_digits(text: &[u8]) -> Option<&[u8]> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0).then(|| &text[digits..])
}

fn after_number(word: &[u8]) -> Option<&[u8]> {
    let unsigned = word.strip_prefix(b"-").unwrap_or(word);
    let mut rest = unsigned.strip_prefix(b"0").or_else(|| after_digits(unsigned))?;
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    match rest {
        [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] => {
            after_digits(exponent)
        }
        _ => Some(rest),
    }
}
