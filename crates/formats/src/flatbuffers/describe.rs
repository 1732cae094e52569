//! A buffer as a list of fields.

use super::buffer::Buffer;
use super::data::{Data, Form, Scalar};
use super::node::{Body, Node};
use super::schema::Schema;
use crate::fields::Fields;
use crate::shared::text::{printable, summary};

const SHOWN_NUMBERS: usize = 16;

pub fn fields(buffer: &Buffer<'_>, fields: &mut Fields) {
    if buffer.has_size_prefix {
        fields.add("(size prefix)", "present");
    }
    if let Some(identifier) = buffer.identifier {
        fields.add("(identifier)", printable(&identifier));
    }
    add(buffer.schema, "", buffer.root(), fields);
    if !buffer.tail.is_empty() {
        fields.add("(trailing)", summary(buffer.tail));
    }
}

fn add(schema: Option<&Schema>, path: &str, node: &Node<'_>, fields: &mut Fields) {
    let mut own = |value: String| fields.add(if path.is_empty() { "(root)" } else { path }, value);
    match (&node.body, node.fault) {
        (_, Some(fault)) => own(format!("damaged: {fault:?}")),
        (Body::Data(data), _) => own(shown(schema, data)),
        (Body::List(items), _) => own(format!("{} elements", items.len())),
        (Body::Table(_, children), _) if children.is_empty() => own("{}".into()),
        (Body::Table(..), _) => {}
    }
    let dot = if path.is_empty() { "" } else { "." };
    for (index, child) in node.children().iter().enumerate() {
        if fields.is_full() {
            return;
        }
        let path = match node.kind() {
            Some(kind) => format!("{path}{dot}{}", kind.slots()[usize::from(child.slot)].name),
            None if node.is_list() => format!("{path}[{index}]"),
            None => format!("{path}{dot}#{}", child.slot),
        };
        add(schema, &path, child, fields);
    }
}

fn shown(schema: Option<&Schema>, data: &Data<'_>) -> String {
    let number = |bits: u64| {
        let named = || schema?.member(data.element.names?, bits as i64);
        match (named(), data.element.scalar) {
            (Some(member), _) => member.name.clone(),
            (_, Scalar::Bool) if bits < 2 => (bits == 1).to_string(),
            (_, Scalar::Signed(_)) => (bits as i64).to_string(),
            (_, Scalar::Float(4)) => format!("{:?}", f32::from_bits(bits as u32)),
            (_, Scalar::Float(_)) => format!("{:?}", f64::from_bits(bits)),
            _ => bits.to_string(),
        }
    };
    let numbers = || data.cells().map(number).collect::<Vec<_>>().join(", ");
    match (data.form, data.cell_count()) {
        (Form::Text, _) => format!("\"{}\"", printable(&data.bytes)),
        (Form::Inline, 1) => numbers(),
        (_, ..=SHOWN_NUMBERS) => format!("[{}]", numbers()),
        _ => summary(&data.bytes),
    }
}
