//! Each field of a tree, with where it is and what the schema says of it.

use super::message::{Field, Message, Value};
use super::packed::MAX_EDITED_LEN;
use super::schema::{Declared, Kind, Label, MessageType, Schema};
use super::tree::Tree;
use crate::Rng;

/// Positions among the fields, from the root down.
pub type Path = Vec<usize>;

pub struct Site<'p, 't, 'a> {
    pub path: &'p [usize],
    pub field: &'t Field<'a>,
    pub declared: Option<&'static Declared>,
    /// The type of the message that the field holds.
    pub inner: Option<&'static MessageType>,
}

/// A site that no longer borrows its tree.
pub struct Chosen<'a> {
    pub path: Path,
    pub field: Field<'a>,
    pub declared: Option<&'static Declared>,
    pub inner: Option<&'static MessageType>,
}

impl Site<'_, '_, '_> {
    pub fn kind(&self) -> Option<&'static Kind> {
        self.declared.map(|declared| &declared.kind)
    }

    pub fn holds(&self, type_name: &str) -> bool {
        self.inner.is_some_and(|inner| inner.name == type_name)
            && self.field.value.message().is_some()
    }

    pub fn is_float(&self) -> bool {
        self.kind().is_some_and(Kind::is_float)
    }

    /// A declared string, or undeclared bytes that are short enough to be one.
    pub fn is_text(&self) -> bool {
        self.field.value.bytes().is_some_and(|bytes| bytes.len() <= MAX_EDITED_LEN)
            && matches!(self.kind(), None | Some(Kind::Text | Kind::Utf8))
    }

    /// A packed list that is short enough to edit.
    pub fn is_list(&self) -> bool {
        self.field.value.bytes().is_some_and(|bytes| bytes.len() <= MAX_EDITED_LEN)
            && self.declared.is_some_and(Declared::may_be_packed)
    }
}

impl Chosen<'_> {
    /// The path of the message that has the field, and the field's position in it.
    pub fn place(&self) -> (&[usize], usize) {
        let (parent, last) = self.path.split_at(self.path.len() - 1);
        (parent, last[0])
    }
}

fn walk<'t, 'a>(
    schema: &'static Schema,
    (message, of_type): (&'t Message<'a>, Option<&'static MessageType>),
    path: &mut Path,
    visit: &mut impl FnMut(&Site<'_, 't, 'a>),
) {
    for (at, field) in message.fields().iter().enumerate() {
        let declared = of_type.and_then(|of_type| of_type.field(field.number));
        if declared.is_some_and(|declared| declared.label == Label::Sealed) {
            continue;
        }
        let inner = schema.type_in(declared);
        path.push(at);
        visit(&Site { path, field, declared, inner });
        if let Value::Message(message) | Value::Group(message) = &field.value {
            walk(schema, (message, inner), path, visit);
        }
        path.pop();
    }
}

impl<'a> Tree<'a> {
    /// Shows every field that is not sealed, in file order.
    pub fn walk<'t>(&'t self, mut visit: impl FnMut(&Site<'_, 't, 'a>)) {
        walk(self.schema, (&self.root, self.schema.root_type()), &mut Path::new(), &mut visit);
    }

    /// Of the sites that are `wanted`, the last.
    pub fn find(&self, mut wanted: impl FnMut(&Site<'_, '_, 'a>) -> bool) -> Option<Chosen<'a>> {
        let (mut path, mut found) = (Path::new(), None);
        self.walk(|site| {
            if wanted(site) {
                site.path.clone_into(&mut path);
                found = Some((site.field, site.declared, site.inner));
            }
        });
        found.map(|(field, declared, inner)| Chosen { path, field: field.clone(), declared, inner })
    }

    /// A random site among those that `suits` accepts.
    pub fn choose(
        &self,
        rng: &mut Rng,
        suits: impl Fn(&Site<'_, '_, 'a>) -> bool,
    ) -> Option<Chosen<'a>> {
        let mut seen = 0;
        self.find(|site| {
            suits(site) && {
                seen += 1;
                rng.usize(..seen) == 0
            }
        })
    }

    pub fn paths(&self, suits: impl Fn(&Site<'_, '_, 'a>) -> bool) -> Vec<Path> {
        let mut paths = Vec::new();
        self.walk(|site| paths.extend(suits(site).then(|| site.path.to_vec())));
        paths
    }
}
