//! Why an archive is not well formed.

use std::collections::HashSet;

use super::member::{DEFLATED, HAS_DESCRIPTOR, STORED};
use super::record::{Field, Record, read};
use super::{MAX_INFLATED, MAX_MEMBERS, Member, Zip};
use crate::shared::claim::Claim;
use crate::shared::text::printable;

/// Longer members are taken on trust, so that a large model's tensors stay unread.
const MAX_CHECKSUMMED: usize = 1 << 20;
/// Encryption of three kinds, and patch data.
const UNREADABLE_FLAGS: u64 = 0x2061;

fn disagreement(member: &Member<'_>) -> Option<Field> {
    [Field::Method, Field::Crc, Field::PackedSize, Field::Size].into_iter().find(|&field| {
        let described = member.descriptor_slot(field).and_then(|it| read(&member.descriptor, it));
        described.unwrap_or_else(|| member.local.get(field)) != member.central.get(field)
    })
}

fn record_problem(member: &Member<'_>, packed_len: u64) -> Option<String> {
    let Member { local, central, .. } = member;
    let whole_extras: usize = central.extra_fields().map(|(_, _, body)| 4 + body.len()).sum();
    let lacks_descriptor =
        local.get(Field::Flags) & HAS_DESCRIPTOR != 0 && member.descriptor.is_empty();
    let faults = [
        (member.offset != Claim::TRUE, "its offset is misstated"),
        (!member.gap.is_empty(), "stray bytes lie before it"),
        (local.name() != central.name(), "its local header has another name"),
        (central.get(Field::Disk) != 0, "it is on another disk"),
        (central.get(Field::Flags) & UNREADABLE_FLAGS != 0, "it is encrypted or a patch"),
        (![STORED, DEFLATED].contains(&central.get(Field::Method)), "its method is unknown"),
        (whole_extras != central.extra().len(), "an extra field is cut short"),
        (lacks_descriptor, "its data descriptor is missing"),
        (central.get(Field::PackedSize) != packed_len, "its packed size is wrong"),
    ];
    let fault = faults.into_iter().find(|(holds, _)| *holds).map(|(_, fault)| fault.into());
    fault.or_else(|| disagreement(member).map(|field| format!("its records disagree on {field:?}")))
}

/// What is wrong with the records around a member's data, which has the length that they state.
pub fn records_problem<'a>(
    local: Record<'a>,
    descriptor: &'a [u8],
    central: Record<'a>,
) -> Option<String> {
    let packed_len = central.get(Field::PackedSize);
    let member = Member {
        gap: &[],
        local,
        packed: Default::default(),
        descriptor: descriptor.into(),
        central,
        offset: Claim::TRUE,
        aligned: false,
        inflated: None,
    };
    record_problem(&member, packed_len)
}

fn content_problem(member: &Member<'_>) -> Option<String> {
    if member.is_deflated() && member.inflated.is_none() {
        return Some(format!("it passes the limit of {MAX_INFLATED} inflated bytes an archive"));
    }
    let Some(content) = member.content() else {
        return Some("it does not inflate to its stated size".into());
    };
    if content.len() as u64 != member.size() {
        return Some(format!("it has {} bytes, not {}", content.len(), member.size()));
    }
    let is_intact = content.len() > MAX_CHECKSUMMED
        || u64::from(crc32fast::hash(content)) == member.central.get(Field::Crc);
    (!is_intact).then(|| "its checksum is wrong".into())
}

impl Zip<'_> {
    pub fn problems(&self) -> Vec<String> {
        let Some(end) = &self.end else {
            return vec!["the record that ends an archive is missing".into()];
        };
        let (mut problems, mut names) = (Vec::new(), HashSet::new());
        for member in &self.members {
            let repeated = (!names.insert(member.name())).then(|| "its name is taken".into());
            let problem = repeated
                .or_else(|| record_problem(member, member.packed.len() as u64))
                .or_else(|| content_problem(member));
            problems.extend(problem.map(|it| format!("member {}: {it}", printable(member.name()))));
        }
        let unread = self.unread_members.len() + self.unread_entries.len();
        if unread > 0 && self.members.len() == MAX_MEMBERS {
            problems.push(format!("more members than the limit of {MAX_MEMBERS}"));
        } else if unread > 0 {
            problems.push(format!("{unread} bytes belong to no member that can be read"));
        }
        problems.extend(end.misstated().map(|total| format!("misstated: {}", total.name)));
        if !end.comment_is_whole() {
            problems.push("the archive's comment does not end with the file".into());
        }
        problems
    }
}
