//! The Python literals that a header is written in.

use crate::shared::text::printable;

pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal<'a> {
    /// As it stands between the quotes.
    Text(&'a [u8]),
    Flag(bool),
    Integer(u64),
    Tuple(Vec<Self>),
    List(Vec<Self>),
    /// Keys and values in turn.
    Dict(Vec<Self>),
}

fn eat(rest: &mut &[u8], token: &[u8]) -> bool {
    rest.trim_ascii_start().strip_prefix(token).map(|after| *rest = after).is_some()
}

/// The items up to `close`, and whether a comma follows the last.
fn items<'a>(rest: &mut &'a [u8], close: u8, depth: usize) -> Option<(Vec<Literal<'a>>, bool)> {
    let (mut items, mut is_open) = (Vec::new(), true);
    while !eat(rest, &[close]) {
        is_open.then_some(())?;
        items.push(value(rest, depth + 1)?);
        if close == b'}' {
            eat(rest, b":").then_some(())?;
            items.push(value(rest, depth + 1)?);
        }
        is_open = eat(rest, b",");
    }
    Some((items, is_open))
}

fn value<'a>(rest: &mut &'a [u8], depth: usize) -> Option<Literal<'a>> {
    (depth < MAX_DEPTH).then_some(())?;
    for (word, flag) in [("True", true), ("False", false)] {
        if eat(rest, word.as_bytes()) {
            return Some(Literal::Flag(flag));
        }
    }
    *rest = rest.trim_ascii_start();
    if let digits @ 1.. = rest.iter().take_while(|byte| byte.is_ascii_digit()).count() {
        let number = str::from_utf8(rest.split_off(..digits)?).ok()?.parse().ok()?;
        // Python 2 marked its long integers.
        *rest = rest.strip_prefix(b"L").unwrap_or(rest);
        return Some(Literal::Integer(number));
    }
    Some(match *rest.split_off_first()? {
        b'{' => Literal::Dict(items(rest, b'}', depth)?.0),
        b'[' => Literal::List(items(rest, b']', depth)?.0),
        b'(' => match items(rest, b')', depth)? {
            (mut items, false) if items.len() == 1 => items.pop()?,
            (items, _) => Literal::Tuple(items),
        },
        quote @ (b'\'' | b'"') => {
            let mut len = 0;
            while *rest.get(len).filter(|&&byte| byte != b'\n')? != quote {
                len += if rest[len] == b'\\' { 2 } else { 1 };
            }
            Literal::Text(&rest.split_off(..=len)?[..len])
        }
        _ => return None,
    })
}

/// How literals are spaced and quoted.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub quote: u8,
    pub space: &'static str,
    pub last_comma: bool,
}

impl Spelling {
    pub const NUMPY: Self = Self { quote: b'\'', space: " ", last_comma: true };
}

impl<'a> Literal<'a> {
    pub fn parse(mut text: &'a [u8]) -> Option<Self> {
        value(&mut text, 0).filter(|_| text.trim_ascii().is_empty())
    }

    pub fn of_numbers(numbers: &[u64]) -> Self {
        Self::Tuple(numbers.iter().copied().map(Self::Integer).collect())
    }

    pub fn numbers(&self) -> Option<Vec<u64>> {
        let Self::Tuple(items) = self else { return None };
        items.iter().map(|it| if let Self::Integer(n) = it { Some(*n) } else { None }).collect()
    }

    pub fn write(&self, out: &mut Vec<u8>, spelling: Spelling) {
        let (brackets, items) = match self {
            Self::Text(text) => {
                let other = spelling.quote ^ b'\'' ^ b'"';
                let (mut is_escaped, mut would_end) = (false, false);
                for &byte in *text {
                    would_end |= !is_escaped && byte == spelling.quote;
                    is_escaped = !is_escaped && byte == b'\\';
                }
                let quote = [if would_end { other } else { spelling.quote }];
                return out.extend([&quote, *text, &quote].concat());
            }
            Self::Flag(flag) => return out.extend(if *flag { "True" } else { "False" }.bytes()),
            Self::Integer(number) => return out.extend(number.to_string().bytes()),
            Self::Tuple(items) => (b"()", items),
            Self::List(items) => (b"[]", items),
            Self::Dict(items) => (b"{}", items),
        };
        let is_dict = matches!(self, Self::Dict(_));
        out.push(brackets[0]);
        for (index, item) in items.iter().enumerate() {
            item.write(out, spelling);
            if index + 1 < items.len() || is_dict && spelling.last_comma {
                out.push(if is_dict && index % 2 == 0 { b':' } else { b',' });
                out.extend(spelling.space.bytes());
            }
        }
        if matches!(self, Self::Tuple(items) if items.len() == 1) {
            out.push(b',');
        }
        out.push(brackets[1]);
    }

    pub fn shown(&self) -> String {
        let mut text = Vec::new();
        self.write(&mut text, Spelling::NUMPY);
        printable(&text).replace("\\'", "'")
    }
}
