//! Shrinking along the syntax.

use std::cmp::Reverse;
use std::ops::Range;

use super::Syntax;
use super::parser::UNREAD;
use crate::shared::splice::divisions;

const MOST_CUTS: usize = 512;

/// Replaces a span with a part of itself.
pub struct Cut {
    pub span: Range<usize>,
    pub kept: Range<usize>,
}

/// Drops runs of optional siblings, and replaces a node with one of its own kind inside it.
pub fn cuts(syntax: &Syntax<'_>) -> Vec<Cut> {
    let outline = syntax.outline();
    let nodes = &outline.nodes;
    let is_optional = |&node: &usize| {
        nodes[node].kind == UNREAD || syntax.language.optional.contains(&nodes[node].kind)
    };
    let mut cuts = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let optional: Vec<_> = outline.children(index).filter(is_optional).collect();
        cuts.extend(divisions(optional.len(), 64).map(|run| Cut {
            span: nodes[optional[run.start]].start..nodes[optional[run.end - 1]].end,
            kept: 0..0,
        }));
        let inner = nodes[index + 1..node.after].iter().filter(|inner| inner.kind == node.kind);
        cuts.extend(inner.take(4).map(|inner| Cut { span: node.span(), kept: inner.span() }));
    }
    cuts.sort_by_key(|cut| (Reverse(cut.span.len() - cut.kept.len()), cut.span.start));
    cuts.dedup_by(|one, other| (&one.span, &one.kept) == (&other.span, &other.kept));
    cuts.truncate(MOST_CUTS);
    cuts
}
