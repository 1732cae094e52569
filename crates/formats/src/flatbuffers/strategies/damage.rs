//! Strategies that break one thing on purpose and leave the rest in order.

use super::structure::remove_where_required;
use crate::flatbuffers::node::{Fault, MAX_DEPTH};
use crate::flatbuffers::schema::{Kind, Member, Type};
use crate::flatbuffers::walk::Site;
use crate::flatbuffers::{Edit, Form, Node};
use crate::shared::{pick, pick_index};

/// Around the limits of a signed and an unsigned word, alone and times a small element size.
const HUGE: &[u32] =
    &[0x1000_0000, 0x2000_0000, 0x3fff_fffc, 0x4000_0000, 0x7fff_fffc, 0x8000_0000, 0xffff_fffc];

fn spoil(edit: &mut Edit<'_>, fault: Fault, suits: impl Fn(Site<'_, '_>) -> bool) -> Option<()> {
    edit.node(suits)?.fault = Some(fault);
    Some(())
}

fn has_an_offset(site: Site<'_, '_>) -> bool {
    !site.node.has_form(Form::Inline)
}

pub fn wild_offset(edit: &mut Edit<'_>) -> Option<()> {
    let offset = edit.rng.choice(HUGE).filter(|_| edit.rng.u8(..4) > 0).copied();
    spoil(edit, Fault::Offset(offset.unwrap_or(0)), has_an_offset)
}

pub fn cycle(edit: &mut Edit<'_>) -> Option<()> {
    spoil(edit, Fault::Cycle, |site| site.node.is_table() && site.parent.is_some())
}

pub fn misalign(edit: &mut Edit<'_>) -> Option<()> {
    let fault = Fault::Skew(edit.rng.u8(1..4));
    spoil(edit, fault, has_an_offset)
}

pub fn length(edit: &mut Edit<'_>) -> Option<()> {
    let huge = Fault::Length(pick(edit.rng, HUGE) | pick(edit.rng, &[0, 1, 3]));
    let fault = pick(edit.rng, &[Fault::Overrun, huge]);
    spoil(edit, fault, |site| site.node.length().is_some())
}

pub fn unterminated(edit: &mut Edit<'_>) -> Option<()> {
    spoil(edit, Fault::Unterminated, |site| site.node.has_form(Form::Text))
}

pub fn vtable(edit: &mut Edit<'_>) -> Option<()> {
    let fault = match edit.rng.bool() {
        true => Fault::Vtable(pick(edit.rng, &[0x7fff_fffc, 0x8000_0000, 0xffff_ffff])),
        false => Fault::VtableLength(pick(edit.rng, &[1, 5, 0xfffe, 0xffff])),
    };
    spoil(edit, fault, |site| site.node.is_table())
}

pub fn place(edit: &mut Edit<'_>) -> Option<()> {
    let fault = Fault::Place(pick(edit.rng, &[1, 0x7fff, 0xfff8, 0xffff]));
    let is_wide = |node: &Node<'_>| node.data().is_none_or(|data| data.element.align > 1);
    spoil(edit, fault, |site| site.is_field() && (has_an_offset(site) || is_wide(site.node)))
}

/// Prefers a member that takes one of the value's numbers for an offset.
pub fn confuse(edit: &mut Edit<'_>) -> Option<()> {
    let schema = edit.tree.schema?;
    let (path, tag) = edit.tree.root().choose(edit.rng, |site| site.is_tag())?;
    let members = schema.members(tag.node.data()?.element.names?);
    let fields = tag.parent?.field(usize::from(tag.node.slot) + 1).map_or(&[][..], Node::children);
    let misreads = |member: &Member| {
        let Type::Table(index) = member.holds else { return true };
        let slots = Kind { schema, index }.slots();
        let mut numbers = fields.iter().filter(|field| field.has_form(Form::Inline));
        numbers.any(|field| {
            slots.get(usize::from(field.slot)).is_some_and(|slot| slot.holds.inline().is_none())
        })
    };
    let index = pick_index(edit.rng, members, misreads);
    let index = index.or_else(|| edit.rng.choice(0..members.len()))?;
    edit.tree.set_cell(&path, 0, members[index].value as u64)
}

pub fn drop_required(edit: &mut Edit<'_>) -> Option<()> {
    remove_where_required(edit, true)
}

pub fn nest(edit: &mut Edit<'_>) -> Option<()> {
    let own_slot = |table: &Node<'_>| {
        let kind = table.kind()?;
        let is_own = |holds| holds == Type::Table(kind.index) || holds == Type::Tables(kind.index);
        let slot = kind.slots().iter().position(|slot| is_own(slot.holds))?;
        Some((slot, kind.slots()[slot].holds == Type::Tables(kind.index)))
    };
    let max_len = edit.max_len;
    let table = edit.node(|site| own_slot(site.node).is_some())?;
    let ((slot, is_list), mut shell) = (own_slot(table)?, table.clone());
    let slots = shell.kind()?.slots();
    shell.children_mut()?.retain(|field| slots[usize::from(field.slot)].required);
    if table.height() > 2 * MAX_DEPTH || shell.least_len() > max_len / MAX_DEPTH {
        return None;
    }
    for _ in 0..MAX_DEPTH {
        let inner = std::mem::replace(table, shell.clone()).placed(0, 0);
        table.put(slot, if is_list { Node::list(vec![inner]) } else { inner })?;
    }
    Some(())
}
