//! A lossless syntax tree for text formats: the file's own bytes, and named spans over them.
//!
//! A format supplies a [`Language`]: a parser that names the spans, and a [`Grammar`] that says how
//! to generate and rewrite them. An edit replaces a span, and the result is parsed again.

mod cuts;
mod describe;
mod expand;
mod grammar;
mod operands;
mod parser;
mod rewrite;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use expand::generate;
pub use grammar::Grammar;
pub use parser::{Kind, Outline, Parser, Step, first_character, head};
pub(crate) use rewrite::rewrites;
pub use rewrite::{adopt, nest, rename, rewrite, swap, truncate};

use std::borrow::Cow;
use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::LazyLock;

use super::pick_index;
use super::wire::Sink;
use crate::fields::Fields;
use crate::tree::{Held, Parsed, Tree};
use crate::{Comparison, Document, Format, Rng, Seed};

pub type Edit<'a> = crate::tree::Edit<'a, Syntax<'a>>;

/// What sets one text format apart. Nodes of the kinds `integer` and `character` hold their value
/// for comparison feedback in every language.
pub struct Language {
    pub read: fn(&mut Parser<'_>),
    pub grammar: LazyLock<Grammar>,
    pub apply: for<'a> fn(&mut Edit<'a>, usize) -> Option<()>,
    /// The kinds whose text a target may compare.
    pub words: &'static [Kind],
    /// The kinds that the syntax around them can do without.
    pub optional: &'static [Kind],
    /// The kinds that are shown as fields.
    pub shown: &'static [Kind],
    /// The kinds that give a name to the field that they are in.
    pub naming: &'static [Kind],
    /// Brings what a valid file states about itself up to date after a cut.
    pub after_cut: fn(&Syntax<'_>) -> Option<Vec<u8>>,
}

impl Language {
    pub fn document<'a>(
        &'static self,
        format: &'static dyn Format,
        bytes: &'a [u8],
    ) -> Box<dyn Document + 'a> {
        let syntax = Syntax::new(self, bytes.into());
        // Parsed now, so that every mutant's clone shares the outline.
        syntax.outline();
        Parsed::boxed(format, bytes, syntax)
    }
}

pub fn seeds(texts: &[(&'static str, &str)]) -> Vec<Seed> {
    texts.iter().map(|&(name, text)| Seed { name, bytes: text.into() }).collect()
}

#[derive(Clone)]
pub struct Syntax<'a> {
    language: &'static Language,
    text: Cow<'a, [u8]>,
    outline: OnceCell<Rc<Outline>>,
}

impl<'a> Syntax<'a> {
    pub fn new(language: &'static Language, text: Cow<'a, [u8]>) -> Self {
        Self { language, text, outline: OnceCell::new() }
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Rc::new(Parser::run(&self.text, self.language.read)))
    }

    pub fn text_of(&self, node: usize) -> &[u8] {
        &self.text[self.outline().nodes[node].span()]
    }

    /// A random node of one of these kinds.
    pub fn pick(&self, rng: &mut Rng, kinds: &[Kind]) -> Option<usize> {
        pick_index(rng, &self.outline().nodes, |node| kinds.contains(&node.kind))
    }
}

impl<'a> Tree<'a> for Syntax<'a> {
    type Within<'b>
        = Syntax<'b>
    where
        'a: 'b;
    type Place = usize;
    type Cut = cuts::Cut;

    fn copy<'b>(&self) -> Syntax<'b>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        sink.put(&self.text);
    }

    fn problems(&self) -> Vec<String> {
        describe::problems(self)
    }

    fn fields(&self, fields: &mut Fields) {
        describe::fields(self, fields);
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        self.outline().nodes.iter().for_each(|node| (node.kind, node.after).hash(hasher));
    }

    fn apply(edit: &mut Edit<'a>, strategy: usize) -> Option<()> {
        (edit.tree.language.apply)(edit, strategy)
    }

    fn visit<'t>(&'t self, visit: impl FnMut(usize, Held<'t>)) {
        operands::visit(self, visit);
    }

    fn substitute(edit: &mut Edit<'a>, node: usize, comparison: Comparison<'a>) -> Option<()> {
        operands::substitute(&mut edit.tree, node, comparison)
    }

    fn cuts(&self) -> Vec<cuts::Cut> {
        cuts::cuts(self)
    }

    fn cut(&mut self, cut: &cuts::Cut) -> Option<()> {
        let was_valid = self.outline().problems.is_empty();
        *self = self.with(cut.span.clone(), &self.text[cut.kept.clone()]);
        if was_valid && let Some(text) = (self.language.after_cut)(self) {
            *self = Self::new(self.language, text.into());
        }
        Some(())
    }
}
