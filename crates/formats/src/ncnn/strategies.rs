//! The named ways to change a network. `ncnn.grammar` spells out the rewrites.

use super::layers;
use crate::shared::syntax::{rename, rewrites, truncate};

rewrites! {
    "ncnn";
    "layer.insert", KEEPS, 16, "Lead a blob through a new layer", layers::insert;
    "layer.branch", KEEPS, 6, "Split a blob and join the parts again", layers::branch;
    "layer.remove", KEEPS, 5, "Remove a layer, and join its neighbours", layers::remove;
    "layer.retype", KEEPS, 10, "Give a layer another type, with parameters that suit it",
        layers::retype;
    "blob.rename", KEEPS, 2, "Rename a blob wherever it is used",
        |edit| rename(edit, &["input", "output"], "any-name");
    "blob.rewire", KEEPS, 4, "Let a layer read another blob";
    "parameter.number", KEEPS, 12, "Change a number";
    "parameter.add", KEEPS, 5, "Add a parameter: a number, an array or a string";
    "parameter.remove", KEEPS, 3, "Leave a parameter at its default";
    "layout.change", KEEPS, 1, "Add blanks and line breaks";
    "crossover.layer", KEEPS, 6, "Lead a blob through a layer of another network",
        layers::cross_over;
    "header.bad_magic", BREAKS, 1, "State another magic number";
    "header.bad_count", BREAKS, 3, "Misstate the number of layers, blobs or elements";
    "layer.bad_name", BREAKS, 1, "Make a type or a name too long";
    "blob.invalid", BREAKS, 2, "Read a blob that nothing gives, or give one twice";
    "parameter.bad_id", BREAKS, 2, "Use an id outside the table";
    "parameter.bad_value", BREAKS, 2, "Write a value that is too large, unfinished or missing";
    "syntax.truncate", BREAKS, 1, "Cut the file short", truncate;
}
