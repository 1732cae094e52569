//! Strategies that add, remove and move objects, and so lay the buffer out anew.

use crate::flatbuffers::node::MAX_DEPTH;
use crate::flatbuffers::schema::Type;
use crate::flatbuffers::walk::Site;
use crate::flatbuffers::{Edit, Form, Generator, Node};
use crate::shared::integers::{near, small};

/// Whether the node may lie at the end of this path.
fn fits_below(path: &[usize], node: &Node<'_>) -> bool {
    path.len() + node.height() < MAX_DEPTH
}

/// Cuts a vector or a string short, or repeats its elements.
pub fn resize(edit: &mut Edit<'_>, path: &[usize], length: usize) -> Option<()> {
    let (max_len, is_typed) = (edit.max_len, edit.tree.schema.is_some());
    let node = edit.tree.root_mut().descend_mut(path)?;
    let held = node.length()?;
    if let Some(data) = node.data_mut() {
        // Nothing shows what an empty vector would hold.
        return (is_typed || held > 0).then(|| data.resize(length, max_len))?;
    }
    let each = node.least_len().checked_div(held)?.max(8);
    if length > max_len / each {
        return None;
    }
    let items = node.children_mut()?;
    *items = items.iter().cycle().take(length).cloned().collect();
    Some(())
}

pub fn resize_any(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.path(|site| site.node.is_list() || site.node.has_form(Form::Vector))?;
    let held = edit.tree.root().descend(&path)?.length()? as u64;
    let length = if edit.rng.bool() { near(edit.rng, held) } else { small(edit.rng) };
    resize(edit, &path, length as usize)
}

fn remove(edit: &mut Edit<'_>, suits: impl Fn(Site<'_, '_>) -> bool) -> Option<()> {
    let mut path = edit.path(suits)?;
    let index = path.pop()?;
    edit.tree.root_mut().descend_mut(&path)?.children_mut()?.remove(index);
    Some(())
}

pub fn remove_item(edit: &mut Edit<'_>) -> Option<()> {
    remove(edit, |site| site.parent.is_some_and(Node::is_list))
}

pub fn remove_field(edit: &mut Edit<'_>) -> Option<()> {
    remove_where_required(edit, false)
}

pub fn remove_where_required(edit: &mut Edit<'_>, required: bool) -> Option<()> {
    remove(edit, |site| {
        site.is_field()
            && !site.is_tag()
            && site.declared().is_some_and(|it| it.required) == required
    })
}

pub fn swap_items(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.path(|site| site.node.is_list() && site.node.length() > Some(1))?;
    let items = edit.tree.root_mut().descend_mut(&path)?.children_mut()?;
    let (first, len) = (edit.rng.usize(..items.len()), items.len());
    items.swap(first, (first + edit.rng.usize(1..len)) % len);
    Some(())
}

pub fn borrow_field(edit: &mut Edit<'_>) -> Option<()> {
    let donor = edit.donor.filter(|_| edit.rng.bool()).and_then(|it| edit.tree.parse_alike(it));
    // A union's tag may have been changed, and then equal roles do not mean equal types.
    let kind = |table: &Node<'_>| table.kind().map(|kind| kind.index);
    let lender = donor.unwrap_or_else(|| edit.tree.clone());
    let (path, field) = edit.draw(|edit| {
        let (path, table) = edit.tree.root().choose(edit.rng, |site| site.node.is_table())?;
        let (_, lent) = lender.root().choose(edit.rng, |site| {
            site.parent_role == table.role
                && site.is_field()
                && site.parent.and_then(kind) == kind(table.node)
                && table.node.field(site.node.slot.into()).is_none()
                && !site.is_tag()
                && !is_member(site)
        })?;
        fits_below(&path, lent.node).then(|| (path, lent.node.clone()))
    })?;
    edit.tree.root_mut().descend_mut(&path)?.put(field.slot.into(), field).map(drop)
}

/// Whether it is a union's value, which means nothing without its tag.
fn is_member(site: Site<'_, '_>) -> bool {
    site.tag().is_some() || site.declared().is_some_and(|it| matches!(it.holds, Type::Union(_)))
}

pub fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let donor = edit.tree.parse_alike(edit.donor?)?;
    let (mut path, taken) = edit.draw(|edit| {
        let is_movable = |site: Site<'_, '_>| site.parent.is_some() && !site.is_tag();
        let (_, taken) = donor.root().choose(edit.rng, is_movable)?;
        let path = edit.path(|site| site.role == taken.role && is_movable(site))?;
        fits_below(&path, taken.node).then(|| (path, taken.node.clone()))
    })?;
    let index = path.pop()?;
    let parent = edit.tree.root_mut().descend_mut(&path)?;
    if parent.is_list() && edit.rng.bool() {
        parent.children_mut()?.push(taken);
    } else {
        parent.children_mut()?[index] = taken;
    }
    Some(())
}

/// Gives a random table a new value in a slot that `suits` accepts.
fn fill(edit: &mut Edit<'_>, suits: impl Fn(&Node<'_>, usize, Type) -> bool) -> Option<()> {
    let slots = |table: &Node<'_>| -> Vec<usize> {
        let declared = table.kind().map_or(&[][..], |kind| kind.slots());
        (0..declared.len()).filter(|&slot| suits(table, slot, declared[slot].holds)).collect()
    };
    let path = edit.path(|site| !slots(site.node).is_empty())?;
    let schema = edit.tree.schema?;
    let table = edit.tree.root_mut().descend_mut(&path)?;
    let slot = edit.rng.choice(slots(table))?;
    let depth = path.len() + 1;
    Generator::new(edit.rng, schema, 70, depth + 2).fill(table, slot, depth)
}

pub fn add_field(edit: &mut Edit<'_>) -> Option<()> {
    fill(edit, |table, slot, holds| {
        !matches!(holds, Type::Tag(_) | Type::Unused) && table.field(slot).is_none()
    })
}

pub fn switch_member(edit: &mut Edit<'_>) -> Option<()> {
    fill(edit, |_, _, holds| matches!(holds, Type::Union(_)))
}

pub fn add_item(edit: &mut Edit<'_>) -> Option<()> {
    let (path, site) = edit.tree.root().choose(edit.rng, |site| site.node.is_list())?;
    let holds = match site.declared()?.holds {
        Type::Tables(index) => Type::Table(index),
        _ => Type::Text,
    };
    let depth = path.len();
    let item = Generator::new(edit.rng, edit.tree.schema?, 70, depth + 2).value(holds, depth)?;
    edit.tree.root_mut().descend_mut(&path)?.children_mut()?.push(item);
    Some(())
}
