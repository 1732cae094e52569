//! The edits that every language has.

use std::ops::Range;

use super::expand::{Expansion, generate};
use super::{Edit, Kind, Syntax};
use crate::shared::splice::replaced;
use crate::tree::{BREAKS, KEEPS};

/// A `strategies!` table for a [`Syntax`]. A row has a name, `KEEPS` or `BREAKS`, a weight and a
/// summary. It applies the grammar's rewrites of that name, unless a function follows.
macro_rules! rewrites {
    (@edit $name:literal $keeps_valid:ident) => {
        |edit| $crate::shared::syntax::rewrite(edit, $name, $crate::tree::$keeps_valid)
    };
    (@edit $name:literal $keeps_valid:ident $edit:expr) => { $edit };
    (
        $prefix:literal;
        $($name:literal, $keeps_valid:ident, $weight:literal, $summary:literal $(, $edit:expr)?;)*
    ) => {
        $crate::tree::strategies! {
            $prefix for<'a> $crate::shared::syntax::Syntax<'a>;
            $($name, rewrites!(@edit $name $keeps_valid $($edit)?), $keeps_valid, $weight, $summary;)*
        }
    };
}
pub(crate) use rewrites;

impl<'a> Syntax<'a> {
    pub(super) fn with(&self, span: Range<usize>, text: &[u8]) -> Syntax<'a> {
        Syntax::new(self.language, replaced(&self.text, span, text).into())
    }
}

/// Takes `text` as the file, if it fits and keeps or breaks the syntax as promised.
pub fn adopt(edit: &mut Edit<'_>, text: Vec<u8>, keeps_valid: bool) -> Option<()> {
    if !(1..=edit.max_len).contains(&text.len()) || text == *edit.tree.text {
        return None;
    }
    let mutant = Syntax::new(edit.tree.language, text.into());
    let (before, after) = (edit.tree.outline().problems.len(), mutant.outline().problems.len());
    let as_promised = if keeps_valid { after <= before } else { after > 0 };
    as_promised.then(|| edit.tree = mutant)
}

fn replace(edit: &mut Edit<'_>, node: usize, text: &[u8], keeps_valid: bool) -> Option<()> {
    let text = replaced(&edit.tree.text, edit.tree.outline().nodes[node].span(), text);
    adopt(edit, text, keeps_valid)
}

/// Applies one of the grammar's rewrites of this name.
pub fn rewrite(edit: &mut Edit<'_>, name: &str, keeps_valid: bool) -> Option<()> {
    let language = edit.tree.language;
    let choices = &language.grammar.productions.get(name)?.choices;
    edit.draw(|edit| {
        let choice = edit.rng.choice(choices)?;
        let target = edit.tree.pick(edit.rng, &choice.targets)?;
        let text = Expansion::of(edit, target, &choice.pieces)?;
        replace(edit, target, &text, keeps_valid)
    })
}

/// Exchanges two nodes of the same kind.
pub fn swap(edit: &mut Edit<'_>, kinds: &[Kind]) -> Option<()> {
    edit.draw(|edit| {
        let (text, nodes) = (&edit.tree.text, &edit.tree.outline().nodes);
        let one = edit.tree.pick(edit.rng, kinds)?;
        let other = edit.tree.pick(edit.rng, &[nodes[one].kind])?;
        let (first, second) = (&nodes[one.min(other)], &nodes[one.max(other)]);
        let between = text.get(first.end..second.start)?;
        let swapped = [&text[second.span()], between, &text[first.span()]].concat();
        let text = replaced(text, first.start..second.end, &swapped);
        adopt(edit, text, KEEPS)
    })
}

/// Replaces one name, in every node of these kinds, with an expansion of `production`.
pub fn rename(edit: &mut Edit<'_>, kinds: &[Kind], production: &'static str) -> Option<()> {
    edit.draw(|edit| {
        let new = generate(edit, production)?;
        let tree = &edit.tree;
        let old = tree.text_of(tree.pick(edit.rng, kinds)?);
        let (mut text, mut copied) = (Vec::new(), 0);
        for node in &tree.outline().nodes {
            if kinds.contains(&node.kind) && tree.text[node.span()] == *old {
                text.extend(tree.text.get(copied..node.start)?.iter().chain(&new));
                copied = node.end;
                (text.len() <= edit.max_len).then_some(())?;
            }
        }
        text.extend(&tree.text[copied..]);
        adopt(edit, text, KEEPS)
    })
}

/// Wraps a node in one of the `brackets`, past the depth limit.
pub fn nest(edit: &mut Edit<'_>, brackets: &[(Kind, &str, &str)]) -> Option<()> {
    edit.draw(|edit| {
        let &(kind, open, close) = edit.rng.choice(brackets)?;
        let node = edit.tree.pick(edit.rng, &[kind])?;
        let levels = 1 << edit.rng.u32(7..=13);
        let (open, close) = (open.repeat(levels), close.repeat(levels));
        let text = [open.as_bytes(), edit.tree.text_of(node), close.as_bytes()].concat();
        replace(edit, node, &text, BREAKS)
    })
}

/// Ends the file in the middle of something.
pub fn truncate(edit: &mut Edit<'_>) -> Option<()> {
    edit.draw(|edit| {
        let len = edit.rng.choice(0..edit.tree.text.len())?;
        let text = edit.tree.text[..len].to_vec();
        adopt(edit, text, BREAKS)
    })
}
