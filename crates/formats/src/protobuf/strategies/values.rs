//! Changes to one field's value.

use std::borrow::Cow;

use crate::Rng;
use crate::protobuf::message::Value;
use crate::protobuf::packed::{pack, unpack};
use crate::protobuf::schema::{Declared, Kind};
use crate::protobuf::site::Site;
use crate::protobuf::tree::Edit;
use crate::shared::floats::{FloatLayout, plausible};
use crate::shared::splice::{random_run, replaced};
use crate::shared::{integers, one_in, pick, text};

/// The bytes as a value, made UTF-8 where the field asks for that.
pub fn suited<'a>(bytes: Cow<'a, [u8]>, declared: Option<&Declared>) -> Value<'a> {
    match declared.map(|declared| &declared.kind) {
        Some(Kind::Utf8) => String::from_utf8_lossy(&bytes).into_owned().into_bytes().into(),
        _ => Value::Bytes(bytes),
    }
}

/// Changes a number that stands alone or in a packed list.
fn change_number(edit: &mut Edit<'_>, change: fn(&mut Rng, u64, &Kind) -> u64) -> Option<()> {
    let chosen = edit.site(|site| site.field.value.integer().is_some() || site.is_list())?;
    let value = &mut edit.tree.root.field_mut(&chosen.path)?.value;
    let kind = match (chosen.declared, &*value) {
        (Some(declared), _) => &declared.kind,
        (_, Value::Fixed32(_)) if edit.rng.bool() => &Kind::Float,
        (_, Value::Fixed64(_)) if edit.rng.bool() => &Kind::Double,
        _ => &Kind::Integer,
    };
    match value.integer() {
        Some(number) => value.set_integer(change(edit.rng, number, kind)),
        None => {
            let mut numbers: Vec<_> = unpack(kind.wire_type(), value.bytes()?).collect();
            let number = edit.rng.choice(&mut numbers)?;
            *number = change(edit.rng, *number, kind);
            *value = pack(kind.wire_type(), numbers).into();
        }
    }
    Some(())
}

pub fn near(edit: &mut Edit<'_>) -> Option<()> {
    change_number(edit, |rng, number, kind| match kind {
        Kind::Bool => u64::from(number == 0),
        Kind::Enum(values) => pick(rng, values),
        Kind::Float => (plausible(rng) as f32).to_bits().into(),
        Kind::Double => plausible(rng).to_bits(),
        _ if one_in(rng, 6) => !number,
        _ => integers::near(rng, number),
    })
}

pub fn boundary(edit: &mut Edit<'_>) -> Option<()> {
    change_number(edit, |rng, _, kind| match kind {
        Kind::Float => FloatLayout::F32.special(rng),
        Kind::Double => FloatLayout::F64.special(rng),
        _ => integers::boundary(rng, 8),
    })
}

pub fn string(edit: &mut Edit<'_>) -> Option<()> {
    let chosen = edit.site(|site| site.is_text())?;
    let new = match edit.dictionary.plain_word(edit.rng).filter(|_| edit.rng.bool()) {
        Some(word) => word.into(),
        None => text::edited(edit.rng, chosen.field.value.bytes()?).into(),
    };
    edit.tree.root.field_mut(&chosen.path)?.value = suited(new, chosen.declared);
    Some(())
}

pub fn bytes(edit: &mut Edit<'_>) -> Option<()> {
    let max_len = edit.max_len;
    let chosen = edit.site(|site| {
        site.field.value.bytes().is_some_and(|bytes| bytes.len() <= max_len)
            && (site.is_list() || matches!(site.kind(), None | Some(Kind::Data)))
    })?;
    let (old, rng) = (chosen.field.value.bytes()?, &mut *edit.rng);
    let run = random_run(rng, old.len(), 8).unwrap_or(0..0);
    let len = if rng.bool() { run.len() } else { rng.usize(..=8) };
    let noise: Vec<u8> = (0..len).map(|_| rng.u8(..) >> rng.u8(..8)).collect();
    let mut new = replaced(old, run, &noise);
    if let Some(list) = chosen.declared.filter(|declared| declared.may_be_packed()) {
        new = pack(list.kind.wire_type(), unpack(list.kind.wire_type(), &new));
    }
    edit.tree.root.field_mut(&chosen.path)?.value = new.into();
    Some(())
}

pub fn copy(edit: &mut Edit<'_>) -> Option<()> {
    let source = edit.site(|_| true)?;
    let kind = source.declared.map(|declared| &declared.kind);
    let is_packed = source.field.value.bytes().is_some()
        && source.declared.is_some_and(Declared::may_be_packed);
    let suits = |site: &Site<'_, '_, '_>| {
        site.kind() == kind
            && site.field.value.wire_type() == source.field.value.wire_type()
            && site.path != source.path
            && (!is_packed || site.is_list())
    };
    let target = edit.site(suits)?;
    edit.tree.root.field_mut(&target.path)?.value = source.field.value;
    Some(())
}
