//! Going over every node, and choosing one.

use super::data::Form;
use super::node::Node;
use super::schema::{Slot, Type};
use crate::Rng;

/// A node with its surroundings.
#[derive(Clone, Copy)]
pub struct Site<'t, 'a> {
    pub node: &'t Node<'a>,
    pub parent: Option<&'t Node<'a>>,
    /// Nodes with the same role have the same type, in this file or another of its schema.
    pub role: u64,
    pub parent_role: u64,
}

/// Whether two fields are a union's tag and its value. Without a schema, any number before a
/// table may be a tag.
fn form_a_union(table: &Node<'_>, tag: &Node<'_>, value: &Node<'_>) -> bool {
    table.is_table()
        && usize::from(tag.slot) + 1 == usize::from(value.slot)
        && match table.kind() {
            Some(kind) => matches!(kind.slots()[usize::from(tag.slot)].holds, Type::Tag(_)),
            None => tag.has_form(Form::Inline) && value.is_table(),
        }
}

impl<'t, 'a> Site<'t, 'a> {
    pub fn is_field(&self) -> bool {
        self.parent.is_some_and(Node::is_table)
    }

    pub fn declared(&self) -> Option<&'static Slot> {
        self.parent?.kind()?.slots().get(usize::from(self.node.slot))
    }

    /// A tag decides how the next field is read, so it must not change alone.
    pub fn is_tag(&self) -> bool {
        if let Some(slot) = self.declared() {
            return matches!(slot.holds, Type::Tag(_));
        }
        self.parent.is_some_and(|table| {
            let next = table.field(usize::from(self.node.slot) + 1);
            next.is_some_and(|value| form_a_union(table, self.node, value))
        })
    }

    /// The tag, if this is the value of a union.
    pub fn tag(&self) -> Option<u64> {
        let table = self.parent?;
        let tag = table.field(usize::from(self.node.slot).checked_sub(1)?)?;
        form_a_union(table, tag, self.node).then(|| tag.data()?.cell(0))?
    }

    fn child(&self, node: &'t Node<'a>) -> Self {
        let mut child = Self { node, parent: Some(self.node), role: 0, parent_role: self.role };
        let owner = self.node.kind().map_or(self.role, |kind| kind.index as u64);
        let tag = if node.has_form(Form::Inline) { None } else { child.tag() };
        let step = u64::from(node.slot) | tag.unwrap_or(0) << 16;
        child.role =
            (owner.rotate_left(29) ^ step).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        child
    }

    fn walk(self, path: &mut Vec<usize>, visit: &mut impl FnMut(&[usize], Self)) {
        visit(path, self);
        for (index, node) in self.node.children().iter().enumerate() {
            path.push(index);
            self.child(node).walk(path, visit);
            path.pop();
        }
    }
}

impl<'a> Node<'a> {
    /// Shows each node before its children, with the indices that lead to it.
    pub fn walk<'t>(&'t self, mut visit: impl FnMut(&[usize], Site<'t, 'a>)) {
        let root = Site { node: self, parent: None, role: 0, parent_role: u64::MAX };
        root.walk(&mut Vec::with_capacity(16), &mut visit);
    }

    /// A random node among those that `suits` accepts.
    pub fn choose<'t>(
        &'t self,
        rng: &mut Rng,
        suits: impl Fn(Site<'t, 'a>) -> bool,
    ) -> Option<(Vec<usize>, Site<'t, 'a>)> {
        let (mut chosen, mut seen) = (None, 0);
        self.walk(|path, site| {
            if suits(site) {
                seen += 1;
                if rng.u32(..seen) == 0 {
                    chosen = Some((path.to_vec(), site));
                }
            }
        });
        chosen
    }
}
