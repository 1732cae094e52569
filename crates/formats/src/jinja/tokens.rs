//! The tokens inside a tag, between which blanks do not matter.

use crate::shared::syntax::{Kind, Parser, Step};

const RESERVED: &[&[u8]] = &[b"and", b"or", b"not", b"in", b"is", b"if", b"else"];

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn skip_blanks(parser: &mut Parser<'_>) {
    parser.eat_while(|byte| byte.is_ascii_whitespace());
}

/// What follows any blanks.
pub fn ahead<'t>(parser: &Parser<'t>) -> &'t [u8] {
    parser.rest().trim_ascii_start()
}

pub fn first_word(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|&&byte| is_in_word(byte)).count()]
}

/// Whether this symbol, or this whole word, is next.
pub fn is_next(parser: &Parser<'_>, token: &str) -> bool {
    let (ahead, token) = (ahead(parser), token.as_bytes());
    let goes_on = || ahead.get(token.len()).is_some_and(|&byte| is_in_word(byte));
    ahead.starts_with(token) && !(is_in_word(token[0]) && goes_on())
}

pub fn take(parser: &mut Parser<'_>, token: &str) -> bool {
    is_next(parser, token) && {
        skip_blanks(parser);
        parser.eat(token)
    }
}

pub fn require(parser: &mut Parser<'_>, token: &str, missing: &'static str) -> Step {
    take(parser, token).ok_or(missing)
}

pub fn name<'t>(parser: &mut Parser<'t>, kind: Kind) -> Step<&'t [u8]> {
    skip_blanks(parser);
    if parser.sees_digit() {
        return Err("expected a name");
    }
    parser.token(kind, is_in_word, "expected a name")
}

pub fn variable<'t>(parser: &mut Parser<'t>) -> Step<&'t [u8]> {
    if RESERVED.contains(&first_word(ahead(parser))) {
        return Err("expected a value");
    }
    name(parser, "variable")
}

pub fn number(parser: &mut Parser<'_>) -> Step {
    let digits = parser.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
    if let [b'.', b'0'..=b'9', ..] = parser.rest()[digits..] {
        parser.node("float", |it| {
            it.at += digits + 1;
            it.eat_while(|byte| byte.is_ascii_digit());
            Ok(())
        })?;
    } else if digits > 1 && parser.sees("0") {
        return Err("a number starts with a zero");
    } else if parser.integer()? > i64::MAX as u64 {
        return Err("the number is too large");
    }
    if parser.peek().is_some_and(is_in_word) { Err("a letter follows a number") } else { Ok(()) }
}

pub fn string(parser: &mut Parser<'_>) -> Step {
    let quote = parser.character()? as u8;
    parser.node("content", |it| {
        loop {
            it.eat_while(|byte| byte != quote && byte != b'\\');
            if !it.eat("\\") {
                return Ok(());
            }
            if !"ntrbfv\\'\"".contains(it.character()?) {
                return Err("unknown escape");
            }
        }
    })?;
    parser.character().map(drop)
}
