//! The syntax of a grammar.

use super::check::check;
use crate::shared::syntax::{Parser, Step, head};

/// llama.cpp refuses a higher minimum.
const MOST_REPETITIONS: u64 = 2000;

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

fn is_in_line(byte: u8) -> bool {
    !matches!(byte, b'\r' | b'\n')
}

pub fn starts_with_a_rule(bytes: &[u8]) -> bool {
    let mut lines = head(bytes).split(|&byte| !is_in_line(byte)).map(<[u8]>::trim_ascii);
    lines.find(|line| !matches!(line, [] | [b'#', ..])).is_some_and(|line| {
        let len = line.iter().take_while(|&&byte| is_in_name(byte)).count();
        len > 0 && line[len..].trim_ascii_start().starts_with(b"::=")
    })
}

pub fn read(parser: &mut Parser<'_>) {
    parser.report_byte_order_mark();
    blanks(parser, true);
    parser.repeat(
        |it| it.node("rule", rule).map(|()| blanks(it, true)),
        |it| {
            it.eat_while(is_in_line);
            blanks(it, true);
        },
    );
    if let Some(at) = parser.text.iter().position(|&byte| byte == 0) {
        parser.report(at, "a NUL ends the grammar early");
    }
    if parser.outline.problems.is_empty()
        && let Err((at, what)) = check(parser.text, &parser.outline)
    {
        parser.report(at, what);
    }
}

/// Skips spaces and comments. A line break ends a rule, except in brackets or after `|` and `::=`.
fn blanks(parser: &mut Parser<'_>, across_lines: bool) {
    loop {
        parser.eat_while(|byte| matches!(byte, b' ' | b'\t') || across_lines && !is_in_line(byte));
        if !parser.eat("#") {
            return;
        }
        parser.eat_while(is_in_line);
    }
}

fn rule(parser: &mut Parser<'_>) -> Step {
    parser.token("name", is_in_name, "expected a rule's name")?;
    blanks(parser, false);
    parser.expect("::=", "expected ::=")?;
    blanks(parser, true);
    alternatives(parser, false)?;
    blanks(parser, false);
    let has_ended = parser.peek().is_none() || parser.eat("\r") | parser.eat("\n");
    has_ended.ok_or("expected the end of the line")
}

/// Whether `is_next` holds after any blanks. They are consumed only if it does.
fn follows(parser: &mut Parser<'_>, nested: bool, is_next: impl Fn(u8) -> bool) -> bool {
    let start = parser.at;
    blanks(parser, nested);
    let found = parser.peek().is_some_and(is_next);
    if !found {
        parser.at = start;
    }
    found
}

fn alternatives(parser: &mut Parser<'_>, nested: bool) -> Step {
    parser.node("alternatives", |it| {
        sequence(it, nested)?;
        while follows(it, nested, |byte| byte == b'|') {
            it.node("further", |it| {
                it.eat("|");
                blanks(it, true);
                sequence(it, nested)
            })?;
        }
        Ok(())
    })
}

fn sequence(parser: &mut Parser<'_>, nested: bool) -> Step {
    parser.node("sequence", |it| {
        while follows(it, nested, |byte| is_in_name(byte) || b"\"[(.<!".contains(&byte)) {
            it.node("item", |it| item(it, nested))?;
        }
        Ok(())
    })
}

fn item(parser: &mut Parser<'_>, nested: bool) -> Step {
    let is_empty = parser.sees("\"\"") || parser.sees("[]") || parser.sees("[^]");
    match parser.peek() {
        Some(b'"') => parser.node("literal", literal)?,
        Some(b'[') => parser.node("class", class)?,
        Some(b'(') => parser.node("group", group)?,
        Some(b'.') => _ = parser.node("any", Parser::character)?,
        Some(b'<' | b'!') => parser.node("token", token)?,
        _ => _ = parser.token("reference", is_in_name, "expected an item")?,
    }
    while follows(parser, nested, |byte| b"*+?{".contains(&byte)) {
        if is_empty {
            return Err("nothing to repeat");
        }
        let (least, _) = parser.node("quantifier", |it| it.repetitions(|it| blanks(it, nested)))?;
        if least > MOST_REPETITIONS {
            return Err("too many repetitions");
        }
    }
    Ok(())
}

fn literal(parser: &mut Parser<'_>) -> Step {
    parser.eat("\"");
    while !parser.eat("\"") {
        character(parser)?;
    }
    Ok(())
}

fn class(parser: &mut Parser<'_>) -> Step {
    parser.eat("[");
    parser.eat("^");
    while !parser.eat("]") {
        parser.node("range", |it| {
            character(it)?;
            if !it.sees("-]") && it.eat("-") { character(it) } else { Ok(()) }
        })?;
    }
    Ok(())
}

fn group(parser: &mut Parser<'_>) -> Step {
    parser.eat("(");
    blanks(parser, true);
    alternatives(parser, true)?;
    blanks(parser, true);
    parser.expect(")", "expected )")
}

/// `<[id]>` or `<text>`, with `!` for any other token.
fn token(parser: &mut Parser<'_>) -> Step {
    parser.eat("!");
    parser.expect("<", "expected <")?;
    if parser.eat("[") {
        u32::try_from(parser.integer()?).map_err(|_| "the token's id is too large")?;
        parser.expect("]", "expected ]")?;
    } else {
        parser.eat_while(|byte| byte != b'>');
    }
    parser.expect(">", "expected >")
}

fn character(parser: &mut Parser<'_>) -> Step {
    parser.node("character", |it| {
        if it.character()? != '\\' {
            return Ok(());
        }
        match it.character()? {
            'x' => it.hexadecimal(2).map(drop),
            'u' => it.hexadecimal(4).map(drop),
            'U' => it.hexadecimal(8).map(drop),
            't' | 'r' | 'n' | '\\' | '"' | '[' | ']' | '-' => Ok(()),
            _ => Err("unknown escape"),
        }
    })
}
