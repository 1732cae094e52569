//! GBNF, the grammars by which llama.cpp constrains sampling.

mod check;
mod parse;
mod seeds;
mod strategies;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use crate::shared::syntax::{Grammar, Language};
use crate::tree::Builtin;

pub static GBNF: Builtin = Builtin {
    name: "gbnf",
    extension: "gbnf",
    recognizes: parse::starts_with_a_rule,
    strategies: strategies::STRATEGIES,
    starter_seeds: seeds::starter_seeds,
    other_seeds: seeds::other_seeds,
    parse: |bytes| Ok(LANGUAGE.document(&GBNF, bytes)),
};

static LANGUAGE: Language = Language {
    read: parse::read,
    grammar: LazyLock::new(|| Grammar::new(include_str!("gbnf.grammar"))),
    apply: strategies::apply,
    words: &["name", "reference", "token"],
    optional: &["rule", "item", "quantifier", "character", "range", "further"],
    shown: &["rule"],
    naming: &["name"],
    after_cut: |_| None,
};
