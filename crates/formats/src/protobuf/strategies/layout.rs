//! Changes to which fields a message has, their order and their encoding.

use crate::protobuf::invent::{Inventor, any_value};
use crate::protobuf::message::{Field, MAX_NUMBER, Message, Value};
use crate::protobuf::packed;
use crate::protobuf::schema::{Declared, Label, MessageType};
use crate::protobuf::tree::Edit;
use crate::protobuf::varint::{MAX_PREFIX_WIDTH, MAX_WIDTH};
use crate::protobuf::write::{FIXED32, VARINT};
use crate::shared::{one_in, pick, pick_index};

pub fn add(edit: &mut Edit<'_>) -> Option<()> {
    let (path, of_type) = edit.message();
    let message = edit.tree.root.at_mut(&path)?;
    let Some(of_type) = of_type else {
        let highest = message.fields().iter().map(|field| field.number).max().unwrap_or(0);
        message.push(edit.rng.u32(1..=highest.min(32) + 4), any_value(edit.rng));
        return Some(());
    };
    let at = pick_index(edit.rng, &of_type.fields, |field| field.label != Label::Sealed)?;
    let declared = &of_type.fields[at];
    let value = Inventor::new(edit.tree.schema, edit.rng, 8).value(declared, 0)?;
    match declared.is_repeated() {
        true => message.push(declared.number, value),
        false => message.set(declared.number, value),
    }
    Some(())
}

pub fn add_unknown(edit: &mut Edit<'_>) -> Option<()> {
    let (path, of_type) = edit.message();
    let number = edit.draw(|edit| {
        let number = pick(edit.rng, &[15, 63, 200, 2047, MAX_NUMBER - 1]) + edit.rng.u32(..2);
        of_type.is_none_or(|of_type| of_type.field(number).is_none()).then_some(number)
    })?;
    let mut value = any_value(edit.rng);
    if one_in(edit.rng, 4) {
        value = Value::Group(Message::of(1, value));
    }
    edit.tree.root.at_mut(&path)?.push(number, value);
    Some(())
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let chosen = edit.site(|site| site.declared.is_none_or(|it| it.label != Label::Required))?;
    let (parent, at) = chosen.place();
    edit.tree.root.at_mut(parent)?.fields_mut().remove(at);
    Some(())
}

pub fn repeat(edit: &mut Edit<'_>) -> Option<()> {
    let chosen = edit.site(|_| true)?;
    let (parent, at) = chosen.place();
    let room = (edit.max_len as u64).checked_sub(edit.tree.root.encoded_len())?;
    let times = pick(edit.rng, &[1, 1, 1, 1, 2, 3, 8, 33]).min(room / chosen.field.encoded_len());
    let copies = std::iter::repeat_n(chosen.field.clone(), times as usize);
    edit.tree.root.at_mut(parent)?.fields_mut().splice(at..at, copies);
    (times > 0).then_some(())
}

pub fn swap(edit: &mut Edit<'_>) -> Option<()> {
    let chosen = edit.site(|site| site.path.last() != Some(&0))?;
    let (parent, at) = chosen.place();
    edit.tree.root.at_mut(parent)?.fields_mut().swap(at, edit.rng.usize(..at));
    Some(())
}

pub fn pack(edit: &mut Edit<'_>) -> Option<()> {
    let chosen = edit.site(|site| {
        let is_number = site.field.value.integer().is_some();
        site.is_list() || is_number && site.declared.is_none_or(Declared::may_be_packed)
    })?;
    let (number, (parent, at)) = (chosen.field.number, chosen.place());
    let message = edit.tree.root.at_mut(parent)?;
    if let Some(list) = chosen.field.value.bytes() {
        let wire_type = chosen.declared?.kind.wire_type();
        let values = packed::unpack(wire_type, list).map(|bits| match wire_type {
            VARINT => Value::Varint(bits),
            FIXED32 => Value::Fixed32(bits as u32),
            _ => Value::Fixed64(bits),
        });
        message.fields_mut().splice(at..=at, values.map(|value| Field::new(number, value)));
    } else {
        let run = message.fields()[at..].iter().take_while(|field| field.number == number);
        let numbers: Vec<_> = run.map_while(|field| field.value.integer()).collect();
        let run = at..at + numbers.len();
        let list = packed::pack(chosen.field.value.wire_type(), numbers);
        message.fields_mut().splice(run, [Field::new(number, list)]);
    }
    Some(())
}

pub fn pad(edit: &mut Edit<'_>) -> Option<()> {
    let chosen = edit.site(|_| true)?;
    let field = edit.tree.root.field_mut(&chosen.path)?;
    match field.value {
        Value::Varint(_) if edit.rng.bool() => field.varint_width = edit.rng.u8(2..=MAX_WIDTH),
        Value::Bytes(_) | Value::Message(_) if edit.rng.bool() => {
            field.varint_width = edit.rng.u8(2..=MAX_PREFIX_WIDTH);
        }
        _ => field.tag_width = edit.rng.u8(2..=MAX_PREFIX_WIDTH),
    }
    Some(())
}

pub fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let source = edit.donor_tree()?.choose(edit.rng, |_| true)?;
    // Without a schema, a field belongs at the depth that it had.
    let is_home = |of_type: Option<&'static MessageType>, depth: usize| match of_type {
        Some(of_type) => (of_type.field(source.field.number).zip(source.declared))
            .is_some_and(|(here, there)| std::ptr::eq(here, there)),
        None => source.declared.is_none() && depth + 1 == source.path.len(),
    };
    let path = match edit
        .site(|it| it.field.value.message().is_some() && is_home(it.inner, it.path.len()))
    {
        Some(home) => home.path,
        None => is_home(edit.tree.schema.root_type(), 0).then(Vec::new)?,
    };
    let (message, Field { number, value, .. }) = (edit.tree.root.at_mut(&path)?, source.field);
    match source.declared.is_none_or(Declared::is_repeated) && edit.rng.bool() {
        true => message.push(number, value),
        false => message.set(number, value),
    }
    Some(())
}
