//! Expressions. Precedence does not decide what is valid, so operators are read as a flat chain.

use super::tokens::*;
use crate::shared::syntax::{Parser, Step};

const LOGICAL: &[&str] = &["and", "or"];
/// Each comes before any that it starts with.
const OTHER_OPERATORS: &[&str] =
    &["==", "!=", "<=", ">=", "<", ">", "+", "-", "~", "*", "/", "%", "in", "not"];

pub fn expression(parser: &mut Parser<'_>) -> Step {
    skip_blanks(parser);
    parser.node("expression", |it| {
        chain(it)?;
        if !is_next(it, "if") {
            return Ok(());
        }
        it.node("condition", |it| {
            take(it, "if");
            chain(it)?;
            if take(it, "else") { expression(it) } else { Ok(()) }
        })
    })
}

/// An expression without a trailing `if`.
pub fn unconditional(parser: &mut Parser<'_>) -> Step {
    skip_blanks(parser);
    parser.node("expression", chain)
}

pub fn tuple(parser: &mut Parser<'_>) -> Step {
    expression(parser)?;
    while take(parser, ",") {
        expression(parser)?;
    }
    Ok(())
}

fn next_operator(parser: &Parser<'_>) -> Option<&'static str> {
    if matches!(ahead(parser), [b'%', b'}', ..] | [b'-', b'%' | b'}', b'}', ..]) {
        return None;
    }
    LOGICAL.iter().chain(OTHER_OPERATORS).copied().find(|operator| is_next(parser, operator))
}

fn chain(parser: &mut Parser<'_>) -> Step {
    while take(parser, "not") {}
    operand(parser)?;
    while let Some(operator) = next_operator(parser) {
        parser.node("operation", |it| {
            skip_blanks(it);
            it.node("operator", |it| {
                it.eat(operator);
                if operator == "not" { require(it, "in", "expected in") } else { Ok(()) }
            })?;
            while LOGICAL.contains(&operator) && take(it, "not") {}
            operand(it)
        })?;
    }
    Ok(())
}

fn operand(parser: &mut Parser<'_>) -> Step {
    let follows_a_word =
        parser.text[..parser.at].trim_ascii_end().last().copied().is_some_and(is_in_word);
    skip_blanks(parser);
    if follows_a_word && parser.sees_one_of(b"+-") {
        return Err("llama.cpp reads a sign after a word as an operator");
    }
    parser.node("operand", |it| {
        while take(it, "-") || take(it, "+") {}
        value(it)?;
        while is_next(it, "|") {
            it.node("filter", |it| {
                take(it, "|");
                filter(it)
            })?;
        }
        if is_next(it, "is") { it.node("test", test) } else { Ok(()) }
    })
}

pub fn filter(parser: &mut Parser<'_>) -> Step {
    name(parser, "filter-name")?;
    if is_next(parser, "(") { arguments(parser) } else { Ok(()) }
}

fn test(parser: &mut Parser<'_>) -> Step {
    take(parser, "is");
    take(parser, "not");
    name(parser, "test-name")?;
    let ends = ["and", "or", "else"].iter().any(|word| is_next(parser, word));
    match ahead(parser).first() {
        Some(b'(') => arguments(parser),
        Some(&byte) if !ends && (is_in_word(byte) || b"'\"[{".contains(&byte)) => value(parser),
        _ => Ok(()),
    }
}

/// A primary with its attributes, subscripts and calls.
fn value(parser: &mut Parser<'_>) -> Step {
    skip_blanks(parser);
    parser.node("value", |it| {
        it.node("primary", primary)?;
        while let [b'.' | b'[' | b'(', ..] = ahead(it) {
            it.node("member", member)?;
        }
        Ok(())
    })
}

fn member(parser: &mut Parser<'_>) -> Step {
    if take(parser, ".") {
        return if parser.sees_digit() {
            number(parser)
        } else {
            name(parser, "attribute").map(drop)
        };
    }
    if !take(parser, "[") {
        return arguments(parser);
    }
    for part in 0..3 {
        if !is_next(parser, ":") && !is_next(parser, "]") {
            expression(parser)?;
        }
        if part == 2 || !take(parser, ":") {
            break;
        }
    }
    require(parser, "]", "expected ]")
}

fn primary(parser: &mut Parser<'_>) -> Step {
    if parser.eat("(") {
        tuple(parser)?;
        require(parser, ")", "expected )")
    } else if parser.eat("[") {
        elements(parser, "]", expression)
    } else if parser.eat("{") {
        elements(parser, "}", |it| {
            expression(it)?;
            require(it, ":", "expected :")?;
            expression(it)
        })
    } else if parser.sees_digit() {
        number(parser)
    } else if parser.sees_one_of(b"'\"") {
        while let [b'\'' | b'"', ..] = ahead(parser) {
            skip_blanks(parser);
            parser.node("string", string)?;
        }
        Ok(())
    } else {
        variable(parser).map(drop)
    }
}

/// A list up to `close`. Each element includes its comma, so that any can be removed.
fn elements<'t>(
    parser: &mut Parser<'t>,
    close: &str,
    mut read: impl FnMut(&mut Parser<'t>) -> Step,
) -> Step {
    while !take(parser, close) {
        parser.node("element", |it| {
            read(it)?;
            (take(it, ",") || is_next(it, close)).ok_or("expected a comma")
        })?;
    }
    Ok(())
}

pub fn arguments(parser: &mut Parser<'_>) -> Step {
    let (mut has_named, mut has_spread) = (false, false);
    skip_blanks(parser);
    parser.node("arguments", |it| {
        it.expect("(", "expected (")?;
        elements(it, ")", |it| {
            let word = first_word(ahead(it));
            let rest = ahead(it)[word.len()..].trim_ascii_start();
            if !word.is_empty() && rest.starts_with(b"=") && !rest.starts_with(b"==") {
                has_named = true;
                variable(it)?;
                take(it, "=");
            } else if !has_spread && take(it, "*") {
                has_spread = true;
            } else if has_named || has_spread {
                return Err("a positional argument comes too late");
            }
            expression(it)
        })
    })
}
