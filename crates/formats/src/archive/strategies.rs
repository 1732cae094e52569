//! Other ways to store the same members.

use super::Edit;
use crate::Rng;
use crate::shared::text::random_word;
use crate::shared::{one_in, pick};
use crate::zip::{Descriptor, End, Field, Member, Style, extra_field};

/// A `strategies!` table for an archive: the given rows, then those for the container.
macro_rules! archive_strategies {
    ($prefix:literal; $($rows:tt)*) => {
        use $crate::archive::{damage as zip_damage, strategies as zip};
        $crate::tree::strategies! {
            $prefix for<'a> $crate::archive::Archive<'a>;
            $($rows)*
            "zip.method", zip::method, KEEPS, 5,
                "Store a member, or deflate it at some level";
            "zip.descriptor", zip::descriptor, KEEPS, 2,
                "State a member's sizes before its data, or after it";
            "zip.zip64", zip::zip64, KEEPS, 3,
                "Switch a member or the directory to or from 64-bit sizes";
            "zip.align", zip::align, KEEPS, 1,
                "Add or drop the padding that aligns a member's data";
            "zip.extra", zip::extra, KEEPS, 2,
                "Add an extra field or a comment";
            "zip.attributes", zip::attributes, KEEPS, 2,
                "Change a member's time, attributes or needed version";
            "zip.reorder", zip::reorder, KEEPS, 1,
                "Swap two members";
            "zip.bad_checksum", zip_damage::checksum, BREAKS, 1,
                "Misstate a member's checksum";
            "zip.bad_size", zip_damage::size, BREAKS, 2,
                "Misstate a member's size, in one record or in all";
            "zip.bad_offset", zip_damage::offset, BREAKS, 1,
                "Misstate where a member is";
            "zip.bad_length", zip_damage::length, BREAKS, 1,
                "Misstate the length of a name, an extra field or a comment";
            "zip.bad_total", zip_damage::total, BREAKS, 2,
                "Misstate the directory's place, length, entries or disk";
            "zip.unsupported", zip_damage::unsupported, BREAKS, 1,
                "State an unknown method, encryption or another disk";
            "zip.bad_stream", zip_damage::stream, BREAKS, 3,
                "Deflate a member that holds data, and corrupt the stream";
            "zip.duplicate", zip_damage::duplicate, BREAKS, 1,
                "Repeat a member";
            "zip.truncate", zip_damage::truncate, BREAKS, 1,
                "Cut the archive short";
        }
    };
}
pub(crate) use archive_strategies;

pub fn restyle(
    edit: &mut Edit<'_>,
    index: usize,
    change: impl FnOnce(&mut Rng, &mut Style),
) -> Option<()> {
    let member = &edit.tree.zip.members[index];
    let content = member.content().filter(|content| content.len() <= edit.max_len)?;
    let mut style = member.style();
    change(edit.rng, &mut style);
    edit.tree.zip.members[index] = Member::new(member.name(), content.into(), style)?;
    Some(())
}

fn restyle_any(edit: &mut Edit<'_>, change: impl FnOnce(&mut Rng, &mut Style)) -> Option<()> {
    let index = edit.member(|_| true)?;
    restyle(edit, index, change)
}

pub fn method(edit: &mut Edit<'_>) -> Option<()> {
    restyle_any(edit, |rng, style| {
        style.level = (style.level.is_none() || rng.bool()).then(|| rng.u8(..=9));
    })
}

pub fn descriptor(edit: &mut Edit<'_>) -> Option<()> {
    restyle_any(edit, |rng, style| {
        style.descriptor = pick(rng, &[Descriptor::Absent, Descriptor::Signed, Descriptor::Bare]);
    })
}

pub fn zip64(edit: &mut Edit<'_>) -> Option<()> {
    if !one_in(edit.rng, 3) {
        return restyle_any(edit, |_, style| style.zip64 ^= true);
    }
    let end = edit.tree.zip.end.as_mut()?;
    *end = End::new(!end.zip64, end.comment());
    Some(())
}

pub fn align(edit: &mut Edit<'_>) -> Option<()> {
    restyle_any(edit, |_, style| style.aligned ^= true)
}

pub fn extra(edit: &mut Edit<'_>) -> Option<()> {
    /// Times, Unix owners, NTFS times, and an id that nobody has.
    const IDS: &[u64] = &[0x5455, 0x7875, 0x000a, 0xcafe];
    let index = edit.member(|_| true)?;
    let text = random_word(edit.rng).repeat(pick(edit.rng, &[1, 1, 1, 4, 80]));
    let field = extra_field(pick(edit.rng, IDS), &text);
    let Member { local, central, .. } = &mut edit.tree.zip.members[index];
    match edit.rng.u8(..4) {
        0 => *central = central.with(central.name(), central.extra(), &text)?,
        1 => {
            let end = edit.tree.zip.end.as_mut()?;
            *end = End::new(end.zip64, &text);
        }
        choice => {
            let record = if choice == 2 { local } else { central };
            let extra = [&field, record.extra()].concat();
            *record = record.with(record.name(), &extra, record.comment())?;
        }
    }
    Some(())
}

pub fn attributes(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.member(|_| true)?;
    let (field, value) = match edit.rng.u8(..3) {
        0 => (Field::Time, edit.rng.u64(..1 << 32)),
        1 => (Field::Attributes, (0o100_000 | edit.rng.u64(..0o1000)) << 16 | edit.rng.u64(..8)),
        _ => (Field::Version, pick(edit.rng, &[10, 20, 45, 46, 63])),
    };
    edit.tree.zip.members[index].state(field, value);
    Some(())
}

pub fn reorder(edit: &mut Edit<'_>) -> Option<()> {
    let (one, other) = (edit.member(|_| true)?, edit.member(|_| true)?);
    (one != other).then(|| edit.tree.zip.members.swap(one, other))
}
