//! A whole FlatBuffer, which keeps its writer's layout until its structure changes.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use super::data::Form;
use super::discover::{discover, likely_table};
use super::node::Node;
use super::schema::Schema;
use super::smaller::Cut;
use super::source::Source;
use super::substitute::Place;
use super::write::Layout;
use super::{describe, read, smaller, substitute};
use crate::fields::Fields;
use crate::shared::wire::Sink;
use crate::tree::{Held, Tree};
use crate::{Comparison, CutError, Declined, Repair};

pub type Edit<'a> = crate::tree::Edit<'a, Buffer<'a>>;

/// What a format adds to the tree.
pub struct Dialect {
    pub apply: for<'a> fn(&mut Edit<'a>, usize) -> Option<()>,
    pub repair: for<'a> fn(&mut Edit<'a>, &Repair) -> Option<()>,
    /// Finishes a parse.
    pub adopt: fn(&mut Buffer<'_>),
    pub cuts: fn(&Buffer<'_>) -> Vec<Cut>,
    pub cut_down: fn(&Buffer<'_>, usize) -> Option<Vec<u8>>,
}

#[derive(Clone)]
pub struct Buffer<'a> {
    dialect: &'static Dialect,
    pub schema: Option<&'static Schema>,
    pub source: &'a [u8],
    /// The bytes of the source that were changed in place. `None` asks for a new layout.
    patches: Option<BTreeMap<usize, u8>>,
    pub has_size_prefix: bool,
    pub identifier: Option<[u8; 4]>,
    root: Node<'a>,
    /// Whatever follows the last object.
    pub tail: &'a [u8],
    problems: Vec<String>,
}

/// Where the offset to the root is: at the start, or after the size of the rest.
pub fn root_offset_at(source: &Source<'_>) -> usize {
    let is_root = |at| source.follow(at).and_then(|start| likely_table(source, start)).is_ok();
    let is_size = source.uint(0, 4).is_some_and(|size| size + 4 == source.bytes.len());
    if is_size && (is_root(4) || !is_root(0)) { 4 } else { 0 }
}

impl<'a> Buffer<'a> {
    pub fn new(dialect: &'static Dialect, schema: &'static Schema, root: Node<'a>) -> Self {
        Self {
            dialect,
            schema: Some(schema),
            source: &[],
            patches: None,
            has_size_prefix: false,
            identifier: schema.identifier,
            root,
            tail: &[],
            problems: Vec::new(),
        }
    }

    pub fn parse(
        dialect: &'static Dialect,
        schema: Option<&'static Schema>,
        bytes: &'a [u8],
    ) -> Self {
        let mut source = Source::new(bytes);
        let expected = schema.and_then(|schema| schema.identifier);
        // In a file that is cut short at its root, the offset to the root looks like a size.
        let is_unprefixed = expected.is_some_and(|it| bytes.get(4..8) == Some(&it[..]));
        let at = if is_unprefixed { 0 } else { root_offset_at(&source) };
        let stated = bytes.get(at + 4..).and_then(<[u8]>::first_chunk::<4>).copied();
        if expected.is_some() && expected != stated {
            source.complain("the identifier", at + 4, "it is not the schema's");
        }
        let root = match schema {
            Some(schema) => read::read(&mut source, schema, at),
            None => discover(&mut source, at),
        };
        let tail = bytes.get(source.end.max(at + 8).next_multiple_of(4)..).unwrap_or_default();
        let mut buffer = Self {
            dialect,
            schema,
            source: bytes,
            patches: None,
            has_size_prefix: at > 0,
            identifier: stated
                .filter(|it| expected.is_some() || it.iter().all(u8::is_ascii_graphic)),
            root,
            tail: if tail.len() < 16 && tail.iter().all(|&byte| byte == 0) { &[] } else { tail },
            problems: source.problems,
        };
        (dialect.adopt)(&mut buffer);
        buffer.patches = Some(BTreeMap::new());
        buffer
    }

    /// Another file, if it is a valid one of the same kind.
    pub fn parse_alike(&self, bytes: &'a [u8]) -> Option<Self> {
        let other = Self::parse(self.dialect, self.schema, bytes);
        (other.problems.is_empty() && other.identifier == self.identifier).then_some(other)
    }

    pub fn root(&self) -> &Node<'a> {
        &self.root
    }

    /// Gives up the source's layout.
    pub fn root_mut(&mut self) -> &mut Node<'a> {
        self.patches = None;
        &mut self.root
    }

    /// Changes one number in place, so that even a wrong guess at the rest does no harm.
    pub fn set_cell(&mut self, path: &[usize], index: usize, bits: u64) -> Option<()> {
        let node = self.root.descend_mut(path)?;
        let (at, is_inline) = (node.at, node.has_form(Form::Inline));
        let data = node.data_mut()?;
        data.set_cell(index, bits)?;
        let width = usize::from(data.element.scalar.width());
        let first = match at {
            0 => None,
            _ if is_inline => Some(at),
            _ => Source::new(self.source).follow(at).ok().map(|start| start + 4),
        };
        match (first, &mut self.patches) {
            (Some(first), Some(patches)) => {
                patches.extend((first + index * width..).zip(bits.to_le_bytes()).take(width));
            }
            _ => self.patches = None,
        }
        Some(())
    }

    fn layout(&self) -> Layout<'_> {
        Layout::new(&self.root, self.identifier, self.has_size_prefix, self.tail)
    }
}

/// Undoes a change that declines halfway.
fn whole<'a>(edit: &mut Edit<'a>, change: impl FnOnce(&mut Edit<'a>) -> Option<()>) -> Option<()> {
    let before = edit.tree.clone();
    change(edit).or_else(|| {
        edit.tree = before;
        None
    })
}

impl<'a> Tree<'a> for Buffer<'a> {
    type Within<'b>
        = Buffer<'b>
    where
        'a: 'b;
    type Place = Place;
    type Cut = Cut;

    fn copy<'b>(&self) -> Buffer<'b>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        let Some(patches) = &self.patches else { return self.layout().write(sink) };
        let mut written = 0;
        for (&at, &byte) in patches {
            sink.put(&self.source[written..at]);
            sink.put(&[byte]);
            written = at + 1;
        }
        sink.put(&self.source[written..]);
    }

    fn write_within(&self, max_len: usize, out: &mut Vec<u8>) -> Result<(), Declined> {
        let layout = self.patches.is_none().then(|| self.layout());
        if layout.as_ref().map_or(self.source.len(), Layout::file_len) > max_len {
            return Err(Declined::TooLarge);
        }
        out.clear();
        match layout {
            Some(layout) => layout.write(out),
            None => self.write(out),
        }
        Ok(())
    }

    fn problems(&self) -> Vec<String> {
        self.problems.clone()
    }

    fn fields(&self, fields: &mut Fields) {
        describe::fields(self, fields);
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        self.root.walk(|_, site| (site.role, site.node.length(), site.node.fault).hash(hasher));
    }

    fn apply(edit: &mut Edit<'a>, strategy: usize) -> Option<()> {
        whole(edit, |edit| (edit.tree.dialect.apply)(edit, strategy))
    }

    fn visit<'t>(&'t self, visit: impl FnMut(Place, Held<'t>)) {
        substitute::visit(self, visit);
    }

    fn weight(place: Place) -> u64 {
        place.weight
    }

    fn substitute(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
        substitute::substitute(edit, place, comparison)
    }

    fn repair(edit: &mut Edit<'a>, repair: &Repair) -> Option<()> {
        whole(edit, |edit| (edit.tree.dialect.repair)(edit, repair))
    }

    fn cuts(&self) -> Vec<Cut> {
        [(self.dialect.cuts)(self), smaller::cuts(self)].concat()
    }

    fn cut(&mut self, cut: &Cut) -> Option<()> {
        cut.make(self)
    }

    fn cut_down(&self, max_len: usize) -> Option<Result<Vec<u8>, CutError>> {
        (self.source.len() > max_len).then(|| (self.dialect.cut_down)(self, max_len))?.map(Ok)
    }
}
