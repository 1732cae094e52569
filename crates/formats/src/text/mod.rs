//! Unicode text, as a tokenizer takes it.

mod parse;
mod seeds;
mod strategies;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use crate::shared::syntax::{Grammar, Language};
use crate::tree::Builtin;

pub static TEXT: Builtin = Builtin {
    name: "text",
    extension: "txt",
    recognizes: |_| false,
    strategies: strategies::STRATEGIES,
    starter_seeds: seeds::starter_seeds,
    other_seeds: seeds::other_seeds,
    parse: |bytes| Ok(LANGUAGE.document(&TEXT, bytes)),
};

static LANGUAGE: Language = Language {
    read: parse::read,
    grammar: LazyLock::new(|| Grammar::new(include_str!("text.grammar"))),
    apply: strategies::apply,
    words: &["run"],
    optional: &["line", "run", "character"],
    shown: &["line"],
    naming: &[],
    after_cut: |_| None,
};
