//! The regular expressions of `pattern`, mostly of the kind that converts to a grammar.

use crate::Rng;
use crate::shared::integers::small;
use crate::shared::text::random_word;
use crate::shared::{one_in, pick};

const CHARACTERS: &[&str] = &[
    ".", "\"", "-", " ", "é", "中", "😀", "\\.", "\\(", "\\[", "\\]", "\\{", "\\*", "\\|", "\\$",
    "\\\\", "\\-", "\\n", "\\t", "\\r", "\\\"", "\\x41", "\\u00e9",
];
const CLASS_PARTS: &[&str] =
    &["a-z", "A-F", "0-9", "_", ".", "\"", "à-ü", "\\]", "\\\\", "\\-", "\\n", "\\x20", "\\u4e2d"];
/// Valid, though a grammar has no equivalent for most of them.
const UNUSUAL: &[&str] =
    &["\\d", "\\w+", "[\\s]", "\\b", "(?=a)", "(?!a)", "(?<=a)", "^", "$", "}", "]", "a{x}", "a{"];
/// Each breaks a pattern when it is put at the end.
pub const BROKEN_ENDS: &[&str] = &["(", ")", "[a", "(*)", "({2})", "\\"];

fn atom(rng: &mut Rng, depth: u32) -> String {
    match rng.u8(..if depth == 0 { 6 } else { 8 }) {
        0 | 1 => random_word(rng).into_iter().map(char::from).collect(),
        2 | 3 => pick(rng, CHARACTERS).into(),
        4 | 5 => {
            let parts: String = (0..rng.usize(1..4)).map(|_| pick(rng, CLASS_PARTS)).collect();
            format!("[{}{parts}]", pick(rng, &["", "", "^"]))
        }
        _ => {
            let branches: Vec<_> = (0..rng.usize(1..4)).map(|_| run(rng, depth - 1)).collect();
            format!("({}{})", pick(rng, &["", "", "?:"]), branches.join("|"))
        }
    }
}

pub fn quantifier(rng: &mut Rng) -> String {
    let least = if one_in(rng, 24) { pick(rng, &[1999, 2001, 1 << 31]) } else { small(rng) };
    match rng.u8(..12) {
        0 | 1 => pick(rng, &["*", "+", "?", "+?"]).into(),
        2 => format!("{{{least}}}"),
        3 => format!("{{{least},}}"),
        4 | 5 => format!("{{{least},{}}}", least + small(rng)),
        _ => String::new(),
    }
}

/// A few atoms in a row, with groups up to `depth` deep.
pub fn run(rng: &mut Rng, depth: u32) -> String {
    let piece = |rng: &mut Rng| match one_in(rng, 24) {
        true => pick(rng, UNUSUAL).into(),
        false => atom(rng, depth) + &quantifier(rng),
    };
    (0..rng.usize(1..4)).map(|_| piece(rng)).collect()
}

pub fn random(rng: &mut Rng) -> String {
    let body = run(rng, 2);
    if one_in(rng, 16) { body } else { format!("^{body}$") }
}

/// Whether groups, classes and escapes end, and each repetition has something to repeat.
pub fn is_whole(pattern: &[u8]) -> bool {
    let (mut depth, mut in_class, mut previous) = (0usize, false, b'|');
    let mut bytes = pattern.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        let counts = byte == b'{' && bytes.peek().is_some_and(u8::is_ascii_digit);
        match byte {
            b'\\' if bytes.next().is_none() => return false,
            _ if in_class => in_class = byte != b']',
            b'[' => in_class = true,
            b'(' => depth += 1,
            b')' if depth == 0 => return false,
            b')' => depth -= 1,
            b'?' if previous == b'|' => return false,
            _ if (counts || b"*+".contains(&byte)) && b"(|".contains(&previous) => return false,
            _ => {}
        }
        previous = byte;
    }
    depth == 0 && !in_class
}
