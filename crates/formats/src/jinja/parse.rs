//! Text, tags and the blocks that they enclose.

use super::expression::{arguments, expression, filter, tuple, unconditional};
use super::tokens::*;
use crate::shared::syntax::{Parser, Step};

const CONSTANTS: &[&[u8]] = &[b"true", b"false", b"none", b"True", b"False", b"None"];

pub fn read(parser: &mut Parser<'_>) {
    parser.repeat(statement, skip_text);
}

fn skip_text(parser: &mut Parser<'_>) {
    let rest = parser.rest();
    let tag = rest.windows(2).position(|pair| matches!(pair, [b'{', b'{' | b'%' | b'#']));
    parser.at += tag.unwrap_or(rest.len());
}

fn statement(parser: &mut Parser<'_>) -> Step {
    parser.node("statement", |it| match it.rest() {
        [b'{', b'%', ..] => block(it),
        [b'{', b'{', ..] => it.node("output", |it| enclosed(it, "}}", expression)),
        [b'{', b'#', ..] => it.node("comment", |it| {
            it.at += 2;
            while !it.eat("#}") {
                it.character()?;
            }
            Ok(())
        }),
        _ => it.node("text", |it| {
            skip_text(it);
            Ok(())
        }),
    })
}

/// What lies between two delimiters, either of which may strip the blanks beside it.
fn enclosed<'t, T>(
    parser: &mut Parser<'t>,
    close: &str,
    read: impl FnOnce(&mut Parser<'t>) -> Step<T>,
) -> Step<T> {
    parser.node("opening", |it| {
        it.at += 2;
        it.eat("-");
        Ok(())
    })?;
    let inside = read(parser)?;
    skip_blanks(parser);
    parser.node("closing", |it| {
        it.eat("-");
        it.expect(close, "expected the end of the tag")
    })?;
    Ok(inside)
}

fn tag<'t, T>(
    parser: &mut Parser<'t>,
    read: impl FnOnce(&mut Parser<'t>, &'t [u8]) -> Step<T>,
) -> Step<T> {
    parser.node("tag", |it| {
        enclosed(it, "%}", |it| {
            let keyword = name(it, "keyword")?;
            read(it, keyword)
        })
    })
}

fn next_keyword<'t>(parser: &Parser<'t>) -> &'t [u8] {
    let inside = parser.rest().strip_prefix(b"{%").unwrap_or_default();
    first_word(inside.strip_prefix(b"-").unwrap_or(inside).trim_ascii_start())
}

fn body(parser: &mut Parser<'_>) -> Step {
    parser.node("body", |it| {
        while !matches!(next_keyword(it), b"elif" | b"else" | [b'e', b'n', b'd', ..]) {
            it.peek().ok_or("a block is not closed")?;
            statement(it)?;
        }
        Ok(())
    })
}

fn block(parser: &mut Parser<'_>) -> Step {
    let keyword = next_keyword(parser);
    if !tag(parser, opening_tag)? {
        return Ok(());
    }
    body(parser)?;
    while keyword == b"if" && next_keyword(parser) == b"elif" {
        parser.node("branch", |it| tag(it, |it, _| unconditional(it)).and_then(|()| body(it)))?;
    }
    if matches!(keyword, b"if" | b"for") && next_keyword(parser) == b"else" {
        parser.node("branch", |it| tag(it, |_, _| Ok(())).and_then(|()| body(it)))?;
    }
    if next_keyword(parser).strip_prefix(b"end") != Some(keyword) {
        return Err("this tag does not close the open block");
    }
    tag(parser, |_, _| Ok(()))
}

/// Says whether a body follows.
fn opening_tag(parser: &mut Parser<'_>, keyword: &[u8]) -> Step<bool> {
    match keyword {
        b"if" => unconditional(parser)?,
        b"for" => {
            targets(parser)?;
            require(parser, "in", "expected in")?;
            unconditional(parser)?;
            if take(parser, "if") {
                unconditional(parser)?;
            }
        }
        b"set" => {
            if targets(parser)? == 1 && take(parser, ".") {
                name(parser, "attribute")?;
            }
            if take(parser, "=") {
                return tuple(parser).map(|()| false);
            }
        }
        b"macro" => target(parser).and_then(|()| parameters(parser))?,
        b"call" => {
            if is_next(parser, "(") {
                parameters(parser)?;
            }
            target(parser)?;
            arguments(parser)?;
        }
        b"filter" => filter(parser)?,
        b"generation" => {}
        b"break" | b"continue" => return Ok(false),
        _ => return Err("unknown or misplaced tag"),
    }
    Ok(true)
}

fn target(parser: &mut Parser<'_>) -> Step {
    if CONSTANTS.contains(&variable(parser)?) { Err("a constant is assigned to") } else { Ok(()) }
}

/// Says how many there are.
fn targets(parser: &mut Parser<'_>) -> Step<usize> {
    let mut count = 0;
    while count == 0 || take(parser, ",") {
        target(parser)?;
        count += 1;
    }
    Ok(count)
}

fn parameters(parser: &mut Parser<'_>) -> Step {
    require(parser, "(", "expected (")?;
    let (mut has_default, mut goes_on) = (false, !is_next(parser, ")"));
    while goes_on {
        target(parser)?;
        if take(parser, "=") {
            has_default = true;
            expression(parser)?;
        } else if has_default {
            return Err("a parameter without a default comes too late");
        }
        goes_on = take(parser, ",");
    }
    require(parser, ")", "expected )")
}
