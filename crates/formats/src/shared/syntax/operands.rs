//! Comparison feedback on words, numbers and characters.

use super::Syntax;
use super::parser::first_character;
use crate::Comparison;
use crate::shared::integers::{low_bytes, sign_extend};
use crate::tree::Held;

pub fn integer(text: &[u8]) -> Option<u64> {
    Some(str::from_utf8(text).ok()?.parse::<i64>().ok()? as u64)
}

pub fn visit<'t>(syntax: &'t Syntax<'_>, mut visit: impl FnMut(usize, Held<'t>)) {
    for (index, node) in syntax.outline().nodes.iter().enumerate() {
        let text = &syntax.text[node.span()];
        let held = match node.kind {
            "integer" => integer(text).map(Held::Integer),
            "character" => first_character(text).map(|it| Held::Integer(it.into())),
            kind => syntax.language.words.contains(&kind).then_some(Held::Bytes(text)),
        };
        if let Some(held) = held {
            visit(index, held);
        }
    }
}

pub fn substitute(syntax: &mut Syntax<'_>, node: usize, comparison: Comparison<'_>) -> Option<()> {
    let node = &syntax.outline().nodes[node];
    let text = match comparison {
        Comparison::Bytes { wanted, .. } => wanted.to_vec(),
        Comparison::Integers { wanted, width, .. } if node.kind == "character" => {
            char::from_u32(low_bytes(wanted, width).try_into().ok()?)?.to_string().into()
        }
        Comparison::Integers { wanted, width, .. } => {
            (sign_extend(wanted, width) as i64).to_string().into()
        }
    };
    *syntax = syntax.with(node.span(), &text);
    Some(())
}
