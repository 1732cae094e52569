//! NumPy's `.npz`: a zip archive of `.npy` files.

use crate::archive::{self, Edit, Layout, is_array};
use crate::npy::{self, Change, Npy};
use crate::shared::elements::{NAMES, tiny_shape};
use crate::shared::text::{printable, random_word};
use crate::tree::{Builtin, Tree};
use crate::zip::{Member, Style, Zip};
use crate::{Action, Repair, Seed};

pub static NPZ: Builtin = Builtin {
    name: "npz",
    extension: "npz",
    recognizes: |bytes| archive::open(bytes).is_some_and(|zip| zip.members.iter().any(is_array)),
    strategies: STRATEGIES,
    starter_seeds: || {
        let arrays = npy::generate::starter_seeds;
        vec![seed("stored", Style::PLAIN, arrays()), seed("deflated", Style::DEFLATED, arrays())]
    },
    other_seeds: || {
        vec![seed("zip64", Style { zip64: true, ..Style::PLAIN }, npy::generate::other_seeds())]
    },
    parse: |bytes| archive::parse(&NPZ, &LAYOUT, bytes),
};

static LAYOUT: Layout = Layout { problems, apply, repair, tidy: |_| (), cap };

npy::strategies::array_strategies! {
    [archive::strategies::archive_strategies] on_some_array, ["npz";]
    "member.add", add, KEEPS, 5,
        "Add an array with a usual name, or one that the target uses";
    "member.remove", remove, KEEPS, 2,
        "Remove an array";
    "member.rename", rename, KEEPS, 3,
        "Give an array another name";
    "crossover.array", crossover, KEEPS, 4,
        "Copy an array from another archive";
}

fn member_name(stem: &[u8]) -> Vec<u8> {
    [stem, b".npy"].concat()
}

fn seed(name: &'static str, style: Style, arrays: Vec<Seed>) -> Seed {
    let member = |array: Seed| Member::new(&member_name(array.name.as_bytes()), array.bytes, style);
    Seed { name, bytes: Zip::new(arrays.into_iter().filter_map(member), style.zip64).to_bytes() }
}

fn array_problem(member: &Member<'_>) -> Option<String> {
    Npy::parse(member.content()?)
        .map_or_else(|error| Some(error.to_string()), |it| it.problems().pop())
}

fn problems(zip: &Zip<'_>) -> Vec<String> {
    let named = |member: &Member<'_>| {
        Some(format!("array {}: {}", printable(member.name()), array_problem(member)?))
    };
    zip.members.iter().filter(|member| is_array(member)).filter_map(named).collect()
}

fn cap(zip: &mut Zip<'_>, most: u64) -> Option<()> {
    for member in zip.members.iter_mut().filter(|member| is_array(member)) {
        let mut array = Npy::parse(member.content()?).ok()?;
        let shape: Vec<_> = array.header()?.shape.iter().map(|&size| size.min(most)).collect();
        array.recast(Change::Shape(&shape), array.stored.min(1 << 16) as usize)?;
        member.set_content(array.to_bytes());
    }
    Some(())
}

fn on_array(
    edit: &mut Edit<'_>,
    index: usize,
    change: impl FnOnce(&mut npy::Edit<'_>) -> Option<()>,
) -> Option<()> {
    let member = edit.tree.zip.members[index].clone();
    let mut inner = edit.nested(Npy::parse(member.content()?).ok()?);
    change(&mut inner)?;
    let mut content = inner.tree.bytes_within(inner.max_len)?;
    content.truncate(inner.cut_at.unwrap_or(usize::MAX));
    edit.tree.zip.members[index].set_content(content);
    Some(())
}

fn on_some_array(edit: &mut Edit<'_>, change: fn(&mut npy::Edit<'_>) -> Option<()>) -> Option<()> {
    let index = edit.member(is_array)?;
    on_array(edit, index, change)
}

fn unused_name(edit: &mut Edit<'_>) -> Option<Vec<u8>> {
    edit.draw(|edit| {
        let stem = if edit.rng.bool() { edit.word(NAMES, 2).into() } else { random_word(edit.rng) };
        let name = member_name(&stem);
        (name.iter().all(u8::is_ascii_graphic) && edit.tree.zip.find(&name).is_none())
            .then_some(name)
    })
}

fn add_named(edit: &mut Edit<'_>, name: &[u8]) -> Option<()> {
    edit.tree.zip.put(name, Npy::of_floats(&tiny_shape(edit.rng)).to_bytes())
}

fn add(edit: &mut Edit<'_>) -> Option<()> {
    let name = unused_name(edit)?;
    add_named(edit, &name)
}

fn remove_at(zip: &mut Zip<'_>, index: usize) -> Option<()> {
    (zip.members.len() > 1).then(|| drop(zip.members.remove(index)))
}

fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let index = edit.member(|_| true)?;
    remove_at(&mut edit.tree.zip, index)
}

fn rename(edit: &mut Edit<'_>) -> Option<()> {
    let (index, name) = (edit.member(is_array)?, unused_name(edit)?);
    edit.tree.zip.members[index].rename(&name)
}

/// Only a valid array is taken. An array of objects, which is a pickle, is not one.
fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let donor = archive::open(edit.donor?)?;
    let fits = |member: &&Member<'_>| is_array(member) && member.size() <= edit.max_len as u64;
    let member = edit.rng.choice(&donor.members).filter(fits)?;
    let content = member.content().filter(|_| array_problem(member).is_none())?;
    edit.tree.zip.put(member.name(), content.into())
}

fn repair(edit: &mut Edit<'_>, repair: &Repair) -> Option<()> {
    let name = member_name(repair.name.as_bytes());
    match (repair.action, edit.tree.zip.find(&name)) {
        (Action::AddTensor, None) => add_named(edit, &name),
        (Action::RemoveTensor, Some(index)) => remove_at(&mut edit.tree.zip, index),
        (Action::ReshapeTensor, Some(index)) => {
            let shape: Vec<_> = repair.numbers().collect();
            on_array(edit, index, |it| it.tree.recast(Change::Shape(&shape), it.max_len))
        }
        _ => None,
    }
}
