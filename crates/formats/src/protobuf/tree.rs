//! The one tree of every format that is built on protobuf.

use std::hash::{Hash, Hasher};

use super::message::Message;
use super::parse::{MAX_DEPTH, parse};
use super::schema::Schema;
use super::smaller::{self, Cut};
use super::substitute::{self, Place};
use super::{describe, problems};
use crate::fields::Fields;
use crate::shared::wire::Sink;
use crate::tree::Held;
use crate::{Comparison, CutError, Repair, Strategy};

pub type Edit<'a> = crate::tree::Edit<'a, Tree<'a>>;

/// What a format adds to the wire.
pub struct Dialect {
    pub strategies: &'static [Strategy],
    pub apply: fn(&mut Edit<'_>, usize) -> Option<()>,
    pub repair: fn(&mut Edit<'_>, &Repair) -> Option<()>,
    pub problems: fn(&Tree<'_>) -> Vec<String>,
    /// Works towards a length in ways that keep the file loadable.
    pub slim: fn(&mut Message<'_>, u64),
}

#[derive(Clone)]
pub struct Tree<'a> {
    pub dialect: &'static Dialect,
    pub schema: &'static Schema,
    pub root: Message<'a>,
}

impl<'a> Tree<'a> {
    pub fn parse(dialect: &'static Dialect, schema: &'static Schema, bytes: &'a [u8]) -> Self {
        Self { dialect, schema, root: parse(schema, bytes) }
    }
}

/// Takes an edit back if it declines, or leaves a file that is empty or too deep to read.
fn attempt<'a>(
    edit: &mut Edit<'a>,
    change: impl FnOnce(&mut Edit<'a>) -> Option<()>,
) -> Option<()> {
    let before = edit.tree.root.clone();
    let outcome = change(edit)
        .filter(|()| !edit.tree.root.fields().is_empty() && edit.tree.root.height() <= MAX_DEPTH);
    if outcome.is_none() {
        edit.tree.root = before;
    }
    outcome
}

impl<'a> crate::tree::Tree<'a> for Tree<'a> {
    type Within<'b>
        = Tree<'b>
    where
        'a: 'b;
    type Place = Place;
    type Cut = Cut;

    fn copy<'b>(&self) -> Tree<'b>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        self.root.write(sink);
    }

    fn file_len(&self) -> u64 {
        self.root.encoded_len()
    }

    fn problems(&self) -> Vec<String> {
        [problems::problems(self), (self.dialect.problems)(self)].concat()
    }

    fn fields(&self, fields: &mut Fields) {
        describe::fields(self, fields);
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        self.walk(|site| {
            let value = &site.field.value;
            let len = value.bytes().map(<[u8]>::len);
            (site.path.len(), site.field.number, value.wire_type(), len).hash(hasher);
        });
    }

    fn apply(edit: &mut Edit<'a>, strategy: usize) -> Option<()> {
        attempt(edit, |edit| (edit.tree.dialect.apply)(edit, strategy))
    }

    fn visit<'t>(&'t self, visit: impl FnMut(Place, Held<'t>)) {
        substitute::visit_fields(self, visit);
    }

    fn substitute(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
        substitute::substitute(edit, place, comparison)
    }

    fn repair(edit: &mut Edit<'a>, repair: &Repair) -> Option<()> {
        attempt(edit, |edit| (edit.tree.dialect.repair)(edit, repair))
    }

    fn cuts(&self) -> Vec<Cut> {
        smaller::cuts(&self.root)
    }

    fn cut(&mut self, cut: &Cut) -> Option<()> {
        cut.make(&mut self.root)
    }

    fn cut_down(&self, max_len: usize) -> Option<Result<Vec<u8>, CutError>> {
        let (mut root, max_len) = (self.root.clone(), max_len as u64);
        if root.encoded_len() > max_len {
            (self.dialect.slim)(&mut root, max_len);
        }
        (root.encoded_len() <= max_len).then(|| Ok(root.to_bytes()))
    }
}
