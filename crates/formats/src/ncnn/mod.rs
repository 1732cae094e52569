//! ncnn's `.param` files, which describe a network one layer a line.

mod graph;
mod layers;
mod parse;
mod seeds;
mod strategies;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use crate::shared::syntax::{Grammar, Language};
use crate::tree::Builtin;

pub static NCNN: Builtin = Builtin {
    name: "ncnn",
    extension: "param",
    recognizes: parse::starts_with_the_magic,
    strategies: strategies::STRATEGIES,
    starter_seeds: seeds::starter_seeds,
    other_seeds: seeds::other_seeds,
    parse: |bytes| Ok(LANGUAGE.document(&NCNN, bytes)),
};

static LANGUAGE: Language = Language {
    read: parse::read,
    grammar: LazyLock::new(|| Grammar::new(include_str!("ncnn.grammar"))),
    apply: strategies::apply,
    words: &["type", "name", "input", "output"],
    optional: &["layer", "parameter"],
    shown: &["counts", "layer", "parameter"],
    naming: &["name", "id"],
    after_cut: graph::recounted,
};
