//! Reads as much of a value as there is. No byte is lost and no input is refused.

use super::node::{Key, List, MAX_DEPTH, MAX_VALUES, Node, Value};

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// The first value, and what follows it and its white space.
pub fn parse(bytes: &[u8]) -> (Node<'_>, &[u8]) {
    let mut parser = Parser { rest: bytes, values: 0 };
    let root = parser.node(0);
    (root, parser.rest)
}

struct Parser<'a> {
    rest: &'a [u8],
    values: usize,
}

fn run_len(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

impl<'a> Parser<'a> {
    fn take(&mut self, len: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    fn space(&mut self) -> &'a [u8] {
        self.take(run_len(self.rest, is_space))
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.rest.first() == Some(&byte);
        self.take(is_next.into());
        is_next
    }

    fn colon(&mut self) -> Option<&'a [u8]> {
        let at = run_len(self.rest, is_space);
        let following = self.rest[at..].strip_prefix(b":")?;
        Some(self.take(at + 1 + run_len(following, is_space)))
    }

    fn node(&mut self, depth: usize) -> Node<'a> {
        self.values += 1;
        let (before, mut key, mut value) = (self.space(), None, self.value(depth));
        if let Value::String(text) = &value
            && let Some(colon) = self.colon()
        {
            key = Some(Key { text: text.clone(), colon });
            value = self.value(depth);
        }
        Node { before, key, value, after: self.space() }
    }

    fn value(&mut self, depth: usize) -> Value<'a> {
        let read = match self.rest.first() {
            Some(b'"') => self.string(),
            Some(b'{' | b'[') => (depth < MAX_DEPTH).then(|| self.list(depth)),
            _ => {
                let len = run_len(self.rest, |byte| !is_space(byte) && !b",]}".contains(&byte));
                Some(Value::Word(self.take(len).into()))
            }
        };
        read.unwrap_or_else(|| Value::Word(self.take(self.rest.len()).into()))
    }

    fn string(&mut self) -> Option<Value<'a>> {
        let mut end = 1;
        while *self.rest.get(end)? != b'"' {
            end += if self.rest[end] == b'\\' { 2 } else { 1 };
        }
        Some(Value::String(self.take(end + 1)[1..end].into()))
    }

    fn list(&mut self, depth: usize) -> Value<'a> {
        let is_object = self.take(1) == b"{";
        let closer = if is_object { b'}' } else { b']' };
        let (mut items, mut blank) = (Vec::new(), &b""[..]);
        if self.rest.get(run_len(self.rest, is_space)) == Some(&closer) {
            blank = self.space();
        } else {
            items.push(self.node(depth + 1));
            while self.values < MAX_VALUES && self.eat(b',') {
                items.push(self.node(depth + 1));
            }
        }
        Value::List(List { is_object, items: items.into(), blank, is_closed: self.eat(closer) })
    }
}
