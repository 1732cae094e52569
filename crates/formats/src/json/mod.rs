//! JSON, and the lossless tree that JSON Schema and the header of safetensors are read into.

pub mod damage;
pub mod describe;
mod escape;
pub mod file;
pub mod generate;
pub mod node;
pub mod parse;
pub mod random;
pub mod smaller;
pub mod spelling;
mod strategies;
pub mod substitute;
pub mod syntax;
#[cfg(test)]
pub mod tests;
mod value;

use self::file::{Dialect, Json, opens_with};
use crate::tree::{Builtin, Edit, Parsed, Tree};

pub static JSON: Builtin = Builtin {
    name: "json",
    extension: "json",
    recognizes,
    strategies: strategies::STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse: |bytes| Ok(Parsed::boxed(&JSON, bytes, Json::<Plain>::parse(bytes))),
};

#[derive(Clone)]
pub struct Plain;

impl Dialect for Plain {
    fn apply<'a>(edit: &mut Edit<'a, Json<'a, Self>>, strategy: usize) -> Option<()> {
        strategies::apply(edit, strategy)
    }
}

/// Templates and patterns open with brackets too, so it takes a first key or a flawless list.
fn recognizes(bytes: &[u8]) -> bool {
    opens_with(bytes, b"{[") && {
        let file = Json::<Plain>::parse(bytes);
        let value = &file.root.value;
        value.is_object() && value.items().first().is_some_and(|first| first.key.is_some())
            || file.problems().is_empty()
    }
}
