//! Editing a TorchScript module's source. Every name that is written comes from the lists here,
//! which compute and do nothing else: none comes from the target or from a donor.

use std::ops::Range;

use super::entries::add_named;
use super::records::record_name;
use crate::Rng;
use crate::archive::Edit;
use crate::shared::integers::{boundary, small};
use crate::shared::splice::replaced;
use crate::shared::text::{printable, random_word};
use crate::shared::{one_in, pick, pick_index};
use crate::zip::{Member, Zip};

const UNARY: &[&str] = &["relu", "neg", "tanh", "sigmoid", "abs", "t", "clone", "flatten", "sum"];
const BINARY: &[&str] = &["add", "sub", "mul", "div", "matmul", "maximum", "pow"];
/// `@` stands for a tensor variable, `$` for a tensor expression and `#` for a number.
const STATEMENTS: &[&str] = &[
    "@ = $",
    "@ += $",
    "if torch.gt(torch.dim(@), #):\n  @ = $\nelse:\n  @ = $",
    "for @i in range(#):\n  @ = $",
    "@n = 0\nwhile torch.lt(@n, #):\n  @n = torch.add(@n, 1)\n  if torch.eq(@n, #):\n    break",
    "@, @b = ($, #)",
    "@l = annotate(List[Tensor], [$, $])\n@ = torch.cat(@l, #)",
    "@d = {\"k\": $}\n@ = @d[\"k\"]",
    "@o = annotate(Optional[Tensor], None)\nif torch.__isnot__(@o, None):\n  @ = unchecked_cast(Tensor, @o)",
    "@ = [$ for @j in range(#)][#]",
    "@ = $ if bool(#) else $",
    "@ = torch.reshape($, [#, -1])[#:#]",
    "@ = torch.mul(@, float(#) / 2.5e-1)",
    "assert torch.ge(torch.numel(@), #), \"few\"",
];

fn is_source(member: &Member<'_>) -> bool {
    record_name(member).starts_with(b"code/") && member.name().ends_with(b".py")
}

/// Whether the brackets outside strings and comments pair up.
fn is_balanced(source: &[u8]) -> bool {
    let (mut open, mut bytes) = (Vec::new(), source.iter().copied());
    while let Some(byte) = bytes.next() {
        match byte {
            b'(' => open.push(b')'),
            b'[' => open.push(b']'),
            b'{' => open.push(b'}'),
            b')' | b']' | b'}' if open.pop() != Some(byte) => return false,
            b'#' => _ = bytes.find(|&byte| byte == b'\n'),
            b'"' | b'\'' => loop {
                match bytes.next() {
                    Some(b'\\') => _ = bytes.next(),
                    Some(next) if next == byte => break,
                    Some(_) => {}
                    None => return false,
                }
            },
            _ => {}
        }
    }
    open.is_empty()
}

pub fn problems(zip: &Zip<'_>) -> Vec<String> {
    let sources: Vec<_> = zip.members.iter().filter(|member| is_source(member)).collect();
    if sources.is_empty() {
        return vec!["the archive has no source under code/".into()];
    }
    let unbalanced =
        sources.into_iter().filter(|it| it.content().is_some_and(|it| !is_balanced(it)));
    unbalanced
        .map(|it| format!("{}: a bracket or quote has no partner", printable(it.name())))
        .collect()
}

/// Replaces the part of some source file that `change` picks.
fn on_source(
    edit: &mut Edit<'_>,
    change: impl FnOnce(&mut Rng, &[u8]) -> Option<(Range<usize>, String)>,
) -> Option<()> {
    let index = edit.member(is_source)?;
    let member = &mut edit.tree.zip.members[index];
    let source = member.content().filter(|source| source.len() <= edit.max_len)?;
    let (range, with) = change(edit.rng, source)?;
    member.set_content(replaced(source, range, with.as_bytes()));
    Some(())
}

/// Where some occurrence of `marker` ends.
fn after_some(rng: &mut Rng, source: &[u8], marker: &str) -> Option<usize> {
    let ends =
        (marker.len()..=source.len()).filter(|&end| source[..end].ends_with(marker.as_bytes()));
    rng.choice(ends.collect::<Vec<_>>())
}

fn run_from(source: &[u8], start: usize, holds: impl Fn(&u8) -> bool) -> Range<usize> {
    start..start + source[start..].iter().take_while(|byte| holds(byte)).count()
}

fn expression(rng: &mut Rng, variable: &str, depth: u8) -> String {
    if depth == 0 || one_in(rng, 4) {
        return variable.into();
    }
    let operand = expression(rng, variable, depth - 1);
    match rng.u8(..4) {
        0 | 1 => format!("torch.{}({operand})", pick(rng, UNARY)),
        2 => format!("torch.{}({operand}, {variable})", pick(rng, BINARY)),
        _ => format!("({operand} {} {})", pick(rng, &["+", "-", "*", "/"]), small(rng)),
    }
}

/// What some `return` statement of a function's own body returns.
fn returned(rng: &mut Rng, source: &[u8]) -> Option<(Range<usize>, String)> {
    let value = run_from(source, after_some(rng, source, RETURN)?, |&byte| byte != b'\n');
    let text =
        str::from_utf8(&source[value.clone()]).ok().filter(|it| is_balanced(it.as_bytes()))?;
    Some((value, text.trim_end().into()))
}

const RETURN: &str = "\n    return ";

pub fn statement(edit: &mut Edit<'_>) -> Option<()> {
    on_source(edit, |rng, source| {
        let (value, text) = returned(rng, source)?;
        let variable = format!("_{}", rng.u16(100..));
        let mut lines = format!("\n    {variable} = {text}\n    ");
        for symbol in pick(rng, STATEMENTS).chars() {
            match symbol {
                '@' => lines += &variable,
                '$' => lines += &expression(rng, &variable, 2),
                '#' => lines += &rng.u8(..4).to_string(),
                '\n' => lines += "\n    ",
                _ => lines.push(symbol),
            }
        }
        Some((value.start - RETURN.len()..value.end, format!("{lines}{RETURN}{variable}")))
    })
}

pub fn nest(edit: &mut Edit<'_>) -> Option<()> {
    on_source(edit, |rng, source| {
        let (value, text) = returned(rng, source).filter(|(_, text)| !text.contains('#'))?;
        let (open, close) = pick(rng, &[("(", ")"), ("[", "][0]"), ("-(", ")"), ("torch.t(", ")")]);
        let depth = 1 << rng.u32(..9);
        Some((value, format!("{}{text}{}", open.repeat(depth), close.repeat(depth))))
    })
}

pub fn operator(edit: &mut Edit<'_>) -> Option<()> {
    on_source(edit, |rng, source| {
        let start = after_some(rng, source, "torch.")?;
        let name = run_from(source, start, |&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_unary = UNARY.iter().any(|known| known.as_bytes() == &source[name.clone()]);
        Some((name, pick(rng, if is_unary { UNARY } else { BINARY }).into()))
    })
}

pub fn number(edit: &mut Edit<'_>) -> Option<()> {
    on_source(edit, |rng, source| {
        let starts_number = |at: &usize| {
            let is_constant = source[..*at].ends_with(b"CONSTANTS.c");
            source[*at].is_ascii_digit() && (is_constant || b" ([:".contains(&source[at - 1]))
        };
        let start = rng.choice((1..source.len()).filter(starts_number).collect::<Vec<_>>())?;
        let number = if one_in(rng, 3) { boundary(rng, 8) } else { small(rng) };
        Some((run_from(source, start, u8::is_ascii_digit), number.to_string()))
    })
}

/// Declares a tensor in a class, and adds it to the pickled state.
pub fn attribute(edit: &mut Edit<'_>) -> Option<()> {
    let (before, name) = (edit.tree.clone(), [b"w_", &random_word(edit.rng)[..]].concat());
    on_source(edit, |rng, source| {
        let at = after_some(rng, source, "\n  training : bool\n")?;
        Some((at..at, format!("  {} : Tensor\n", name.escape_ascii())))
    })?;
    add_named(edit, &name).or_else(|| {
        edit.tree = before;
        None
    })
}

pub fn unbalance(edit: &mut Edit<'_>) -> Option<()> {
    on_source(edit, |rng, source| {
        let at = pick_index(rng, source, |byte| b"()[]{}".contains(byte))?;
        Some((at..at + 1, pick(rng, &["", "", "((", "}"]).into()))
    })
}
