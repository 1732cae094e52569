//! A tree for people to read. Tensor data stays unread here too.

use serde_json::{Value as Json, json};

use super::array::Array;
use super::tree::Tree;
use super::value::{Kind, Number, Value};
use super::write::offsets;
use crate::fields::Fields;
use crate::shared::claim::Claim;
use crate::shared::text::{fingerprint, printable};
use crate::shared::wire::ByteOrder;

const SHOWN_ELEMENTS: usize = 8;
/// Arrays inside more arrays than this show no elements, which keeps a summary short.
const SHOWN_DEPTH: usize = 2;

pub fn describe(tree: &Tree<'_>) -> Json {
    let metadata = tree.entries.iter().map(|entry| {
        let value = value_json(&entry.value, 0);
        json!({ "key": printable(&entry.key), "type": entry.value.kind(), "value": value })
    });
    let tensors = tree.tensors.iter().zip(offsets(tree)).map(|(tensor, offset)| {
        json!({
            "name": printable(&tensor.name),
            "type": tensor.kind.to_string(),
            "shape": *tensor.shape,
            "offset": tensor.offset.stated(offset),
            "bytes": tensor.stored,
        })
    });
    json!({
        "version": tree.version,
        "byte_order": tree.order,
        "alignment": tree.alignment(),
        "metadata": metadata.collect::<Json>(),
        "tensors": tensors.collect::<Json>(),
        "trailing_bytes": tree.tail.len(),
    })
}

fn value_json(value: &Value<'_>, depth: usize) -> Json {
    match value {
        Value::Number(number) => {
            // JSON has no infinity or NaN, so those stay text.
            let text = number_text(*number);
            serde_json::from_str(&text).unwrap_or(Json::String(text))
        }
        Value::String(text) => printable(text).into(),
        Value::Array(array) => {
            let first = array.iter().take(shown_elements(depth));
            let first: Json = first.map(|element| value_json(&element, depth + 1)).collect();
            json!({ "element_type": array.element, "length": array.len, "first": first })
        }
    }
}

pub fn fields(tree: &Tree<'_>, fields: &mut Fields) {
    let mut add = |path: String, value: String| fields.add(path, value);
    add("version".into(), tree.version.to_string());
    add("byte order".into(), format!("{:?}", tree.order).to_lowercase());
    // Counts and offsets follow from the rest, so they are news only when they are wrong.
    for (path, claim, actual) in [
        ("stated key count", tree.key_count, tree.entries.len()),
        ("stated tensor count", tree.tensor_count, tree.tensors.len()),
    ] {
        if claim != Claim::TRUE {
            add(path.into(), claim.stated(actual as u64).to_string());
        }
    }
    for entry in &tree.entries {
        add(printable(&entry.key), typed_text(&entry.value));
    }
    for (tensor, offset) in tree.tensors.iter().zip(offsets(tree)) {
        let mut text = format!("{} {:?}", tensor.kind, &*tensor.shape);
        if tensor.offset != Claim::TRUE {
            text += &format!(" at offset {}", tensor.offset.stated(offset));
        }
        if tensor.size().is_some_and(|size| size != tensor.stored) {
            text += &format!(" with {} bytes of data", tensor.stored);
        }
        add(format!("tensor {}", printable(&tensor.name)), text);
    }
    if !tree.tail.is_empty() {
        add("trailing bytes".into(), tree.tail.len().to_string());
    }
}

/// The usual types go without saying; any other is named, so that a change of type shows.
fn typed_text(value: &Value<'_>) -> String {
    let name = |kind: Kind| format!("{kind:?}").to_lowercase();
    let text = value_text(value, 0);
    match (value, value.kind()) {
        (Value::Array(array), _) => format!("{} × {} {text}", array.len, name(array.element)),
        (_, Kind::U32 | Kind::F32 | Kind::Bool | Kind::String) => text,
        (_, kind) => format!("{text} ({})", name(kind)),
    }
}

fn value_text(value: &Value<'_>, depth: usize) -> String {
    match value {
        Value::Number(number) => number_text(*number),
        Value::String(text) => format!("\"{}\"", printable(text)),
        Value::Array(array) => {
            let first = array.iter().take(shown_elements(depth));
            let mut parts: Vec<_> = first.map(|element| value_text(&element, depth + 1)).collect();
            if parts.len() < array.len {
                // Equal arrays get equal fingerprints in either byte order.
                let encoded = Array::new(ByteOrder::Little, array.element, array.iter());
                parts.push(format!("… {}", fingerprint(&encoded.body)));
            }
            format!("[{}]", parts.join(", "))
        }
    }
}

fn shown_elements(depth: usize) -> usize {
    if depth < SHOWN_DEPTH { SHOWN_ELEMENTS } else { 0 }
}

fn number_text(number: Number) -> String {
    match number.kind {
        Kind::F32 => format!("{:?}", number.float() as f32),
        Kind::F64 => format!("{:?}", number.float()),
        Kind::Bool if number.bits <= 1 => (number.bits == 1).to_string(),
        kind if kind.is_signed() => (number.integer().unwrap_or(0) as i64).to_string(),
        _ => number.bits.to_string(),
    }
}
