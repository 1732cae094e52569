//! Reading an archive by its directory. Members are taken in file order, so none can overlap.

use std::rc::Rc;

use super::end::{Directory, End};
use super::member::{ALIGNMENT, HAS_DESCRIPTOR, PADDING};
use super::record::{CENTRAL, Field, LOCAL, Record};
use super::{MAX_INFLATED, MAX_MEMBERS, Member, Zip};
use crate::shared::claim::Claim;

fn starts_at(bytes: &[u8], at: u64, signature: &[u8]) -> bool {
    bytes.get(at as usize..).is_some_and(|rest| rest.starts_with(signature))
}

/// The lengths of the data and of the descriptor that `rest` starts with. Of the sizes that the
/// records state, the one after which the next member begins is believed.
fn lengths(rest: &[u8], local: &Record<'_>, central: &Record<'_>) -> (usize, usize) {
    let has_descriptor = local.get(Field::Flags) & HAS_DESCRIPTOR != 0;
    let descriptors: &[u64] = if has_descriptor { &[16, 24, 12, 20] } else { &[0] };
    let stated = central.get(Field::PackedSize);
    let sizes = [stated, local.get(Field::PackedSize), central.get(Field::Size)];
    let fits = |(size, descriptor): &(u64, u64)| {
        let end = size.saturating_add(*descriptor);
        end == rest.len() as u64 || starts_at(rest, end, LOCAL)
    };
    let mut pairs =
        sizes.into_iter().flat_map(|size| descriptors.iter().map(move |&len| (size, len)));
    let (size, descriptor) = pairs.find(fits).unwrap_or((stated.min(rest.len() as u64), 0));
    (size as usize, descriptor as usize)
}

/// The member at or after `cursor`, which moves past it.
fn member<'a>(data: &'a [u8], cursor: &mut usize, central: Record<'a>) -> Option<Member<'a>> {
    let stated = central.get(Field::Offset);
    let start = if starts_at(data, *cursor as u64, LOCAL) { *cursor } else { stated as usize };
    let gap = data.get(*cursor..start)?;
    let local = Record::parse(&data[start..], LOCAL)?;
    let packed_at = start + local.bytes.len();
    let rest = &data[packed_at..];
    let (packed, descriptor) = lengths(rest, &local, &central);
    *cursor = packed_at + packed + descriptor;
    Some(Member {
        gap,
        packed: rest[..packed].into(),
        descriptor: rest[packed..packed + descriptor].into(),
        offset: Claim::new(stated, start as u64),
        aligned: (packed_at as u64).is_multiple_of(ALIGNMENT) && local.has_extra(PADDING),
        inflated: None,
        local,
        central,
    })
}

impl<'a> Zip<'a> {
    pub fn parse(file: &'a [u8]) -> Self {
        let Some((body, mut end)) = End::find(file) else {
            return Self { unread_members: file, ..Self::default() };
        };
        let by_length =
            end.stated("directory length").filter_map(|len| (body.len() as u64).checked_sub(len));
        let start = (end.stated("directory offset").chain(by_length))
            .find(|&at| starts_at(body, at, CENTRAL))
            .unwrap_or(body.len() as u64);
        let (data, mut entries) = body.split_at(start as usize);
        let len = entries.len() as u64;
        let (mut members, mut cursor, mut allowance) = (Vec::new(), 0, MAX_INFLATED);
        while members.len() < MAX_MEMBERS
            && let Some(central) = Record::parse(entries, CENTRAL)
            && let Some(mut member) = member(data, &mut cursor, central)
        {
            entries = &entries[member.central.bytes.len()..];
            if member.is_deflated() && member.size() <= allowance {
                allowance -= member.size();
                member.inflated = Some(Rc::default());
            }
            members.push(member);
        }
        end.hold_against(Directory { entries: members.len() as u64, start, len });
        Self { members, unread_members: &data[cursor..], unread_entries: entries, end: Some(end) }
    }
}
