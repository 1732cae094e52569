//! The syntax of a `.param` file.

use super::graph::check;
use crate::shared::syntax::{Kind, Parser, Step, head};

pub const MAGIC: &str = "7767517";
/// A parameter of the id `-23300 - n` is the array `n`, with its length in front.
const ARRAY_BASE: i64 = -23300;
const PARAMETER_IDS: i64 = 32;
const LONGEST_NAME: usize = 255;

pub fn starts_with_the_magic(bytes: &[u8]) -> bool {
    let rest = head(bytes).strip_prefix(MAGIC.as_bytes());
    rest.is_some_and(|rest| matches!(rest, [b'\r' | b'\n', _, ..]))
}

pub fn read(parser: &mut Parser<'_>) {
    parser.report_byte_order_mark();
    if let Err(what) = header(parser) {
        parser.report(parser.at, what);
        skip_line(parser);
    }
    parser.repeat(|it| it.node("layer", layer), skip_line);
    if parser.outline.problems.is_empty()
        && let Err((at, what)) = check(parser.text, &parser.outline)
    {
        parser.report(at, what);
    }
}

fn skip_line(parser: &mut Parser<'_>) {
    parser.eat_while(|byte| byte != b'\n');
    parser.eat_while(|byte| byte.is_ascii_whitespace());
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

fn separator(parser: &mut Parser<'_>) -> Step {
    if parser.eat_while(is_blank).is_empty() { Err("expected another field") } else { Ok(()) }
}

fn line_has_ended(parser: &Parser<'_>) -> bool {
    parser.rest().iter().find(|&&byte| !is_blank(byte)).is_none_or(|&byte| byte == b'\n')
}

fn end_line(parser: &mut Parser<'_>) -> Step {
    line_has_ended(parser).then(|| skip_line(parser)).ok_or("expected the end of the line")
}

fn count(parser: &mut Parser<'_>) -> Step<u64> {
    parser.node("count", Parser::integer)
}

fn header(parser: &mut Parser<'_>) -> Step {
    parser.node("magic", |it| it.expect(MAGIC, "expected the magic number"))?;
    end_line(parser)?;
    parser.node("counts", |it| {
        count(it)?;
        separator(it)?;
        count(it)
    })?;
    end_line(parser)
}

fn word(parser: &mut Parser<'_>, kind: Kind) -> Step {
    let word = parser.token(kind, |byte| byte > b' ', "expected a name")?;
    if word.len() > LONGEST_NAME { Err("the name is too long") } else { Ok(()) }
}

fn layer(parser: &mut Parser<'_>) -> Step {
    word(parser, "type")?;
    separator(parser)?;
    word(parser, "name")?;
    let inputs = separator(parser).and_then(|()| count(parser))?;
    let outputs = separator(parser).and_then(|()| count(parser))?;
    for (kind, blobs) in [("input", inputs), ("output", outputs)] {
        (0..blobs).try_for_each(|_| separator(parser).and_then(|()| word(parser, kind)))?;
    }
    parser.node("parameters", |it| {
        while !line_has_ended(it) {
            it.node("parameter", parameter)?;
        }
        Ok(())
    })?;
    end_line(parser)
}

fn parameter(parser: &mut Parser<'_>) -> Step {
    separator(parser)?;
    let id = parser.token("id", |byte| byte.is_ascii_digit() || byte == b'-', "expected an id")?;
    let id: i64 = String::from_utf8_lossy(id).parse().map_err(|_| "expected an id")?;
    let has_length = (ARRAY_BASE - PARAMETER_IDS + 1..=ARRAY_BASE).contains(&id);
    if !has_length && !(0..PARAMETER_IDS).contains(&id) {
        return Err("the id is out of range");
    }
    parser.expect("=", "expected =")?;
    if has_length {
        return parser.node("array", |it| {
            let (stated, mut actual) = (count(it)?, 0);
            while it.eat(",") {
                number(it)?;
                actual += 1;
            }
            (stated == actual).ok_or("the array has another length than stated")
        });
    }
    if parser.peek().is_some_and(|byte| byte == b'"' || byte.is_ascii_alphabetic()) {
        return parser.node("string", string);
    }
    number(parser)?;
    while parser.eat(",") && parser.peek().is_some_and(|byte| byte > b' ') {
        number(parser)?;
    }
    Ok(())
}

fn string(parser: &mut Parser<'_>) -> Step {
    let is_quoted = parser.eat("\"");
    let text =
        parser.eat_while(|byte| if is_quoted { !b"\"\n".contains(&byte) } else { byte > b' ' });
    if text.len() > LONGEST_NAME {
        return Err("the string is too long");
    }
    if is_quoted { parser.expect("\"", "the string is not closed") } else { Ok(()) }
}

fn number(parser: &mut Parser<'_>) -> Step {
    let is_in_number = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    let mut bytes = parser.rest().iter().take_while(|&&byte| is_in_number(byte));
    let is_float = bytes.any(|byte| b".eE".contains(byte));
    let kind = if is_float { "float" } else { "integer" };
    let text = String::from_utf8_lossy(parser.token(kind, is_in_number, "expected a number")?);
    let fits = if is_float { text.parse::<f32>().is_ok() } else { text.parse::<i32>().is_ok() };
    fits.ok_or("not a 32-bit number")
}
