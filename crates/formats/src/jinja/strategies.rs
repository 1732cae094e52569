//! The named ways to change a template. `jinja.grammar` spells out the rewrites.

use crate::shared::syntax::{nest, rename, rewrites, swap, truncate};

const BRACKETS: &[(&str, &str, &str)] = &[
    ("primary", "(", ")"),
    ("primary", "[", "]"),
    ("primary", "{1:", " }"),
    ("statement", "{%if 1%}", "{%endif%}"),
];

rewrites! {
    "jinja";
    "statement.insert", KEEPS, 24, "Add a generated statement whose values suit their uses";
    "statement.replace", KEEPS, 8, "Replace a statement with a generated one";
    "statement.fresh", KEEPS, 8, "Start again with a few generated statements";
    "statement.remove", KEEPS, 8, "Remove a statement, a branch, a filter or an argument";
    "statement.wrap", KEEPS, 6, "Put a statement into a condition, a loop, a macro or a filter";
    "statement.hoist", KEEPS, 4, "Replace something with a part of itself";
    "statement.swap", KEEPS, 2, "Exchange two statements or operands",
        |edit| swap(edit, &["statement", "operand"]);
    "statement.branch", KEEPS, 3, "Add an elif or an else";
    "expression.replace", KEEPS, 12, "Replace a value with one of any type";
    "expression.extend", KEEPS, 12, "Apply a filter, a test, a subscript or an operator to a value";
    "expression.arguments", KEEPS, 6, "Add or replace arguments and elements";
    "expression.name", KEEPS, 8, "Name another variable, attribute, filter, test or operator";
    "expression.rename", KEEPS, 1, "Rename a variable wherever it is used",
        |edit| rename(edit, &["variable"], "local");
    "literal.number", KEEPS, 6, "Change a number a little, or to a limit";
    "literal.string", KEEPS, 6, "Change a string or the text between tags";
    "layout.strip", KEEPS, 2, "Switch the stripping of blanks beside a tag";
    "crossover.splice", KEEPS, 10, "Take a statement, an expression or a filter from another template";
    "statement.bad_tag", BREAKS, 2, "Add a tag that is unknown, misplaced or never closed";
    "expression.nest", BREAKS, 1, "Nest brackets or blocks past the depth limit",
        |edit| nest(edit, BRACKETS);
    "literal.invalid", BREAKS, 2, "Write a bad escape or number, or bytes that are not UTF-8";
    "syntax.stray", BREAKS, 2, "Add a token that has no place";
    "syntax.truncate", BREAKS, 1, "Cut the file short", truncate;
}
