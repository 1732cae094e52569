//! The syntax of a pattern.

use crate::shared::syntax::{Parser, Step};

pub fn read(parser: &mut Parser<'_>) {
    let whole = |it: &mut Parser<'_>| {
        alternatives(it)?;
        it.peek().is_none().ok_or("unmatched )")
    };
    parser.repeat(whole, |it| _ = it.eat(")"));
    let outline = &parser.outline;
    let groups = outline.all("capture").count();
    let is_unknown = |&reference: &usize| {
        let digits = String::from_utf8_lossy(&parser.text[outline.nodes[reference + 1].span()]);
        !digits.parse().is_ok_and(|group: usize| group <= groups)
    };
    let unknown = outline.all("reference").find(is_unknown).map(|it| outline.nodes[it].start);
    if let Some(at) = unknown {
        parser.report(at, "no group has this number");
    }
}

fn alternatives(parser: &mut Parser<'_>) -> Step {
    parser.node("alternatives", |it| {
        alternative(it)?;
        while it.sees("|") {
            it.node("further", |it| {
                it.eat("|");
                alternative(it)
            })?;
        }
        Ok(())
    })
}

fn alternative(parser: &mut Parser<'_>) -> Step {
    parser.node("alternative", |it| {
        while it.peek().is_some() && !it.sees_one_of(b"|)") {
            it.node("term", term)?;
        }
        Ok(())
    })
}

fn term(parser: &mut Parser<'_>) -> Step {
    if ["^", "$", r"\b", r"\B"].iter().any(|assertion| parser.eat(assertion)) {
        return Ok(());
    }
    if parser.eat("(?=") || parser.eat("(?!") {
        return rest_of_group(parser);
    }
    parser.node("atom", atom)?;
    if parser.sees_one_of(b"*+?{") {
        parser.node("quantifier", |it| it.repetitions(|_| ()).map(|_| _ = it.eat("?")))?;
    }
    Ok(())
}

fn rest_of_group(parser: &mut Parser<'_>) -> Step {
    alternatives(parser)?;
    parser.expect(")", "expected )")
}

fn atom(parser: &mut Parser<'_>) -> Step {
    if parser.eat("(?:") || parser.eat("(?i:") {
        return rest_of_group(parser);
    }
    match parser.rest() {
        [b'(', b'?', ..] => Err("unknown kind of group"),
        [b'(', ..] => parser.node("capture", |it| {
            it.eat("(");
            rest_of_group(it)
        }),
        [b'[', ..] => parser.node("class", class),
        [b'*' | b'+' | b'?' | b'{', ..] => Err("nothing to repeat"),
        [b'\\', b'1'..=b'9', ..] => parser.node("reference", |it| {
            it.eat("\\");
            it.integer().map(drop)
        }),
        _ => character_or_set(parser).map(drop),
    }
}

fn class(parser: &mut Parser<'_>) -> Step {
    parser.eat("[");
    parser.eat("^");
    while !parser.eat("]") {
        parser.node("member", member)?;
    }
    Ok(())
}

fn member(parser: &mut Parser<'_>) -> Step {
    // C++ adds POSIX's named classes, equivalence classes and collating elements.
    if let [b'[', mark @ (b':' | b'=' | b'.'), ..] = *parser.rest() {
        parser.at += 2;
        parser.token("property-name", |byte| byte.is_ascii_alphabetic(), "expected a name")?;
        let is_closed = parser.character()? == mark.into() && parser.eat("]");
        return is_closed.ok_or("the name is not closed");
    }
    let low = character_or_set(parser)?;
    if parser.sees("-]") || !parser.eat("-") {
        return Ok(());
    }
    match low.zip(character_or_set(parser)?) {
        Some((low, high)) if low <= high => Ok(()),
        Some(_) => Err("the range is in the wrong order"),
        None => Err("a set cannot bound a range"),
    }
}

/// The code point, or `None` for a set such as `\d`.
fn character_or_set(parser: &mut Parser<'_>) -> Step<Option<u32>> {
    if !parser.eat("\\") {
        return parser.node("character", Parser::character).map(|it| Some(it.into()));
    }
    Ok(Some(match parser.character()? {
        'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Ok(None),
        'p' | 'P' => return property(parser).map(|()| None),
        'x' => parser.hexadecimal(2)?,
        'u' => parser.hexadecimal(4)?,
        'c' => match parser.character()? {
            letter if letter.is_ascii_alphabetic() => u32::from(letter) % 32,
            _ => return Err("expected a control letter"),
        },
        '0' => 0,
        'b' => 8,
        't' => 9,
        'n' => 10,
        'v' => 11,
        'f' => 12,
        'r' => 13,
        other if other.is_ascii_alphanumeric() => return Err("unknown escape"),
        other => other.into(),
    }))
}

fn property(parser: &mut Parser<'_>) -> Step {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_=".contains(&byte);
    parser.expect("{", "expected {")?;
    parser.token("property-name", is_in_name, "expected a property")?;
    parser.expect("}", "expected }")
}
