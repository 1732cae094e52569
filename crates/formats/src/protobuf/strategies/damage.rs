//! Strategies that break one thing on purpose and leave the rest in order.

use crate::protobuf::message::Value;
use crate::protobuf::parse::MAX_DEPTH;
use crate::protobuf::site::Path;
use crate::protobuf::tree::Edit;
use crate::protobuf::write::{self, END_GROUP, START_GROUP, VARINT};
use crate::protobuf::{packed, varint};
use crate::shared::claim::Claim;
use crate::shared::pick;

/// A message whose damage can be seen. A guessed one that is damaged is just bytes.
fn known_message(edit: &mut Edit<'_>) -> Path {
    let (path, of_type) = edit.message();
    if of_type.is_some() { path } else { Path::new() }
}

fn end_with(edit: &mut Edit<'_>, bytes: Vec<u8>) -> Option<()> {
    let path = known_message(edit);
    edit.tree.root.at_mut(&path)?.set_unread(bytes);
    Some(())
}

pub fn length(edit: &mut Edit<'_>) -> Option<()> {
    let path = known_message(edit);
    let fields = edit.tree.root.at_mut(&path)?.fields_mut();
    let at = fields.iter().rposition(|field| field.value.wire_type() == write::DELIMITED)?;
    let left = fields[at + 1..].iter().map(|field| field.encoded_len()).sum::<u64>();
    let len = fields[at].value.delimited_len()?;
    let stated = pick(edit.rng, &[0, 0, i32::MAX as u64, u32::MAX.into(), u64::MAX]);
    fields[at].length = Claim::new(stated.max(len + left + edit.rng.u64(1..=4)), len);
    Some(())
}

pub fn tag(edit: &mut Edit<'_>) -> Option<()> {
    let number = edit.rng.u32(1..16);
    let wire_type = pick(edit.rng, &[VARINT, START_GROUP, END_GROUP, 6, 7]);
    let tag = write::tag(if wire_type == VARINT { 0 } else { number }, wire_type);
    end_with(edit, packed::pack(VARINT, [tag]))
}

pub fn value(edit: &mut Edit<'_>) -> Option<()> {
    let chosen = edit.site(|site| site.declared.is_some()).filter(|_| edit.rng.bool());
    let Some(chosen) = chosen else {
        let endless = [0xff; varint::MAX_WIDTH as usize];
        return end_with(edit, [&[write::tag(1, VARINT) as u8][..], &endless, &[1]].concat());
    };
    let number = chosen.field.value.integer().unwrap_or(1);
    edit.tree.root.field_mut(&chosen.path)?.value = match chosen.declared?.kind.wire_type() {
        VARINT => Value::Fixed64(number),
        _ => Value::Varint(number),
    };
    Some(())
}

pub fn nest(edit: &mut Edit<'_>) -> Option<()> {
    let depth = pick(edit.rng, &[MAX_DEPTH + 1, 2 * MAX_DEPTH, 10 * MAX_DEPTH]);
    let halves = [START_GROUP, END_GROUP].map(|half| vec![write::tag(15, half) as u8; depth]);
    end_with(edit, halves.concat())
}

pub fn truncate(edit: &mut Edit<'_>) -> Option<()> {
    let fields = edit.tree.root.fields();
    let at = edit.rng.choice(0..fields.len())?;
    let start = fields[..at].iter().map(|field| field.encoded_len()).sum::<u64>();
    edit.cut_at = Some((start + edit.rng.u64(1..fields[at].encoded_len())) as usize);
    Some(())
}
