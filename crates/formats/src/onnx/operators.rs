//! A call that works for each operator, read from `operators.txt`, which explains its notation.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::schema::types;
use super::tensors::{BOOL, DOUBLE, FLOAT, INT32, INT64, STRING, Tensor, wrapped};
use crate::protobuf::message::Message;

pub static CALLS: LazyLock<Vec<Call>> = LazyLock::new(|| read(include_str!("operators.txt")));

pub struct Call {
    /// Operators that take the same call.
    pub names: Vec<&'static str>,
    pub domain: &'static str,
    pub opsets: RangeInclusive<u64>,
    pub inputs: Vec<Input>,
    pub outputs: RangeInclusive<u64>,
    pub attributes: Vec<Attribute>,
}

pub struct Input {
    pub is_optional: bool,
    /// `None` is left out, as an empty name.
    pub operand: Option<Operand>,
}

pub struct Operand {
    /// With values, it is a constant.
    pub tensor: Tensor,
    wrapper: Option<u32>,
}

pub struct Attribute {
    pub name: &'static str,
    pub is_required: bool,
    pub opsets: RangeInclusive<u64>,
    pub choices: Vec<&'static str>,
}

fn number<T: std::str::FromStr>(text: &str) -> T {
    text.parse().unwrap_or_else(|_| panic!("operators.txt has {text:?} where a number belongs"))
}

pub fn list<T: std::str::FromStr>(text: &str) -> Vec<T> {
    text.split(',').filter(|item| !item.is_empty()).map(number).collect()
}

/// `3`, `3-5`, or `3-` for up to `newest`.
fn range(text: &str, newest: u64) -> RangeInclusive<u64> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    number(first)..=if last.is_empty() { newest } else { number(last) }
}

impl Operand {
    pub fn read(text: &str) -> Self {
        let (wrapper, text) = text.split_once(':').unwrap_or(("", text));
        let (element, rest) = text.split_once('[').expect(text);
        let (dims, values) = rest.split_once(']').expect(text);
        let letters = ["f", "u", "c", "i", "l", "s", "b", "d"];
        let codes = [FLOAT, 2, 3, INT32, INT64, STRING, BOOL, DOUBLE];
        let element = match letters.iter().position(|letter| *letter == element) {
            Some(at) => codes[at],
            None => number(element),
        };
        let wrapper = match wrapper {
            "seq" => Some(types::SEQUENCE),
            "opt" => Some(types::OPTIONAL),
            "map" => Some(types::MAP),
            _ => None,
        };
        Self { tensor: Tensor { element, dims: list(dims), values: list(values) }, wrapper }
    }

    pub fn to_type<'a>(&self) -> Message<'a> {
        match self.wrapper {
            Some(wrapper) => wrapped(wrapper, INT64, self.tensor.to_type()),
            None => self.tensor.to_type(),
        }
    }
}

fn read_call(words: &[&'static str], domain: &'static str, newest: u64) -> Call {
    let arrow = words.iter().position(|word| *word == ">").expect(words[0]);
    let input = |word: &&str| Input {
        is_optional: word.starts_with('?'),
        operand: Some(word.trim_start_matches('?')).filter(|it| *it != "_").map(Operand::read),
    };
    let attribute = |word: &&'static str| {
        let (name, choices) = word.trim_start_matches('!').split_once('=').expect(word);
        let (name, opsets) = name.split_once('@').unwrap_or((name, "1-"));
        let (is_required, choices) = (word.starts_with('!'), choices.split('|').collect());
        Attribute { name, is_required, opsets: range(opsets, newest), choices }
    };
    Call {
        names: words[0].split(',').collect(),
        domain,
        opsets: range(words[1], newest),
        inputs: words[2..arrow].iter().map(input).collect(),
        outputs: range(words[arrow + 1], 0),
        attributes: words[arrow + 2..].iter().map(attribute).collect(),
    }
}

fn read(table: &'static str) -> Vec<Call> {
    let mut rows: Vec<Vec<&str>> = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match rows.last_mut().filter(|_| line.starts_with(' ')) {
            Some(row) => row.extend(line.split_whitespace()),
            None => rows.push(line.split_whitespace().collect()),
        }
    }
    let (mut calls, mut domain, mut newest) = (Vec::new(), "", 0);
    for row in rows {
        match row[..] {
            ["domain", name, opset] => (domain, newest) = (name.trim_matches('"'), number(opset)),
            _ => calls.push(read_call(&row, domain, newest)),
        }
    }
    calls
}

impl Call {
    pub fn is_of(&self, operator: &[u8]) -> bool {
        self.names.iter().any(|name| name.as_bytes() == operator)
    }

    pub fn attributes_at(&self, opset: u64) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(move |attribute| attribute.opsets.contains(&opset))
    }
}
