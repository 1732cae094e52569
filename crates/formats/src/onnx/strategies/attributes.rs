//! Changes to a node's attributes.

use super::{small_signed, vary};
use crate::onnx::attributes::from_choice;
use crate::onnx::graph::{calls_for, opset_of};
use crate::onnx::operators::Attribute;
use crate::onnx::schema::{attribute, node};
use crate::onnx::tensors::integers;
use crate::protobuf::message::{Message, Value};
use crate::protobuf::tree::Edit;
use crate::shared::floats::plausible;
use crate::shared::{one_in, pick};
use crate::{Action, Repair};

/// What the node's operator has at the imported opset.
fn known(model: &Message<'_>, node: &Message<'_>) -> Vec<&'static Attribute> {
    let opset = opset_of(model, node.text(node::DOMAIN)).unwrap_or(0);
    let calls = calls_for(node.text(node::OPERATOR), opset);
    calls.flat_map(|call| call.attributes_at(opset)).collect()
}

fn remove_named(node: &mut Message<'_>, name: &str) {
    node.remove_children(node::ATTRIBUTE, |held| held.text(attribute::NAME) == name.as_bytes());
}

fn give<'a>(edit: &mut Edit<'a>, path: &[usize], known: &'static Attribute) -> Option<()> {
    let choice = pick(edit.rng, &known.choices);
    let (new, node) = (from_choice(edit.rng, known.name, choice)?, edit.tree.root.at_mut(path)?);
    remove_named(node, known.name);
    node.push(node::ATTRIBUTE, new);
    Some(())
}

pub fn set(edit: &mut Edit<'_>) -> Option<()> {
    edit.draw(|edit| {
        let (path, node) = edit.message_of("Node")?;
        let known = edit.rng.choice(known(&edit.tree.root, &node))?;
        give(edit, &path, known)
    })
}

pub fn value(edit: &mut Edit<'_>) -> Option<()> {
    use attribute::{FLOAT, FLOATS, INT, INTS, STRING, STRINGS};
    let (path, mut held) = edit.message_of("Attribute")?;
    let field = [INT, INTS, FLOAT, FLOATS, STRING, STRINGS].into_iter().find(|&it| held.has(it))?;
    let new: Value<'_> = match field {
        INT | INTS => small_signed(edit.rng).into(),
        FLOAT | FLOATS => (plausible(edit.rng) as f32).into(),
        _ if one_in(edit.rng, 3) => edit.word(&["", "other"], 1).into(),
        _ => scrambled(edit, held.text(field)).into(),
    };
    let mut items: Vec<Value<'_>> = match field {
        INTS => integers(&held, INTS).into_iter().map(Value::from).collect(),
        _ => held.all(field).cloned().collect(),
    };
    match field {
        INT | FLOAT | STRING => items = vec![new],
        _ => vary(edit.rng, &mut items, new),
    }
    held.remove(field);
    edit.put(&path, held.with_all(field, items))
}

/// The text with one of its own characters or of Einsum's put in, or with one taken out.
fn scrambled(edit: &mut Edit<'_>, text: &[u8]) -> Vec<u8> {
    let mut parts: Vec<&[u8]> = text.chunks(1).take(64).collect();
    let symbol = pick(edit.rng, &["...", ",", "->", " ", "i", "Z"]).as_bytes();
    let new = edit.rng.choice(&parts).copied().filter(|_| edit.rng.bool()).unwrap_or(symbol);
    vary(edit.rng, &mut parts, new);
    parts.concat()
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let chosen = edit.site(|site| site.holds("Attribute"))?;
    let (node, at) = chosen.place();
    edit.tree.root.at_mut(node)?.fields_mut().remove(at);
    Some(())
}

/// A key is an attribute, and `value` names the operator, or is empty for any.
pub fn repair(edit: &mut Edit<'_>, repair: &Repair) -> Option<()> {
    let name = repair.name.as_bytes();
    let chosen = edit.site(|site| {
        site.field.value.message().filter(|_| site.holds("Node")).is_some_and(|node| {
            let has = node.children(node::ATTRIBUTE).any(|it| it.text(attribute::NAME) == name);
            has == (repair.action == Action::RemoveKey)
                && (repair.value.is_empty() || node.text(node::OPERATOR) == repair.value.as_bytes())
        })
    })?;
    match repair.action {
        Action::RemoveKey => remove_named(edit.tree.root.at_mut(&chosen.path)?, &repair.name),
        Action::AddKey => {
            let known = known(&edit.tree.root, chosen.field.value.message()?);
            give(edit, &chosen.path, known.into_iter().find(|it| it.name == repair.name)?)?;
        }
        _ => return None,
    }
    Some(())
}
