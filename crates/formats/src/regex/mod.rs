//! ECMAScript regular expressions, with the Unicode properties that pre-tokenizers use.

mod parse;
mod seeds;
mod strategies;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use crate::shared::syntax::{Grammar, Language};
use crate::tree::Builtin;

pub static REGEX: Builtin = Builtin {
    name: "regex",
    extension: "regex",
    recognizes: |_| false,
    strategies: strategies::STRATEGIES,
    starter_seeds: seeds::starter_seeds,
    other_seeds: seeds::other_seeds,
    parse: |bytes| Ok(LANGUAGE.document(&REGEX, bytes)),
};

static LANGUAGE: Language = Language {
    read: parse::read,
    grammar: LazyLock::new(|| Grammar::new(include_str!("regex.grammar"))),
    apply: strategies::apply,
    words: &["file", "property-name"],
    optional: &["term", "quantifier", "member", "further"],
    shown: &["alternative"],
    naming: &[],
    after_cut: |_| None,
};
