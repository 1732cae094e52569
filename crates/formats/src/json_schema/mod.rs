//! JSON Schema, on the tree of [`crate::json`].

mod generate;
mod keywords;
mod pattern;
mod random;
mod references;
mod strategies;
mod subschemas;
#[cfg(test)]
mod tests;

use self::keywords::{Kind, kind_of};
use self::strategies::{Edit, STRATEGIES};
use crate::Rng;
use crate::json::file::{Dialect, Json, opens_with};
use crate::json::node::{Node, Value};
use crate::json::syntax::Problems;
use crate::shared::text::contains;
use crate::tree::{Builtin, Parsed};

pub static JSON_SCHEMA: Builtin = Builtin {
    name: "json-schema",
    extension: "schema.json",
    recognizes,
    strategies: STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse: |bytes| Ok(Parsed::boxed(&JSON_SCHEMA, bytes, Json::<Schema>::parse(bytes))),
};

#[derive(Clone)]
pub struct Schema;

impl Dialect for Schema {
    fn apply<'a>(edit: &mut Edit<'a>, strategy: usize) -> Option<()> {
        strategies::apply(edit, strategy)?;
        match STRATEGIES[strategy].keeps_valid {
            true => references::drop_dangling(&mut edit.tree.root),
            false => Some(()),
        }
    }

    fn check(root: &Node<'_>, problems: &mut Problems<'_>) {
        subschemas::check(root, problems);
        references::each_dangling(root, |path| problems.add(path, "leads to no schema"));
    }

    fn value_for(rng: &mut Rng, name: &[u8]) -> Option<Value<'static>> {
        Some(random::value(rng, kind_of(name)?, 0))
    }
}

/// An object that names a draft, or that has only keywords, one of them a sound constraint.
fn recognizes(bytes: &[u8]) -> bool {
    opens_with(bytes, b"{") && {
        let root = Json::<Schema>::parse(bytes).root.value;
        let draft = root.get("$schema").and_then(Value::text);
        let constrains = |member: &Node<'_>| {
            subschemas::kind(member).is_some_and(|kind| {
                !matches!(kind, Kind::Text | Kind::Flag) && kind.unmet(&member.value).is_none()
            })
        };
        let is_keyword = |member: &Node<'_>| {
            member.name().is_some_and(|name| name.starts_with(b"$") || kind_of(&name).is_some())
        };
        draft.is_some_and(|draft| contains(&draft, "json-schema.org/"))
            || root.items().iter().all(is_keyword) && root.items().iter().any(constrains)
    }
}
