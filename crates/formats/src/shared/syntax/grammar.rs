//! Reading a `.grammar` file, which says how to generate and rewrite a language.
//!
//! A line `name:` starts a production. Its choices follow on indented lines, set apart by `¦`.
//! Those on the first line must not recurse: they are the only ones taken deep in an expansion.
//! A production that has a strategy's name lists rewrites, `kinds → replacement`.
//!
//! | In a choice | Gives |
//! |---|---|
//! | `«name»` | An expansion of that production |
//! | `«hole*»` | Up to three expansions of any hole |
//! | `«hole+»` | One expansion, 2 to 65 times over |
//! | `«_»` | The node that is being replaced |
//! | `«@kind»` | A node of this file, or failing that the production of that name |
//! | `«<kind»` | A node inside the one that is being replaced |
//! | `«^kind»` | A node of the donor. With all three, no kind means that of the replaced node |
//! | `«1..9»`, `«U+41..5A»`, `«xFF»` | A number, a character, a raw byte |
//! | `«#near»`, `«#boundary»` | A number near the replaced one, or at an integer's limit |
//! | `«#learnt»` | A word that the target compared |
//! | `«»` | Nothing |

use foldhash::HashMap;

use super::Kind;

pub(super) enum Piece {
    Text(&'static str),
    Production(&'static str),
    Several(Box<Piece>),
    Run(Box<Piece>),
    Replaced,
    Elsewhere(Kind),
    Inside(Kind),
    Donated(Kind),
    Number(u32, u32),
    Character(u32, u32),
    Byte(u8),
    Near,
    Boundary,
    Learnt,
}

pub(super) struct Choice {
    /// The kinds of node that a rewrite replaces.
    pub targets: Vec<Kind>,
    pub pieces: Vec<Piece>,
}

#[derive(Default)]
pub(super) struct Production {
    pub choices: Vec<Choice>,
    /// How many of the first choices do not recurse.
    pub simple: usize,
}

pub struct Grammar {
    pub(super) productions: HashMap<&'static str, Production>,
}

impl Grammar {
    /// The productions of `source`, and those that every language has.
    pub fn new(source: &'static str) -> Self {
        let mut productions = HashMap::<_, Production>::default();
        let mut name = "";
        let lines = include_str!("common.grammar").lines().chain(source.lines());
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if !line.starts_with(' ') {
                name = line.trim_end_matches(':');
                continue;
            }
            let production = productions.entry(name).or_default();
            production.choices.extend(line.split('¦').map(choice));
            if production.simple == 0 {
                production.simple = production.choices.len();
            }
        }
        Self { productions }
    }
}

fn choice(source: &'static str) -> Choice {
    let (targets, template) = source.split_once('→').unwrap_or(("", source));
    let parts = template.trim().split(['«', '»']).enumerate().filter(|(_, part)| !part.is_empty());
    Choice {
        targets: targets.split_whitespace().collect(),
        pieces: parts
            .map(|(at, part)| if at % 2 == 0 { Piece::Text(part) } else { hole(part) })
            .collect(),
    }
}

fn hole(name: &'static str) -> Piece {
    let bounds = |text: &str, radix| {
        let (low, high) = text.split_once("..").unwrap_or((text, text));
        u32::from_str_radix(low, radix).ok().zip(u32::from_str_radix(high, radix).ok())
    };
    if let Some(inner) = name.strip_suffix('*') {
        Piece::Several(hole(inner).into())
    } else if let Some(inner) = name.strip_suffix('+') {
        Piece::Run(hole(inner).into())
    } else if let Some((low, high)) = bounds(name, 10) {
        Piece::Number(low, high)
    } else if let Some((low, high)) = name.strip_prefix("U+").and_then(|it| bounds(it, 16)) {
        Piece::Character(low, high)
    } else if let Some((byte, _)) = name.strip_prefix('x').and_then(|it| bounds(it, 16)) {
        Piece::Byte(byte as u8)
    } else {
        match name.split_at(1) {
            ("_", "") => Piece::Replaced,
            ("@", kind) => Piece::Elsewhere(kind),
            ("<", kind) => Piece::Inside(kind),
            ("^", kind) => Piece::Donated(kind),
            ("#", "near") => Piece::Near,
            ("#", "boundary") => Piece::Boundary,
            ("#", "learnt") => Piece::Learnt,
            _ => Piece::Production(name),
        }
    }
}
