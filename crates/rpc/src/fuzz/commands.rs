//! Strategies on the order of commands, their handles, their clients and their fields.

use super::edit::{Buffer, Edit};
use crate::{
    profile::{Address, Tail},
    script::{CLIENTS, Step},
};

/// Commands that name a buffer, of which a version may lack some.
const USES: [&str; 7] = [
    "buffer_get_base",
    "buffer_clear",
    "set_tensor",
    "get_tensor",
    "copy_tensor",
    "init_tensor",
    "memset_tensor",
];

fn insert_from(edit: &mut Edit<'_>, first: usize, step: Step) -> usize {
    let at = edit.place_from(first);
    edit.steps.insert(at, step);
    at
}

fn use_of(edit: &mut Edit<'_>, name: &str, buffer: Buffer) -> Option<Step> {
    let mut step = edit.plausible(name, buffer)?;
    if edit.profile.command(name)?.tail == Tail::Data {
        let size = edit.rng.u64(..=buffer.size.min(64));
        step.message.bytes.extend((0..size).map(|_| edit.rng.u8(..)));
    }
    Some(step)
}

fn any_use(edit: &mut Edit<'_>, buffer: Buffer) -> Option<Step> {
    let name = edit.pick(&USES)?;
    use_of(edit, name, buffer)
}

pub fn insert(edit: &mut Edit<'_>) -> Option<()> {
    let command = edit.rng.choice(&edit.profile.commands).filter(|it| it.tail != Tail::Graph)?;
    let buffer = edit.any_buffer()?;
    let step = use_of(edit, &command.name, buffer)?;
    insert_from(edit, buffer.ready, step);
    Some(())
}

pub fn allocate(edit: &mut Edit<'_>) -> Option<()> {
    let after = edit.step_where(|step| step.command.is_some())?;
    let size = edit.rng.u64(..=1 << 16) >> edit.rng.u32(..16);
    edit.allocate(edit.steps[after].client, size, after + 1).map(drop)
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let at = edit.step_where(|_| true)?;
    edit.steps.remove(at);
    Some(())
}

pub fn repeat(edit: &mut Edit<'_>) -> Option<()> {
    let at = edit.step_where(|_| true)?;
    let step = edit.steps[at].clone();
    insert_from(edit, at + 1, step);
    Some(())
}

pub fn reorder(edit: &mut Edit<'_>) -> Option<()> {
    let at = edit.step_where(|_| true)?;
    let step = edit.steps.remove(at);
    edit.steps.insert(edit.rng.usize(..=edit.steps.len()), step);
    Some(())
}

pub fn splice(edit: &mut Edit<'_>) -> Option<()> {
    let donor = (edit.donor)().filter(|donor| donor.len() > 1)?;
    // Without its handshake, and mostly with the allocations that its later steps need.
    let first = if edit.rng.bool() { 1 } else { edit.rng.usize(1..donor.len()) };
    let at = edit.place_from(1);
    edit.steps.splice(at..at, donor.into_iter().skip(first));
    Some(())
}

pub fn use_after_free(edit: &mut Edit<'_>) -> Option<()> {
    let buffer = edit.any_buffer()?;
    let free = edit.request_on(buffer.client, "free_buffer", buffer.handle)?;
    let later = match edit.rng.u8(..4) {
        0 => free.clone(),
        1 => edit.request(buffer.client, "graph_recompute")?,
        _ => any_use(edit, buffer)?,
    };
    let at = insert_from(edit, buffer.ready, free);
    insert_from(edit, at + 1, later);
    Some(())
}

pub fn retarget(edit: &mut Edit<'_>) -> Option<()> {
    let (at, view) =
        edit.request_where(|view| view.places().any(|it| it.field.address.is_some()))?;
    let slots = view.places().flat_map(|place| place.slots());
    let slots: Vec<_> =
        slots.filter(|it| matches!(it.address, Some(Address::Buffer | Address::Data))).collect();
    let (slot, buffer) = (edit.pick(&slots)?, edit.any_buffer()?);
    let right =
        if slot.address == Some(Address::Buffer) { Some(buffer.handle) } else { buffer.base };
    let handle = edit.pick(&[right, right, right, Some(buffer.handle), buffer.base, None])?;
    let near = edit.number(slot, buffer.size);
    let added = edit.pick(&[0, 0, near])?;
    edit.steps[at].message.point(slot, handle, added);
    Some(())
}

pub fn other_client(edit: &mut Edit<'_>) -> Option<()> {
    let buffer = edit.any_buffer()?;
    let client = (buffer.client + edit.rng.u8(1..CLIENTS)) % CLIENTS;
    let step = any_use(edit, Buffer { client, ..buffer })?;
    let at = insert_from(edit, buffer.ready, step);
    let before = edit.steps[..at].iter().rfind(|step| step.client == client);
    if before.is_none_or(|step| step.command.is_none()) {
        edit.steps.insert(at, edit.request(client, "hello")?);
    }
    Some(())
}

pub fn reconnect(edit: &mut Edit<'_>) -> Option<()> {
    let after = edit.step_where(|step| step.command.is_some())?;
    let client = edit.steps[after].client;
    let steps = [Step::close(client), edit.request(client, "hello")?];
    edit.steps.splice(after + 1..after + 1, steps);
    Some(())
}

pub fn field(edit: &mut Edit<'_>) -> Option<()> {
    let (at, view) = edit.request_where(|view| view.places().next().is_some())?;
    let of_request = !view.command.request.fields.is_empty() && edit.rng.bool();
    let places: Vec<_> = view.places().filter(|it| it.tensor.is_none() || !of_request).collect();
    let place = edit.rng.choice(&places)?;
    let slot = edit.rng.choice(place.slots())?;
    edit.change(at, slot);
    Some(())
}

pub fn length(edit: &mut Edit<'_>) -> Option<()> {
    let at = edit.step_where(|step| step.command.is_some())?;
    let size = edit.steps[at].message.bytes.len();
    let shorter = edit.rng.usize(..=size);
    let size = edit.pick(&[shorter, size.saturating_sub(1), size + 1, size + 8])?;
    edit.steps[at].message.resize(size);
    Some(())
}

pub fn number(edit: &mut Edit<'_>) -> Option<()> {
    let at = edit.step_where(|step| step.command.is_some())?;
    edit.steps[at].command = Some(edit.rng.usize(..edit.profile.commands.len() + 3) as u8);
    Some(())
}

pub fn cut(edit: &mut Edit<'_>) -> Option<()> {
    let at = edit.step_where(|step| step.command.is_some())?;
    let mut bytes = edit.steps[at].on_the_wire(&[0; 256]);
    bytes.truncate(edit.rng.usize(1..bytes.len()));
    edit.steps[at] = Step { message: bytes.into(), ..Step::close(edit.steps[at].client) };
    Some(())
}
