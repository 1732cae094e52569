//! The named ways to change a text. `text.grammar` spells out the rewrites.

use crate::shared::syntax::{rewrites, swap, truncate};

rewrites! {
    "text";
    "run.insert", KEEPS, 16, "Add a word, a number, blanks or symbols, in some script";
    "run.replace", KEEPS, 8, "Replace a run of like characters";
    "run.remove", KEEPS, 6, "Remove a character, a run or a line";
    "run.repeat", KEEPS, 4, "Repeat a character or a run up to 65 times";
    "run.swap", KEEPS, 2, "Exchange two runs or lines", |edit| swap(edit, &["run", "line"]);
    "run.contraction", KEEPS, 4, "Add an English contraction, in either case";
    "run.edge", KEEPS, 5, "Change how the text starts or ends";
    "character.replace", KEEPS, 8, "Replace a character with one from any plane";
    "character.combine", KEEPS, 4, "Add combining marks, joiners or selectors";
    "crossover.splice", KEEPS, 5, "Take a run or a line from another text";
    "character.invalid", BREAKS, 4, "Write bytes that are not UTF-8";
    "character.truncate", BREAKS, 1, "End the text inside a character", truncate;
}
