//! Lines, the runs of like characters in them, and the characters.

use crate::shared::syntax::{Parser, Step, first_character};

/// Any text is well formed, however long, so the rest is left unread without a complaint.
pub const LONGEST_READ: usize = 1 << 16;

pub fn read(parser: &mut Parser<'_>) {
    let end = parser.text.len().min(LONGEST_READ);
    while parser.at < end && parser.node("line", |it| line(it, end)).is_ok() {}
}

fn line(parser: &mut Parser<'_>, end: usize) -> Step {
    while parser.at < end {
        let is_last = parser.sees("\n");
        parser.node("run", |it| {
            let first = class(it);
            while it.at < end && class(it) == first {
                it.node("character", Parser::character)?;
            }
            Ok(())
        })?;
        if is_last {
            break;
        }
    }
    Ok(())
}

/// What the characters of a run have in common.
fn class(parser: &Parser<'_>) -> Option<[bool; 4]> {
    first_character(parser.rest())
        .map(|it| [it == '\n', it.is_whitespace(), it.is_alphabetic(), it.is_numeric()])
}
