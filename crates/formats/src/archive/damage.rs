//! Strategies that break one thing in the zip container.

use std::rc::Rc;

use super::strategies::restyle;
use super::{Edit, MAGIC};
use crate::shared::claim::Claim;
use crate::shared::integers::{boundary, wrong};
use crate::shared::{one_in, pick};
use crate::tree::Tree;
use crate::zip::{Field, Member};

/// Damage that changes what a member reads as is kept from pickles and code, where it could spell
/// a name that no strategy may introduce.
pub fn holds_data(member: &Member<'_>) -> bool {
    !member.name().ends_with(b"pkl") && !member.name().ends_with(b".py")
}

fn misstate(edit: &mut Edit<'_>, fields: &[Field]) -> Option<()> {
    let index = edit.member(|_| true)?;
    let (member, field) = (&mut edit.tree.zip.members[index], pick(edit.rng, fields));
    // The parent shares what is inflated, so that must not happen under a wrong size.
    _ = member.content();
    let value = wrong(edit.rng, member.central.get(field), member.central.slot(field)?.1);
    match edit.rng.u8(..3) {
        0 => member.central.set(field, value),
        1 if member.descriptor.is_empty() => member.local.set(field, value),
        _ => member.state(field, value),
    }
    Some(())
}

pub fn checksum(edit: &mut Edit<'_>) -> Option<()> {
    misstate(edit, &[Field::Crc])
}

pub fn size(edit: &mut Edit<'_>) -> Option<()> {
    misstate(edit, &[Field::Size, Field::PackedSize])
}

fn wrong_claim(edit: &mut Edit<'_>, width: u8) -> Claim {
    match edit.rng.bool() {
        true => Claim::OffBy(pick(edit.rng, &[-46, -4, -1, 1, 2, 30, 64])),
        false => Claim::Fixed(boundary(edit.rng, width)),
    }
}

pub fn offset(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.member(|_| true)?;
    let (_, width) = edit.tree.zip.members[index].central.slot(Field::Offset)?;
    edit.tree.zip.members[index].offset = wrong_claim(edit, width);
    Some(())
}

pub fn length(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.member(holds_data)?;
    let member = &mut edit.tree.zip.members[index];
    let field = pick(edit.rng, &[Field::NameLen, Field::ExtraLen, Field::CommentLen]);
    let is_local = field != Field::CommentLen && edit.rng.bool();
    let record = if is_local { &mut member.local } else { &mut member.central };
    record.set(field, wrong(edit.rng, record.get(field), 2));
    // Padding it anew would mend the header.
    member.aligned = false;
    Some(())
}

pub fn total(edit: &mut Edit<'_>) -> Option<()> {
    let totals = &edit.tree.zip.end.as_ref()?.totals;
    let index = edit.rng.usize(..totals.len());
    let width = totals[index].slot.1;
    let claim = wrong_claim(edit, width);
    edit.tree.zip.end.as_mut()?.totals[index].claim = claim;
    Some(())
}

pub fn unsupported(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.member(|_| true)?;
    let member = &mut edit.tree.zip.members[index];
    let flags = member.central.get(Field::Flags);
    let (field, value) = match edit.rng.u8(..3) {
        0 => (Field::Method, pick(edit.rng, &[1, 9, 12, 14, 93, 99, 0xffff])),
        1 => (Field::Flags, flags | 1 << pick(edit.rng, &[0, 5, 6, 13])),
        _ => (Field::Disk, pick(edit.rng, &[1, 2, 0xffff])),
    };
    member.state(field, value);
    Some(())
}

pub fn stream(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.member(|member| holds_data(member) && member.size() > 0)?;
    restyle(edit, index, |rng, style| style.level = Some(rng.u8(..=9)))?;
    let member = &mut edit.tree.zip.members[index];
    let packed = member.packed.to_mut();
    // The block's type and its code tables come first.
    let reach = if edit.rng.bool() { packed.len().min(16) } else { packed.len() };
    let at = edit.rng.usize(..reach);
    if one_in(edit.rng, 4) {
        packed.truncate(at);
    } else {
        packed[at] ^= edit.rng.u8(1..);
    }
    member.state(Field::PackedSize, member.packed.len() as u64);
    member.inflated = Some(Rc::default());
    Some(())
}

pub fn duplicate(edit: &mut Edit<'_>) -> Option<()> {
    let copy = edit.rng.choice(&edit.tree.zip.members)?.clone();
    edit.tree.zip.members.push(copy);
    Some(())
}

pub fn truncate(edit: &mut Edit<'_>) -> Option<()> {
    let len = edit.tree.file_len().min(edit.max_len as u64) as usize;
    // Readers start at the end, so a cut further in tells them nothing new.
    edit.cut_at = Some(edit.rng.choice(MAGIC.len().max(len.saturating_sub(128))..len)?);
    Some(())
}
