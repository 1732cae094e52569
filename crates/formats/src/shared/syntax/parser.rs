//! A cursor for recursive descent, which records the spans that it reads.

use std::ops::Range;

pub const MAX_DEPTH: usize = 128;
pub const MAX_NODES: usize = 1 << 18;
pub const MAX_PROBLEMS: usize = 16;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The kind of the node that holds whatever lies past a limit.
pub const UNREAD: Kind = "unread";

/// The kind of a node that could not be read to its end.
pub const BROKEN: Kind = "broken";

pub type Kind = &'static str;

/// A result, or what is wrong at the cursor.
pub type Step<T = ()> = Result<T, &'static str>;

pub struct Node {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    /// The index of the first later node that is not inside this one.
    pub after: usize,
}

impl Node {
    pub fn span(&self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Default)]
pub struct Outline {
    /// Each node comes before those inside it. The first is the `file`.
    pub nodes: Vec<Node>,
    /// Where, and what.
    pub problems: Vec<(usize, &'static str)>,
}

impl Outline {
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(parent + 1), |&child| Some(self.nodes.get(child)?.after))
            .take_while(move |&child| child < self.nodes[parent].after)
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |&node| self.nodes[node].kind == kind)
    }
}

/// The start of a file, past a byte order mark and blanks. Empty if the file is plainly binary.
pub fn head(bytes: &[u8]) -> &[u8] {
    let head = &bytes[..bytes.len().min(4096)];
    let head = head.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(head);
    if head.contains(&0) { &[] } else { head.trim_ascii_start() }
}

pub fn first_character(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

pub struct Parser<'t> {
    pub text: &'t [u8],
    pub at: usize,
    pub outline: Outline,
    depth: usize,
}

impl<'t> Parser<'t> {
    pub(super) fn run(text: &'t [u8], read: fn(&mut Parser<'_>)) -> Outline {
        let mut parser = Self { text, at: 0, outline: Outline::default(), depth: 0 };
        parser.outline.nodes.push(Node { kind: "file", start: 0, end: text.len(), after: 1 });
        read(&mut parser);
        if let Err(error) = str::from_utf8(text) {
            parser.report(error.valid_up_to(), "not UTF-8");
        }
        let Self { at, mut outline, .. } = parser;
        if at < text.len() {
            let after = outline.nodes.len() + 1;
            outline.nodes.push(Node { kind: UNREAD, start: at, end: text.len(), after });
        }
        outline.nodes[0].after = outline.nodes.len();
        outline
    }

    pub fn report(&mut self, at: usize, what: &'static str) {
        self.outline.problems.push((at, what));
    }

    /// Reads past a byte order mark, in a format whose loader does not.
    pub fn report_byte_order_mark(&mut self) {
        if self.eat(BYTE_ORDER_MARK) {
            self.report(0, "the loader does not skip a byte order mark");
        }
    }

    /// Records what `read` consumes. After a failure the node is `broken`, and its parts stay.
    pub fn node<T>(&mut self, kind: Kind, read: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let index = self.outline.nodes.len();
        if self.depth == MAX_DEPTH {
            return Err("nested too deeply");
        }
        if index == MAX_NODES {
            return Err("too many nodes");
        }
        self.outline.nodes.push(Node { kind, start: self.at, end: self.at, after: index + 1 });
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        let after = self.outline.nodes.len();
        let node = &mut self.outline.nodes[index];
        (node.end, node.after) = (self.at, after);
        if result.is_err() {
            node.kind = BROKEN;
        }
        result
    }

    /// A node of one or more bytes that `suits` accepts.
    pub fn token(
        &mut self,
        kind: Kind,
        suits: impl Fn(u8) -> bool,
        missing: &'static str,
    ) -> Step<&'t [u8]> {
        self.node(kind, |it| Some(it.eat_while(suits)).filter(|it| !it.is_empty()).ok_or(missing))
    }

    /// A node of decimal digits. Its value saturates.
    pub fn integer(&mut self) -> Step<u64> {
        let digits = self.token("integer", |byte| byte.is_ascii_digit(), "expected a number")?;
        let append =
            |sum: u64, digit: &u8| sum.saturating_mul(10).saturating_add((digit - b'0').into());
        Ok(digits.iter().fold(0, append))
    }

    /// The value of exactly `len` hexadecimal digits.
    pub fn hexadecimal(&mut self, len: usize) -> Step<u32> {
        (0..len).try_fold(0, |sum, _| {
            let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
            let digit = digit.ok_or("expected a hexadecimal digit")?;
            self.at += 1;
            Ok(sum << 4 | digit)
        })
    }

    /// Repeats `read` to the end of the file. After a failure, `recover` finds where to go on.
    pub fn repeat(&mut self, mut read: impl FnMut(&mut Self) -> Step, recover: fn(&mut Self)) {
        while self.peek().is_some() && self.outline.problems.len() < MAX_PROBLEMS {
            let start = self.at;
            if let Err(what) = read(self) {
                self.report(self.at, what);
                if self.outline.nodes.len() == MAX_NODES {
                    return;
                }
                self.at = self.at.max(start + 1);
                recover(self);
            }
        }
    }

    pub fn rest(&self) -> &'t [u8] {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    pub fn sees(&self, token: &str) -> bool {
        self.rest().starts_with(token.as_bytes())
    }

    pub fn sees_one_of(&self, bytes: &[u8]) -> bool {
        self.peek().is_some_and(|byte| bytes.contains(&byte))
    }

    pub fn sees_digit(&self) -> bool {
        self.peek().is_some_and(|byte| byte.is_ascii_digit())
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.sees(token);
        if is_next {
            self.at += token.len();
        }
        is_next
    }

    pub fn expect(&mut self, token: &str, missing: &'static str) -> Step {
        self.eat(token).ok_or(missing)
    }

    pub fn eat_while(&mut self, suits: impl Fn(u8) -> bool) -> &'t [u8] {
        let rest = self.rest();
        let len = rest.iter().position(|&byte| !suits(byte)).unwrap_or(rest.len());
        self.at += len;
        &rest[..len]
    }

    /// One character, or one byte that is not UTF-8.
    pub fn character(&mut self) -> Step<char> {
        self.peek().ok_or("the file ends too soon")?;
        let character = first_character(self.rest());
        self.at += character.map_or(1, char::len_utf8);
        Ok(character.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// `*`, `+`, `?` or counts in braces: the least and the most repetitions, if there is a most.
    pub fn repetitions(&mut self, skip_blanks: impl Fn(&mut Self)) -> Step<(u64, Option<u64>)> {
        match self.character()? {
            '*' => return Ok((0, None)),
            '+' => return Ok((1, None)),
            '?' => return Ok((0, Some(1))),
            _ => skip_blanks(self),
        }
        let least = self.integer()?;
        let mut most = Some(least);
        skip_blanks(self);
        if self.eat(",") {
            skip_blanks(self);
            most = self.sees_digit().then(|| self.integer()).transpose()?;
            skip_blanks(self);
        }
        self.expect("}", "expected }")?;
        match most {
            Some(most) if most < least => Err("the counts are in the wrong order"),
            _ => Ok((least, most)),
        }
    }
}
