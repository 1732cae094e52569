//! Why a message is not well formed, on the wire or by its schema.

use super::message::{Field, Message, Value};
use super::packed;
use super::parse::MAX_DEPTH;
use super::schema::{Declared, Kind, Label, MessageType, Schema};
use super::tree::Tree;
use super::varint::{self, MAX_PREFIX_WIDTH};
use super::write::{END_GROUP, START_GROUP, VARINT};
use crate::shared::claim::Claim;

const MAX_LISTED: usize = 32;

pub fn problems(tree: &Tree<'_>) -> Vec<String> {
    let mut found = Vec::new();
    check(tree.schema, &tree.root, tree.schema.root_type(), &mut found);
    found
}

fn check(
    schema: &Schema,
    message: &Message<'_>,
    of_type: Option<&MessageType>,
    found: &mut Vec<String>,
) {
    let owner = of_type.map_or("a message", |of_type| &of_type.name);
    let note = |found: &mut Vec<String>, problem: String| {
        found.extend((found.len() < MAX_LISTED).then_some(problem));
    };
    for field in message.fields() {
        let declared = of_type.and_then(|of_type| of_type.field(field.number));
        if let Some(flaw) = flaw(field, declared) {
            note(found, format!("field {} of {owner} {flaw}", field.number));
        }
        if let Some(inner) = field.value.message() {
            check(schema, inner, schema.type_in(declared), found);
        }
    }
    for declared in of_type.iter().flat_map(|of_type| &of_type.fields) {
        if declared.label == Label::Required && !message.has(declared.number) {
            note(found, format!("{owner} lacks the required field {}", declared.name));
        }
    }
    if !message.unread().is_empty() {
        let (len, why) = (message.unread().len(), why_unread(message.unread()));
        note(found, format!("the last {len} bytes of {owner} cannot be read: {why}"));
    }
}

fn flaw(field: &Field<'_>, declared: Option<&Declared>) -> Option<String> {
    if field.length != Claim::TRUE {
        let len = field.value.delimited_len()?;
        return Some(format!("states {} bytes, and has {len}", field.length.stated(len)));
    }
    let declared = declared?;
    let (actual, wanted) = (field.value.wire_type(), declared.kind.wire_type());
    match (&field.value, &declared.kind) {
        (Value::Bytes(bytes), _) if declared.may_be_packed() => {
            (!packed::is_whole(wanted, bytes)).then(|| "is a packed list that is cut short".into())
        }
        (Value::Bytes(bytes), Kind::Utf8) => {
            str::from_utf8(bytes).is_err().then(|| "is not UTF-8".into())
        }
        (Value::Bytes(_), Kind::Message(_)) => Some(format!("nests over {MAX_DEPTH} deep")),
        _ => (actual != wanted).then(|| format!("has wire type {actual}, not {wanted}")),
    }
}

fn why_unread(mut unread: &[u8]) -> String {
    match varint::read(&mut unread, MAX_PREFIX_WIDTH).map(|(tag, _)| (tag >> 3, tag & 7)) {
        None | Some((0x2000_0000.., _)) => "a tag is cut short or too long".into(),
        Some((0, _)) => "a field has the number 0".into(),
        Some((_, START_GROUP)) => format!("a group does not end, or nests over {MAX_DEPTH} deep"),
        Some((_, END_GROUP)) => "a group ends that did not start".into(),
        Some((_, wire_type @ 6..)) => format!("there is no wire type {wire_type}"),
        Some((_, VARINT)) => "a varint is cut short or too long".into(),
        Some(_) => "a value or its length is cut short or too long".into(),
    }
}
