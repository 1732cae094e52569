//! A syntax tree in words.

use super::Syntax;
use super::parser::BROKEN;
use crate::fields::Fields;
use crate::shared::text::{fingerprint, printable};

pub fn problems(syntax: &Syntax<'_>) -> Vec<String> {
    let describe = |&(at, what): &(usize, &str)| {
        let (before, rest) = syntax.text.split_at(at);
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        match rest {
            [] => format!("line {line}: {what}"),
            _ => format!("line {line}: {what}, at `{}`", printable(&rest[..rest.len().min(20)])),
        }
    };
    syntax.outline().problems.iter().map(describe).collect()
}

/// Fields go by name where they have one, so that an insertion does not shift the others.
pub fn fields(syntax: &Syntax<'_>, fields: &mut Fields) {
    let (language, nodes) = (syntax.language, &syntax.outline().nodes);
    fields.add("text", format!("{} bytes, {}", syntax.text.len(), fingerprint(&syntax.text)));
    // The outermost field around the node: where it ends, and its path.
    let mut outer = (0, String::new());
    // Of nested nodes that could not be read, only the outermost is shown.
    let mut after_wreck = 0;
    for (index, node) in nodes.iter().enumerate() {
        let is_wreck = node.kind == BROKEN && index >= outer.0.max(after_wreck);
        if is_wreck {
            after_wreck = node.after;
        } else if !language.shown.contains(&node.kind) {
            continue;
        }
        let name = (index + 1..node.after).find(|&it| language.naming.contains(&nodes[it].kind));
        let mut path = node.kind.to_owned();
        if let Some(name) = name {
            path = format!("{path} {}", printable(syntax.text_of(name)));
        }
        if index < outer.0 {
            path = format!("{}: {path}", outer.1);
        } else if !is_wreck {
            outer = (node.after, path.clone());
        }
        fields.add(path, printable(syntax.text_of(index).trim_ascii_end()));
    }
}
