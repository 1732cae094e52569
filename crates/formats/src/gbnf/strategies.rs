//! The named ways to change a grammar. `gbnf.grammar` spells out the rewrites.

use crate::shared::syntax::{Edit, adopt, generate, nest, rename, rewrites, swap, truncate};
use crate::tree::{KEEPS, Tree};

rewrites! {
    "gbnf";
    "item.replace", KEEPS, 12, "Replace an item or a sequence with a generated one";
    "item.insert", KEEPS, 12, "Put a generated item beside another";
    "item.remove", KEEPS, 5, "Remove an item, a quantifier, an alternative or an unused rule";
    "item.group", KEEPS, 5, "Put an item or a sequence into brackets";
    "item.hoist", KEEPS, 3, "Replace something with a part of itself";
    "item.repeat", KEEPS, 10, "Add or change a quantifier";
    "item.swap", KEEPS, 3, "Exchange two items, sequences or rules",
        |edit| swap(edit, &["item", "sequence", "rule"]);
    "alternative.add", KEEPS, 10, "Add an alternative: new, empty, or with the start of another";
    "character.change", KEEPS, 10, "Change or add a character, an escape or a range";
    "number.change", KEEPS, 4, "Change a count or a token's id";
    "rule.extract", KEEPS, 6, "Move a sequence into a new rule, which may be recursive", extract;
    "rule.refer", KEEPS, 6, "Refer to a rule from another place";
    "rule.rename", KEEPS, 1, "Rename a rule wherever it is used",
        |edit| rename(edit, &["name", "reference"], "fresh-name");
    "layout.change", KEEPS, 2, "Add comments, blanks and line breaks";
    "crossover.splice", KEEPS, 8, "Take an item, a sequence or a rule from another grammar";
    "rule.undefined", BREAKS, 1, "Refer to a rule that does not exist, or lose the root";
    "rule.left_recursion", BREAKS, 1, "Let a rule or a repetition loop without reading";
    "item.bad_count", BREAKS, 1, "State counts that are too large, out of order or missing";
    "item.nest", BREAKS, 1, "Nest brackets past the depth limit",
        |edit| nest(edit, &[("item", "(", ")"), ("item", "(\"a\" ", ")?")]);
    "character.invalid", BREAKS, 2, "Write a bad escape, or bytes that are not UTF-8";
    "syntax.stray", BREAKS, 2, "Add a delimiter that has no partner";
    "syntax.truncate", BREAKS, 1, "Cut the file short", truncate;
}

fn extract(edit: &mut Edit<'_>) -> Option<()> {
    edit.draw(|edit| {
        let name = generate(edit, "fresh-name")?;
        let recursion = match edit.rng.bool() {
            true => [&b" | "[..], &generate(edit, "terminal")?, b" ", &name].concat(),
            false => Vec::new(),
        };
        let node = edit.tree.pick(edit.rng, &["sequence", "item"])?;
        let (mut text, span) = (edit.tree.to_bytes(), edit.tree.outline().nodes[node].span());
        text.splice(span, [&b" "[..], &name, b" "].concat());
        let body = edit.tree.text_of(node);
        text.extend([&b"\n"[..], &name, b" ::= (", body, b")", &recursion, b"\n"].concat());
        adopt(edit, text, KEEPS)
    })
}
