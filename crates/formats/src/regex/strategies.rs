//! The named ways to change a pattern. `regex.grammar` spells out the rewrites.

use crate::shared::syntax::{nest, rewrites, swap, truncate};

rewrites! {
    "regex";
    "term.replace", KEEPS, 12, "Replace a term or an alternative with a generated one";
    "term.insert", KEEPS, 12, "Put a generated term beside another";
    "term.remove", KEEPS, 6, "Remove a term, a quantifier, an alternative or a member of a class";
    "term.group", KEEPS, 6, "Put something into a group or a lookahead";
    "term.hoist", KEEPS, 4, "Replace something with a part of itself";
    "term.repeat", KEEPS, 8, "Add or change a quantifier";
    "term.swap", KEEPS, 3, "Exchange two terms or alternatives",
        |edit| swap(edit, &["term", "alternative"]);
    "alternative.add", KEEPS, 8, "Add an alternative";
    "class.change", KEEPS, 10, "Change or add a member of a class";
    "property.change", KEEPS, 3, "Name another Unicode property";
    "number.change", KEEPS, 2, "Change a count";
    "pattern.fresh", KEEPS, 4, "Start again, with or without Unicode properties";
    "crossover.splice", KEEPS, 8, "Take a term, an alternative or a member from another pattern";
    "term.bad_count", BREAKS, 1, "State counts that are out of order or missing, or repeat nothing";
    "term.bad_reference", BREAKS, 1, "Refer to a group that does not exist";
    "term.nest", BREAKS, 1, "Nest groups past the depth limit",
        |edit| nest(edit, &[("term", "(", ")"), ("term", "(?:", ")?"), ("term", "(?=", ")")]);
    "class.bad_range", BREAKS, 1, "Write a range that runs backwards or ends in a set";
    "character.invalid", BREAKS, 2, "Write a bad escape, or bytes that are not UTF-8";
    "syntax.stray", BREAKS, 2, "Add a delimiter that has no partner";
    "syntax.truncate", BREAKS, 1, "Cut the pattern short", truncate;
}
