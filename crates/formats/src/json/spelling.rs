//! Edits that change how a tree is written and nothing that it says.

use super::escape::respelt;
use super::node::{Node, Value};
use crate::Rng;
use crate::shared::{one_in, pick};

pub fn space(root: &mut Node<'_>, rng: &mut Rng) -> Option<()> {
    const SPACES: &[&str] = &["", " ", "\n", "\r\n", "\t", "\r", " \n\t\t ", "\n\n        "];
    let node = root.pick_mut(rng, |_| true)?;
    (node.before, node.after) = (pick(rng, SPACES).as_bytes(), pick(rng, SPACES).as_bytes());
    if let Some(key) = &mut node.key {
        key.colon = pick(rng, &[":", ": ", " : ", "\n:\t"]).as_bytes();
    }
    Some(())
}

pub fn escapes(root: &mut Node<'_>, rng: &mut Rng) -> Option<()> {
    let node = root.pick_mut(rng, |node| node.key.is_some() || node.value.is_string())?;
    let text = match (&mut node.key, &mut node.value) {
        (key, Value::String(text)) if key.is_none() || rng.bool() => text,
        (key, _) => &mut key.as_mut()?.text,
    };
    let odds = pick(rng, &[1, 2, 4]);
    *text = respelt(text, || one_in(rng, odds)).into();
    Some(())
}

/// The members of an object have no order.
pub fn swap_members(root: &mut Node<'_>, rng: &mut Rng) -> Option<()> {
    let has_several = |node: &Node<'_>| node.value.is_object() && node.value.items().len() > 1;
    let members = root.pick_mut(rng, has_several)?.value.items_mut()?;
    let (one, other) = (rng.usize(..members.len()), rng.usize(..members.len()));
    members.swap(one, other);
    Some(())
}
