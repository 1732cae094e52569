//! Jinja chat templates, in the dialect that both llama.cpp and Python's jinja2 read.

mod expression;
mod parse;
mod seeds;
mod strategies;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::LazyLock;

use crate::shared::syntax::{Grammar, Language, head};
use crate::tree::Builtin;

pub static JINJA: Builtin = Builtin {
    name: "jinja",
    extension: "jinja",
    recognizes: |bytes| matches!(head(bytes), [b'{', b'{' | b'%' | b'#', ..]),
    strategies: strategies::STRATEGIES,
    starter_seeds: seeds::starter_seeds,
    other_seeds: seeds::other_seeds,
    parse: |bytes| Ok(LANGUAGE.document(&JINJA, bytes)),
};

static LANGUAGE: Language = Language {
    read: parse::read,
    grammar: LazyLock::new(|| Grammar::new(include_str!("jinja.grammar"))),
    apply: strategies::apply,
    words: &["variable", "attribute", "filter-name", "test-name", "content", "operator"],
    optional: &[
        "statement",
        "branch",
        "operation",
        "member",
        "filter",
        "test",
        "condition",
        "element",
        "content",
    ],
    shown: &["tag", "output", "text", "comment"],
    naming: &["keyword", "variable"],
    after_cut: |_| None,
};
