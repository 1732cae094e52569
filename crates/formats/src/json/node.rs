//! The lossless JSON tree. Copies share their lists until one of them is changed.

use std::borrow::Cow;
use std::rc::Rc;

use super::escape::{decoded, escaped};
use crate::Rng;
use crate::shared::wire::{Counter, Sink};

/// Lists nest this deep, and a file has fewer values than this.
pub const MAX_DEPTH: usize = 100;
pub const MAX_VALUES: usize = 1 << 20;

pub type Text<'a> = Cow<'a, [u8]>;
/// The indices that lead from the root to a node.
pub type Path = Vec<usize>;

/// A value with its key and the white space around both.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub before: &'a [u8],
    pub key: Option<Key<'a>>,
    pub value: Value<'a>,
    pub after: &'a [u8],
}

#[derive(Clone, Debug)]
pub struct Key<'a> {
    /// As spelt between the quotes.
    pub text: Text<'a>,
    /// With the white space on both sides.
    pub colon: &'a [u8],
}

#[derive(Clone, Debug)]
pub enum Value<'a> {
    /// A number, `true`, `false`, `null`, or whatever stands in the place of a value.
    Word(Text<'a>),
    /// As spelt between the quotes.
    String(Text<'a>),
    List(List<'a>),
}

/// An array or an object.
#[derive(Clone, Debug)]
pub struct List<'a> {
    pub is_object: bool,
    pub items: Rc<Vec<Node<'a>>>,
    /// The white space in a list that had no items.
    pub blank: &'a [u8],
    pub is_closed: bool,
}

impl<'a> From<Value<'a>> for Node<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { before: &[], key: None, value, after: &[] }
    }
}

impl<'a> Node<'a> {
    pub fn member(name: impl AsRef<[u8]>, value: Value<'a>) -> Self {
        let mut node = Self::from(value);
        node.rename(name.as_ref());
        node
    }

    pub fn name(&self) -> Option<Text<'_>> {
        self.key.as_ref().map(|key| decoded(&key.text))
    }

    pub fn is_named(&self, name: impl AsRef<[u8]>) -> bool {
        self.name().is_some_and(|own| *own == *name.as_ref())
    }

    pub fn rename(&mut self, name: &[u8]) {
        let colon = self.key.as_ref().map_or(&b":"[..], |key| key.colon);
        self.key = Some(Key { text: escaped(name).into(), colon });
    }

    pub fn at(&self, path: &[usize]) -> Option<&Self> {
        path.iter().try_fold(self, |node, &index| node.value.items().get(index))
    }

    pub fn at_mut(&mut self, path: &[usize]) -> Option<&mut Self> {
        path.iter().try_fold(self, |node, &index| node.value.items_mut()?.get_mut(index))
    }

    /// Shows every node in file order.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&[usize], &'t Self)) {
        self.walk_from(&mut Path::new(), visit);
    }

    fn walk_from<'t>(&'t self, path: &mut Path, visit: &mut impl FnMut(&[usize], &'t Self)) {
        visit(path, self);
        for (index, item) in self.value.items().iter().enumerate() {
            path.push(index);
            item.walk_from(path, visit);
            path.pop();
        }
    }

    /// A random node among those that `suits` accepts.
    pub fn pick(&self, rng: &mut Rng, suits: impl Fn(&Self) -> bool) -> Option<Path> {
        let mut draw = Draw::default();
        self.walk(&mut |path, node| {
            if suits(node) {
                draw.offer(rng, path);
            }
        });
        draw.chosen
    }

    pub fn pick_mut(&mut self, rng: &mut Rng, suits: impl Fn(&Self) -> bool) -> Option<&mut Self> {
        let path = self.pick(rng, suits)?;
        self.at_mut(&path)
    }

    /// Whether the file is not empty and the parser would read all of it again.
    pub fn is_within_limits(&self) -> bool {
        let (mut values, mut is_too_deep) = (0, false);
        self.walk(&mut |path, node| {
            values += 1;
            is_too_deep |= path.len() >= MAX_DEPTH && node.value.is_list();
        });
        values < MAX_VALUES && !is_too_deep && self.value.word() != Some(b"")
    }

    pub fn write(&self, sink: &mut impl Sink) {
        sink.put(self.before);
        if let Some(key) = &self.key {
            [b"\"", &*key.text, b"\"", key.colon].into_iter().for_each(|part| sink.put(part));
        }
        match &self.value {
            Value::Word(word) => sink.put(word),
            Value::String(text) => [b"\"", &**text, b"\""].into_iter().for_each(|it| sink.put(it)),
            Value::List(list) => {
                sink.put(if list.is_object { b"{" } else { b"[" });
                for (index, item) in list.items.iter().enumerate() {
                    sink.put(if index == 0 { b"" } else { b"," });
                    item.write(sink);
                }
                sink.put(list.blank);
                if list.is_closed {
                    sink.put(if list.is_object { b"}" } else { b"]" });
                }
            }
        }
        sink.put(self.after);
    }

    pub fn written_len(&self) -> u64 {
        let mut counter = Counter::default();
        self.write(&mut counter);
        counter.0
    }
}

/// A fair choice among paths that come one at a time.
#[derive(Default)]
pub struct Draw {
    offered: usize,
    pub chosen: Option<Path>,
}

impl Draw {
    pub fn offer(&mut self, rng: &mut Rng, path: &[usize]) {
        self.offered += 1;
        if rng.usize(..self.offered) == 0 {
            path.clone_into(self.chosen.get_or_insert_default());
        }
    }
}
