//! The named ways to change a schema.

mod constraints;
mod damage;
mod shape;

use super::keywords::Kind;
use super::{Schema, subschemas};
use crate::json::file::Json;
use crate::json::node::{Draw, Path, Value};
use crate::json::{damage as syntax, spelling};
use crate::tree::strategies;

pub type Edit<'a> = crate::tree::Edit<'a, Json<'a, Schema>>;

/// Whether the schema says that it is for this type.
fn is_for(schema: &Value<'_>, subject: &str) -> bool {
    let names = |value: &Value<'_>| value.text().is_some_and(|it| *it == *subject.as_bytes());
    schema.get("type").is_some_and(|it| names(it) || it.items().iter().any(|it| names(&it.value)))
}

impl<'a> Edit<'a> {
    fn subschema(&mut self, suits: impl Fn(&Value<'_>) -> bool) -> Option<Path> {
        subschemas::pick(&self.tree.root, self.rng, suits)
    }

    /// A random keyword of any schema, with its kind.
    fn keyword(&mut self, suits: impl Fn(Kind) -> bool) -> Option<(Path, Kind)> {
        let mut draw = Draw::default();
        subschemas::each_keyword(&self.tree.root, |path, kind, _| {
            if suits(kind) {
                draw.offer(self.rng, path);
            }
        });
        let path = draw.chosen?;
        let kind = subschemas::kind(self.tree.root.at(&path)?)?;
        Some((path, kind))
    }

    fn value(&mut self, path: &[usize]) -> Option<&mut Value<'a>> {
        Some(&mut self.tree.root.at_mut(path)?.value)
    }
}

strategies! {
    "json-schema" for<'a> Json<'a, Schema>;
    "keyword.add", constraints::add, KEEPS, 14,
        "Add a keyword that suits a schema's type";
    "keyword.add_learnt", constraints::add_learnt, KEEPS, 4,
        "Add a keyword that the target looked up";
    "keyword.change", constraints::change, KEEPS, 12,
        "Give a keyword a nearby value, or another of its kind";
    "keyword.remove", constraints::remove, KEEPS, 5,
        "Remove a keyword";
    "keyword.bad_value", damage::value, BREAKS, 5,
        "Give a keyword a value that it does not take";
    "range.integer", constraints::integer_range, KEEPS, 10,
        "Set the ends of a range of integers";
    "range.length", constraints::length_range, KEEPS, 5,
        "Set the least and the greatest length of a string or an array";
    "string.format", constraints::format, KEEPS, 3,
        "Give a string a known or a learnt format";
    "pattern.new", constraints::new_pattern, KEEPS, 8,
        "Give a string a new pattern";
    "pattern.grow", constraints::grow_pattern, KEEPS, 8,
        "Extend a pattern, add an alternative, or repeat it as a group";
    "pattern.broken", damage::pattern, BREAKS, 2,
        "Leave a group, a class or an escape open, or repeat nothing";
    "property.add", shape::add_property, KEEPS, 12,
        "Add a required or an optional property";
    "property.rename", shape::rename_property, KEEPS, 4,
        "Give a property a name that is awkward or close to another, in `required` too";
    "property.require", shape::require, KEEPS, 3,
        "Choose anew which properties are required";
    "subschema.replace", shape::replace, KEEPS, 12,
        "Replace a schema with a new one";
    "subschema.wrap", shape::wrap, KEEPS, 6,
        "Make a schema an item, a property or a branch of a new one";
    "subschema.copy", shape::copy, KEEPS, 4,
        "Replace a schema with another of the file's";
    "subschema.branch", shape::add_branch, KEEPS, 4,
        "Add a schema to a choice, a conjunction or a tuple";
    "ref.extract", shape::extract, KEEPS, 4,
        "Move a schema into the definitions and refer to it";
    "ref.point", shape::point, KEEPS, 4,
        "Replace a schema with a reference to any other, which may close a cycle";
    "ref.dangling", damage::reference, BREAKS, 2,
        "Refer to a place that holds no schema";
    "spelling.order", |edit| spelling::swap_members(&mut edit.tree.root, edit.rng), KEEPS, 2,
        "Swap two members";
    "spelling.space", |edit| spelling::space(&mut edit.tree.root, edit.rng), KEEPS, 1,
        "Change the white space around a value";
    "spelling.escapes", |edit| spelling::escapes(&mut edit.tree.root, edit.rng), KEEPS, 2,
        "Spell characters as escapes";
    "syntax.word", |edit| syntax::word(&mut edit.tree.root, edit.rng), BREAKS, 1,
        "Write a number or a literal that JSON does not have";
    "syntax.string", |edit| syntax::string(&mut edit.tree.root, edit.rng), BREAKS, 1,
        "Put a bad escape, a control character or bad UTF-8 into a string";
    "syntax.punctuation", |edit| syntax::punctuation(&mut edit.tree.root, edit.rng), BREAKS, 1,
        "Drop or add a comma, a colon or a bracket";
    "syntax.nest", |edit| syntax::nest(&mut edit.tree.root, edit.rng), BREAKS, 1,
        "Nest lists up to 1,025 deep";
    "syntax.truncate", |edit| edit.truncate(1), BREAKS, 1,
        "Cut the file short";
    "crossover.subschema", shape::crossover, KEEPS, 8,
        "Replace a schema with one of another file's";
}
