//! From steps to text that reads back as the same requests.

use crate::{
    Profile, Script,
    message::{Message, Slot},
    profile::{Address, Command, Tail},
    script::Step,
    view::{Place, View},
};

pub fn step_name(profile: &Profile, step: &Step) -> String {
    match step.command.map(|number| (number, profile.numbered(number))) {
        None => "close".into(),
        Some((_, Some(command))) => command.name.clone(),
        Some((number, None)) => format!("command_{number}"),
    }
}

/// A view that loses nothing: each link is alone in an address field that text can link.
fn faithful_view<'p>(profile: &'p Profile, step: &Step) -> Option<View<'p>> {
    let view = View::of(profile, step)?;
    let linkable = view.places().filter(|it| it.field.width == 8 && it.field.name != "nodes");
    let linked = linkable.flat_map(|it| it.slots()).filter(|&it| step.message.handle(it).is_some());
    (linked.count() == step.message.links.len()).then_some(view)
}

/// The fields that are not zero, each with the index of its tensor.
fn assignments(profile: &Profile, step: &Step) -> Vec<(Option<usize>, String, String)> {
    let message = &step.message;
    let Some(view) = faithful_view(profile, step) else {
        let raw = (None, "raw".into(), hex::encode(&message.bytes));
        let links = message.links.iter().map(|&(offset, _)| {
            (None, format!("@{offset}"), element(message, Slot::plain(offset, 8)))
        });
        let is_plain_close = step.command.is_none() && message.bytes.is_empty();
        return [raw].into_iter().chain(links).filter(|_| !is_plain_close).collect();
    };
    let assignment = |place: Place<'_>| {
        Some((place.tensor, place.field.name.clone(), value(profile, message, &place)?))
    };
    let mut found: Vec<_> = view.places().filter_map(assignment).collect();
    if view.command.tail == Tail::Data {
        let data = hex::encode(&message.bytes[view.command.request.size..]);
        found.insert(found.partition_point(|it| it.0.is_none()), (None, "bytes".into(), data));
    }
    found
}

/// The path and value of each field that is not zero.
pub fn step_fields(profile: &Profile, step: &Step) -> Vec<(String, String)> {
    let view = View::of(profile, step);
    let field = |(tensor, name, value)| match view.as_ref().zip(tensor) {
        Some((view, index)) => (format!("{}.{name}", view.tensor_name(index)), value),
        None => (name, value),
    };
    assignments(profile, step).into_iter().map(field).collect()
}

fn value(profile: &Profile, message: &Message, place: &Place<'_>) -> Option<String> {
    let mut slots: Vec<Slot> = place.slots().collect();
    let is_zero = |slot: &mut Slot| message.get(*slot) == 0 && message.handle(*slot).is_none();
    // The length of a list of nodes is part of the request.
    while place.field.name != "nodes" && slots.pop_if(is_zero).is_some() {}
    let first = message.get(*slots.first()?);
    let mut names = profile.names_of(&place.field.name).into_iter().flatten();
    if let Some((name, _)) = names.find(|&(_, &value)| value == first) {
        return Some(name.clone());
    }
    let letters = slots.iter().map(|&slot| char::from(message.get(slot) as u8));
    if place.field.name == "name" && letters.clone().all(|it| it.is_ascii_graphic() && it != '#') {
        return Some(format!("\"{}\"", String::from_iter(letters)));
    }
    Some(slots.iter().map(|&slot| element(message, slot)).collect::<Vec<_>>().join(","))
}

fn element(message: &Message, slot: Slot) -> String {
    let value = message.get(slot);
    match (message.handle(slot), slot.address) {
        (Some(handle), _) if value == 0 => format!("$h{handle}"),
        (Some(handle), _) => format!("$h{handle}{:+}", value as i64),
        (None, Some(Address::Buffer | Address::Data)) => format!("{value:#x}"),
        (None, _) => value.to_string(),
    }
}

impl Script {
    /// Every step gets `expect=any`, since a script says nothing of what should happen.
    pub fn to_text(&self, profile: &Profile) -> String {
        let mut is_kept = [false; 256];
        self.steps.iter().for_each(|step| is_kept[usize::from(step.keep)] = step.keep != 0);
        let mut text = String::new();
        for step in &self.steps {
            let mut step = step.clone();
            // A handle that no step keeps is zero.
            step.message.links.retain(|link| is_kept[usize::from(link.1)]);
            text += &step_text(profile, &step);
        }
        text
    }
}

fn step_text(profile: &Profile, step: &Step) -> String {
    let (found, view) = (assignments(profile, step), faithful_view(profile, step));
    let words = |tensor: Option<usize>| -> String {
        let own = &found[found.partition_point(|it| it.0 < tensor)..];
        let own = own.iter().take_while(|it| it.0 == tensor);
        own.map(|(_, name, value)| format!(" {name}={value}")).collect()
    };
    let client = char::from(b'a' + step.client);
    let mut text = format!("{client} {}{}", step_name(profile, step), words(None));
    if step.command.is_some() {
        text += " expect=any";
    }
    let usual = step.command.and_then(|it| profile.numbered(it)).and_then(Command::kept_at);
    match step.keep {
        0 => {}
        keep if usual == Some(step.keep_at) => text += &format!(" -> $h{keep}"),
        keep => text += &format!(" -> $h{keep}@{}", step.keep_at),
    }
    for (view, index) in view.iter().flat_map(|it| (0..it.tensors.len()).map(move |at| (it, at))) {
        match words(Some(index)) {
            words if view.nodes.is_some() => text += &format!("\n  tensor:{words}"),
            words if words.is_empty() => {}
            words => text += &format!("\n  {}:{words}", view.tensor_name(index)),
        }
    }
    text + "\n"
}
