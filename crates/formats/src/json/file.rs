//! A whole JSON text, read as plain JSON or as a language that is written in it.

use std::hash::Hasher;
use std::marker::PhantomData;

use super::node::{Node, Value};
use super::smaller::{self, Cut};
use super::substitute::{self, Place};
use super::syntax::Problems;
use super::{describe, parse};
use crate::fields::Fields;
use crate::shared::wire::Sink;
use crate::tree::{Edit, Held, Tree};
use crate::{Comparison, CutError, Rng};

pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// What a language adds to JSON.
pub trait Dialect: Clone + 'static {
    /// Carries out a strategy. What it has changed before it declines is undone.
    fn apply<'a>(edit: &mut Edit<'a, Json<'a, Self>>, strategy: usize) -> Option<()>;

    fn check(_root: &Node<'_>, _: &mut Problems<'_>) {}

    /// A value that suits a member of this name.
    fn value_for(_: &mut Rng, _name: &[u8]) -> Option<Value<'static>> {
        None
    }
}

#[derive(Clone)]
pub struct Json<'a, D> {
    pub bom: &'a [u8],
    pub root: Node<'a>,
    pub trailing: &'a [u8],
    dialect: PhantomData<D>,
}

impl<'a, D> Json<'a, D> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let (bom, text) = bytes.split_at(if bytes.starts_with(BOM) { BOM.len() } else { 0 });
        let (root, trailing) = parse::parse(text);
        Self { bom, root, trailing, dialect: PhantomData }
    }
}

/// Whether the text opens with one of these bytes. It spares other files a parse.
pub fn opens_with(bytes: &[u8], openers: &[u8]) -> bool {
    let text = bytes.strip_prefix(BOM).unwrap_or(bytes).trim_ascii_start();
    text.first().is_some_and(|first| openers.contains(first))
}

impl<'a, D: Dialect> Tree<'a> for Json<'a, D> {
    type Within<'b>
        = Json<'b, D>
    where
        'a: 'b;
    type Place = Place;
    type Cut = Cut;

    fn copy<'b>(&self) -> Json<'b, D>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        sink.put(self.bom);
        self.root.write(sink);
        sink.put(self.trailing);
    }

    fn problems(&self) -> Vec<String> {
        let mut problems = Problems::of(&self.root, self.trailing);
        D::check(&self.root, &mut problems);
        problems.list
    }

    fn fields(&self, fields: &mut Fields) {
        describe::summarize(fields, "byte order mark", self.bom);
        describe::fields(fields, "$", &self.root.value);
        describe::summarize(fields, "trailing", self.trailing);
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        describe::structure(&self.root, hasher);
    }

    fn apply(edit: &mut Edit<'a, Self>, strategy: usize) -> Option<()> {
        let before = edit.tree.clone();
        let applied = D::apply(edit, strategy).filter(|()| edit.tree.root.is_within_limits());
        if applied.is_none() {
            edit.tree = before;
        }
        applied
    }

    fn visit<'t>(&'t self, visit: impl FnMut(Place, Held<'t>)) {
        substitute::visit(&self.root, visit);
    }

    fn substitute(edit: &mut Edit<'a, Self>, place: Place, wish: Comparison<'a>) -> Option<()> {
        let suited = |rng: &mut Rng, name: &[u8]| -> Option<Value<'a>> { D::value_for(rng, name) };
        substitute::substitute(&mut edit.tree.root, edit.rng, place, wish, suited)
    }

    fn cuts(&self) -> Vec<Cut> {
        smaller::cuts(&self.root)
    }

    fn cut(&mut self, cut: &Cut) -> Option<()> {
        if matches!(cut, Cut::Surroundings) {
            (self.bom, self.trailing) = (&[], &[]);
        }
        cut.make(&mut self.root)
    }

    /// A large file is nearly always large for a few long lists, such as a vocabulary.
    fn cut_down(&self, max_len: usize) -> Option<Result<Vec<u8>, CutError>> {
        let (mut smaller, mut bytes) = (self.clone(), Vec::new());
        let mut lengths = (5..=16).rev().map(|bits| 1 << bits);
        while smaller.write_within(max_len, &mut bytes).is_err() {
            smaller::shorten_lists(&mut smaller.root, lengths.next()?);
        }
        smaller.problems().is_empty().then_some(Ok(bytes))
    }
}
