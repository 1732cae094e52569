//! NumPy's `.npz`: a zip archive in which every byte belongs to one `.npy` member or to the records.

use super::{Reading, Source, Tensor, inflate::Inflater, npy};
use crate::Unreadable;
use crucible_formats::headers::zip::{
    CENTRAL, Directory, End, Field, LOCAL, Record, records_problem,
};
use std::{collections::HashSet, ops::Range};

/// The closing records, with the longest comment.
const TAIL_LEN: u64 = 76 + 22 + 65_535;
const NAME_IS_UTF8: u64 = 0x800;
const OTHER_NAME: u64 = 0x7075;
const MAX_MEMBERS: usize = 100_000;
const LOCAL_LEN: u64 = 30;
const DEFLATED: u64 = 8;
const HAS_DESCRIPTOR: u64 = 8;
/// Little, because all that is read for a header stays pinned.
const HEADER_STEP: u64 = 256;

#[derive(Clone, Copy)]
pub struct Member {
    pub is_deflated: bool,
    pub crc: u64,
    /// The bytes ahead of the elements, unpacked.
    pub header_len: u64,
}

pub fn read(source: &mut Source, limit: u64) -> Reading<Vec<Tensor>> {
    let tail_at = source.len().saturating_sub(TAIL_LEN);
    let tail = source.pin(tail_at, source.len() - tail_at)?;
    let (before, mut end) = End::find(&tail)
        .ok_or(Unreadable::malformed("it is cut short: the archive has no closing record"))?;
    let start = end.stated("directory offset").next().unwrap_or(0);
    let len = (tail_at + before.len() as u64).checked_sub(start);
    let len = len.ok_or(Unreadable::malformed("its directory lies outside it"))?;
    let directory = source.pin(start, len)?;
    let entries = entries(&directory)?;
    end.hold_against(Directory { entries: entries.len() as u64, start, len });
    if let Some(total) = end.misstated().next() {
        return Err(Unreadable::Malformed(format!("its closing record misstates: {}", total.name)));
    }
    if !end.comment_is_whole() {
        return Err(Unreadable::malformed("it has trailing bytes, or its comment is cut short"));
    }
    let size = entries.iter().fold(0, |sum, entry| entry.get(Field::Size).saturating_add(sum));
    if size > limit {
        return Err(Unreadable::TooLarge { size, limit });
    }
    let mut bounds: Vec<u64> = entries.iter().map(|entry| entry.get(Field::Offset)).collect();
    bounds.push(start);
    if bounds[0] != 0 {
        return Err(Unreadable::malformed("stray bytes lie before its first member"));
    }
    let (mut tensors, mut names) = (Vec::new(), HashSet::new());
    for (entry, bounds) in entries.into_iter().zip(bounds.windows(2)) {
        let name = str::from_utf8(entry.name())
            .map_err(|_| Unreadable::malformed("a member's name is not UTF-8"))?;
        // Python cuts a name at a NUL, reads an unmarked one as CP437, and prefers this extra field.
        let is_unmarked = !name.is_ascii() && entry.get(Field::Flags) & NAME_IS_UTF8 == 0;
        if name.contains('\0') || is_unmarked || entry.has_extra(OTHER_NAME) {
            return Err(Unreadable::malformed("a member's name can be read in two ways"));
        }
        let name = name.strip_suffix(".npy").unwrap_or(name).to_owned();
        if !names.insert(name.clone()) {
            return Err(Unreadable::malformed("the name comes twice").within(Some(&name)));
        }
        let mut tensor = member(source, entry, bounds[0]..bounds[1])
            .map_err(|cause| cause.within(Some(&name)))?;
        tensor.header.name = Some(name);
        tensors.push(tensor);
    }
    Ok(tensors)
}

/// In the order of their members.
fn entries(mut directory: &[u8]) -> Reading<Vec<Record<'_>>> {
    let mut entries = Vec::new();
    while !directory.is_empty() {
        if entries.len() == MAX_MEMBERS {
            return Err(Unreadable::Malformed(format!("it has over {MAX_MEMBERS} members")));
        }
        let entry = Record::parse(directory, CENTRAL)
            .ok_or(Unreadable::malformed("its directory is damaged"))?;
        directory = &directory[entry.bytes.len()..];
        entries.push(entry);
    }
    entries.sort_by_cached_key(|entry| entry.get(Field::Offset));
    Ok(entries)
}

/// The member must fill `space` exactly.
fn member(source: &mut Source, entry: Record<'_>, space: Range<u64>) -> Reading<Tensor> {
    let damaged = || Unreadable::malformed("its local header is damaged");
    let mut local = source.pin(space.start, LOCAL_LEN)?;
    let length = |at: usize| u64::from(u16::from_le_bytes([local[at], local[at + 1]]));
    let name_and_extra = length(26) + length(28);
    local.extend(source.pin(space.start + LOCAL_LEN, name_and_extra)?);
    let local = Record::parse(&local, LOCAL).ok_or_else(damaged)?;
    let start = space.start + local.bytes.len() as u64;
    let (packed, size) = (entry.get(Field::PackedSize), entry.get(Field::Size));
    let stored = start..start.saturating_add(packed);
    let descriptor = match (space.end.checked_sub(stored.end), local.get(Field::Flags)) {
        (Some(0), _) => Vec::new(),
        (Some(len @ (12 | 16 | 20 | 24)), flags) if flags & HAS_DESCRIPTOR != 0 => {
            source.pin(stored.end, len)?
        }
        _ => return Err(Unreadable::malformed("it does not end where the next part begins")),
    };
    let (is_deflated, crc) = (entry.get(Field::Method) == DEFLATED, entry.get(Field::Crc));
    if let Some(problem) = records_problem(local, &descriptor, entry) {
        return Err(Unreadable::Malformed(problem));
    }
    let tensor = if is_deflated {
        let (mut inflater, mut at) = (Inflater::new(packed, HEADER_STEP), start);
        npy::parse(size, |_, len| {
            let mut bytes = vec![0; len as usize];
            inflater.fill(&mut bytes, |packed| {
                packed.copy_from_slice(&source.pin(at, packed.len() as u64)?);
                at += packed.len() as u64;
                Ok(())
            })?;
            Ok(bytes)
        })?
    } else if packed == size {
        npy::parse(size, |at, len| source.pin(start + at, len))?
    } else {
        return Err(Unreadable::malformed("it is stored, and its two sizes differ"));
    };
    let member = Some(Member { is_deflated, crc, header_len: tensor.stored.start });
    Ok(Tensor { stored, member, ..tensor })
}
