//! The named ways to change JSON whose meaning is unknown.

use super::file::{BOM, Json};
use super::node::{MAX_DEPTH, Node, Value};
use super::syntax::is_well_formed;
use super::{Plain, damage, random, spelling};
use crate::shared::splice::random_run;
use crate::shared::{one_in, pick};
use crate::tree::strategies;

type Edit<'a> = crate::tree::Edit<'a, Json<'a, Plain>>;

strategies! {
    "json" for<'a> Json<'a, Plain>;
    "value.number", number, KEEPS, 12,
        "Move a number a little, or set it to a limit or an unusual spelling";
    "value.string", string, KEEPS, 12,
        "Edit a string, or replace it with a word that the target uses";
    "value.replace", replace, KEEPS, 8,
        "Replace a value with one of any type";
    "value.copy", copy, KEEPS, 6,
        "Replace a value with another of the file's";
    "value.wrap", wrap, KEEPS, 3,
        "Put a value into arrays or objects, up to the depth limit";
    "value.hoist", hoist, KEEPS, 1,
        "Replace a list with one of its items";
    "item.add", add, KEEPS, 14,
        "Add an element, or a member with a name that the target looked up";
    "item.remove", remove, KEEPS, 5,
        "Remove a run of elements or members";
    "item.repeat", repeat, KEEPS, 4,
        "Repeat an element or a member, up to 257 times";
    "item.rename", rename, KEEPS, 4,
        "Edit a member's name";
    "spelling.order", |edit| spelling::swap_members(&mut edit.tree.root, edit.rng), KEEPS, 2,
        "Swap two members";
    "spelling.space", |edit| spelling::space(&mut edit.tree.root, edit.rng), KEEPS, 2,
        "Change the white space around a value";
    "spelling.escapes", |edit| spelling::escapes(&mut edit.tree.root, edit.rng), KEEPS, 3,
        "Spell characters as escapes";
    "spelling.bom", byte_order_mark, KEEPS, 1,
        "Add or remove the byte order mark";
    "syntax.word", |edit| damage::word(&mut edit.tree.root, edit.rng), BREAKS, 2,
        "Write a number or a literal that JSON does not have";
    "syntax.string", |edit| damage::string(&mut edit.tree.root, edit.rng), BREAKS, 2,
        "Put a bad escape, a control character or bad UTF-8 into a string";
    "syntax.punctuation", |edit| damage::punctuation(&mut edit.tree.root, edit.rng), BREAKS, 2,
        "Drop or add a comma, a colon or a bracket";
    "syntax.nest", |edit| damage::nest(&mut edit.tree.root, edit.rng), BREAKS, 1,
        "Nest lists up to 1,025 deep";
    "syntax.trailing", trailing, BREAKS, 1,
        "Put something after the value";
    "syntax.truncate", |edit| edit.truncate(1), BREAKS, 1,
        "Cut the file short";
    "crossover.value", crossover, KEEPS, 8,
        "Take a value from another file, in the place of one with the same name if there is one";
}

/// A word that the target uses, or else `text` after an edit.
fn other_text(edit: &mut Edit<'_>, text: &[u8]) -> Vec<u8> {
    let learnt = match edit.rng.u8(..4) {
        0 => edit.dictionary.dotted_word(edit.rng),
        1 | 2 => edit.dictionary.plain_word(edit.rng),
        _ => None,
    };
    learnt.map_or_else(|| random::edited_text(edit.rng, text), Into::into)
}

fn number(edit: &mut Edit<'_>) -> Option<()> {
    let value = &mut edit.tree.root.pick_mut(edit.rng, |node| node.value.is_number())?.value;
    let nearby = random::nearby(edit.rng, value).filter(|_| edit.rng.bool());
    *value = nearby.unwrap_or_else(|| random::number(edit.rng));
    Some(())
}

fn string(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.tree.root.pick(edit.rng, |node| node.value.is_string())?;
    let text = edit.tree.root.at(&path)?.value.text()?.into_owned();
    edit.tree.root.at_mut(&path)?.value = Value::string(other_text(edit, &text));
    Some(())
}

fn replace(edit: &mut Edit<'_>) -> Option<()> {
    let any = one_in(edit.rng, 4);
    let node = edit.tree.root.pick_mut(edit.rng, |node| any || !node.has_items())?;
    node.value = random::value(edit.rng, 2);
    Some(())
}

fn copy(edit: &mut Edit<'_>) -> Option<()> {
    let root = &mut edit.tree.root;
    let value = root.at(&root.pick(edit.rng, |_| true)?)?.value.clone();
    root.pick_mut(edit.rng, |node| !node.has_items())?.value = value;
    Some(())
}

fn wrap(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.tree.root.pick(edit.rng, |_| true)?;
    let value = &mut edit.tree.root.at_mut(&path)?.value;
    for _ in 0..pick(edit.rng, &[1, 1, 2, 17, 33, MAX_DEPTH - path.len()]) {
        let inner = value.clone();
        *value =
            if edit.rng.bool() { Value::array([inner]) } else { Value::object([("a", inner)]) };
    }
    Some(())
}

fn hoist(edit: &mut Edit<'_>) -> Option<()> {
    let node = edit.tree.root.pick_mut(edit.rng, Node::has_items)?;
    node.value = edit.rng.choice(node.value.items())?.value.clone();
    Some(())
}

fn add(edit: &mut Edit<'_>) -> Option<()> {
    let word = random::text(edit.rng);
    let name = other_text(edit, &word);
    let list = &mut edit.tree.root.pick_mut(edit.rng, |node| node.value.is_list())?.value;
    let sibling = edit.rng.choice(list.items()).filter(|_| one_in(edit.rng, 3));
    let value = sibling.map_or_else(|| random::value(edit.rng, 1), |item| item.value.clone());
    let item = if list.is_object() { Node::member(name, value) } else { value.into() };
    let items = list.items_mut()?;
    items.insert(edit.rng.usize(..=items.len()), item);
    Some(())
}

fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let items = edit.tree.root.pick_mut(edit.rng, Node::has_items)?.value.items_mut()?;
    items.drain(random_run(edit.rng, items.len(), 3)?);
    Some(())
}

fn repeat(edit: &mut Edit<'_>) -> Option<()> {
    let items = edit.tree.root.pick_mut(edit.rng, Node::has_items)?.value.items_mut()?;
    let item = edit.rng.choice(&*items)?.clone();
    let room = edit.max_len / (item.written_len() as usize + 1);
    items.extend(std::iter::repeat_n(item, pick(edit.rng, &[1, 1, 2, 16, 64, 257]).min(room)));
    Some(())
}

fn rename(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.tree.root.pick(edit.rng, |node| node.key.is_some())?;
    let old = edit.tree.root.at(&path)?.name()?.into_owned();
    let name = other_text(edit, &old);
    edit.tree.root.at_mut(&path).map(|member| member.rename(&name))
}

fn byte_order_mark(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.bom = if edit.tree.bom.is_empty() { BOM } else { &[] };
    Some(())
}

fn trailing(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.trailing = damage::trailing(edit.rng);
    Some(())
}

fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let (donor, root) = (Json::<Plain>::parse(edit.donor?).root, &mut edit.tree.root);
    let piece =
        donor.at(&donor.pick(edit.rng, |_| true)?).filter(|it| is_well_formed(&it.value))?;
    let namesake = piece.name().and_then(|name| root.pick(edit.rng, |node| node.is_named(&name)));
    let path = namesake.or_else(|| root.pick(edit.rng, |node| !node.has_items()))?;
    root.at_mut(&path)?.value = piece.value.clone();
    Some(())
}
