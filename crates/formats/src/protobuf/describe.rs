//! A message as a flat list, with paths such as `graph.node[0].op_type`.

use foldhash::HashMap;

use super::message::{Message, Value};
use super::packed;
use super::schema::{Declared, Kind, MessageType, Schema};
use super::tree::Tree;
use crate::fields::Fields;
use crate::shared::claim::Claim;
use crate::shared::text::{printable, summary};

const SHOWN_NUMBERS: usize = 8;

pub fn fields(tree: &Tree<'_>, fields: &mut Fields) {
    list(tree.schema, (&tree.root, tree.schema.root_type()), "", fields);
}

fn list(
    schema: &Schema,
    (message, of_type): (&Message<'_>, Option<&MessageType>),
    prefix: &str,
    fields: &mut Fields,
) {
    let mut seen = HashMap::<u32, usize>::default();
    for field in message.fields() {
        if fields.is_full() {
            return;
        }
        let declared = of_type.and_then(|of_type| of_type.field(field.number));
        let mut path = match declared {
            Some(declared) => format!("{prefix}{}", declared.name),
            None => format!("{prefix}{}", field.number),
        };
        let earlier = seen.entry(field.number).or_default();
        if *earlier > 0 || declared.is_some_and(Declared::is_repeated) {
            path += &format!("[{earlier}]");
        }
        *earlier += 1;
        if let Some(len) = field.value.delimited_len().filter(|_| field.length != Claim::TRUE) {
            fields.add(format!("{path} (stated length)"), field.length.stated(len));
        }
        if (field.tag_width, field.varint_width) != (0, 0) {
            let widths = format!("tag {}, varint {}", field.tag_width, field.varint_width);
            fields.add(format!("{path} (padded widths)"), widths);
        }
        match field.value.message() {
            Some(inner) if inner.encoded_len() == 0 => fields.add(path, "{}"),
            Some(inner) => list(schema, (inner, schema.type_in(declared)), &(path + "."), fields),
            None => fields.add(path, show(&field.value, declared)),
        }
    }
    if !message.unread().is_empty() {
        fields.add(format!("{prefix}(unread)"), summary(message.unread()));
    }
}

fn number(bits: u64, kind: Option<&Kind>) -> String {
    match kind {
        Some(Kind::Float) => format!("{:?}", f32::from_bits(bits as u32)),
        Some(Kind::Double) => format!("{:?}", f64::from_bits(bits)),
        Some(Kind::Bool) if bits <= 1 => (bits == 1).to_string(),
        _ => (bits as i64).to_string(),
    }
}

fn show(value: &Value<'_>, declared: Option<&Declared>) -> String {
    let (kind, bytes) = (declared.map(|it| &it.kind), value.bytes().unwrap_or_default());
    match (value.integer(), declared) {
        (Some(bits), _) => number(bits, kind),
        (_, Some(declared)) if declared.may_be_packed() => {
            let mut numbers = packed::unpack(declared.kind.wire_type(), bytes);
            let mut shown: Vec<_> =
                numbers.by_ref().take(SHOWN_NUMBERS).map(|bits| number(bits, kind)).collect();
            shown.extend(numbers.next().map(|_| format!("… ({})", summary(bytes))));
            format!("[{}]", shown.join(", "))
        }
        _ if matches!(kind, Some(Kind::Data | Kind::Message(_))) => summary(bytes),
        _ => format!("\"{}\"", printable(bytes)),
    }
}
