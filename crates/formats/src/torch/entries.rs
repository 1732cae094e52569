//! Adding and removing named tensors and records.

use super::records::{find_record, member_name, record_name};
use super::sheet::Sheet;
use super::strategies::{donor_pickle, some_kind};
use super::tensor::{Tensor, contiguous};
use crate::archive::Edit;
use crate::pickle::opcodes::Kind;
use crate::pickle::{Graph, Inert, emit};
use crate::shared::elements::{NAMES, tiny_shape};
use crate::shared::pick;
use crate::shared::shape::Shape;
use crate::shared::text::random_word;
use crate::zip::Member;
use crate::{Action, Repair};

/// A tensor in a dictionary.
struct Entry {
    dict: usize,
    position: usize,
    key: usize,
    node: usize,
    tensor: Tensor,
}

fn entries(graph: &Graph<'_>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for dict in (0..graph.nodes.len()).filter(|&node| graph.is_dict(node)) {
        for (position, pair) in graph.nodes[dict].items.as_chunks::<2>().0.iter().enumerate() {
            let (key, node) = (pair[0].node, pair[1].node);
            let tensor = Tensor::read(graph, node);
            entries.extend(tensor.map(|tensor| Entry { dict, position, key, node, tensor }));
        }
    }
    entries
}

fn main_pickle<'a>(edit: &Edit<'a>) -> Option<(usize, Member<'a>)> {
    let index = find_record(&edit.tree.zip, "data.pkl")?;
    Some((index, edit.tree.zip.members[index].clone()))
}

/// The dictionary with the last tensor, or else the first that there is.
fn state_dict(graph: &Graph<'_>) -> Option<usize> {
    let is_dict = |&node: &usize| graph.nodes[node].kind != Kind::Alias && graph.is_dict(node);
    entries(graph).last().map(|entry| entry.dict).or_else(|| (0..graph.nodes.len()).find(is_dict))
}

fn insert(edit: &mut Edit<'_>, name: &[u8], mut tensor: Tensor, has_storage: bool) -> Option<()> {
    let pickle = main_pickle(edit)?;
    let sheet = Sheet::new(&pickle)?;
    let member = if has_storage { None } else { Some(sheet.own_storage(edit, &mut tensor)?) };
    let entry = [emit::string(name), tensor.emit()].concat();
    let edited = sheet.graph.with_entry(state_dict(&sheet.graph)?, entry, edit.rng.bool())?;
    sheet.save(edit, edited, member)
}

fn some_name(edit: &mut Edit<'_>) -> Vec<u8> {
    match edit.rng.u8(..3) {
        0 => edit.dictionary.dotted_word(edit.rng).unwrap_or(b"fc.bias").into(),
        1 => edit.word(NAMES, 2).into(),
        _ => random_word(edit.rng),
    }
}

pub fn add_named(edit: &mut Edit<'_>, name: &[u8]) -> Option<()> {
    let tensor = Tensor::dense(some_kind(edit.rng), "", tiny_shape(edit.rng));
    insert(edit, name, tensor, false)
}

pub fn add(edit: &mut Edit<'_>) -> Option<()> {
    let name = some_name(edit);
    add_named(edit, &name)
}

pub fn share(edit: &mut Edit<'_>) -> Option<()> {
    let (_, mut tensor) = Sheet::new(&main_pickle(edit)?)?.tensor(edit.rng)?;
    tensor.offset = edit.rng.u64(..=tensor.storage.elements);
    tensor.size = Shape::new(&[edit.rng.u64(..=tensor.storage.elements - tensor.offset)]);
    tensor.stride = contiguous(&tensor.size);
    let name = some_name(edit);
    insert(edit, &name, tensor, true)
}

pub fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let donor = donor_pickle(edit)?;
    let graph = Graph::new(donor.content()?);
    let entry = edit.rng.choice(entries(&graph))?;
    insert(edit, graph.name(entry.key)?, entry.tensor, false)
}

fn take_out(edit: &mut Edit<'_>, sheet: &Sheet<'_>, entry: &Entry) -> Option<()> {
    sheet.save(edit, sheet.graph.without(entry.dict, entry.position..entry.position + 1)?, None)
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let pickle = main_pickle(edit)?;
    let sheet = Sheet::new(&pickle)?;
    let entry = edit.rng.choice(entries(&sheet.graph))?;
    take_out(edit, &sheet, &entry)
}

pub fn repair(edit: &mut Edit<'_>, repair: &Repair) -> Option<()> {
    let (pickle, name) = (main_pickle(edit)?, repair.name.as_bytes());
    let sheet = Sheet::new(&pickle)?;
    let named = entries(&sheet.graph).into_iter().find(|it| sheet.graph.name(it.key) == Some(name));
    match (repair.action, named) {
        (Action::AddTensor, None) => {
            insert(edit, name, Tensor::dense(Inert::FLOATS, "", Shape::new(&[1])), false)
        }
        (Action::RemoveTensor, Some(entry)) => take_out(edit, &sheet, &entry),
        (Action::ReshapeTensor, Some(Entry { node, tensor, .. })) => {
            let size = repair.numbers().collect();
            sheet.replace(edit, node, Tensor::dense(tensor.storage.kind, "", size))
        }
        _ => None,
    }
}

pub fn put_record(edit: &mut Edit<'_>, record: &str, text: &str) -> Option<()> {
    let name = member_name(&edit.tree.zip, record)?;
    edit.tree.zip.put(&name, text.into())
}

pub fn set_record(edit: &mut Edit<'_>) -> Option<()> {
    let (record, text) = match edit.rng.u8(..5) {
        0 => ("version", format!("{}\n", edit.rng.u8(2..=10))),
        1 => ("byteorder", pick(edit.rng, &["little", "big"]).into()),
        2 => (".storage_alignment", (1 << edit.rng.u32(..13)).to_string()),
        3 => ("extra/", String::new()),
        _ => (".data/serialization_id", edit.rng.u64(..).to_string()),
    };
    put_record(edit, record, &text)
}

pub fn rename_root(edit: &mut Edit<'_>) -> Option<()> {
    let root = random_word(edit.rng).repeat(pick(edit.rng, &[1, 1, 1, 40]));
    let old = member_name(&edit.tree.zip, "")?;
    let mut members = edit.tree.zip.members.clone();
    members.iter().all(|member| member.name().starts_with(&old)).then_some(())?;
    for member in &mut members {
        member.rename(&[&root[..], b"/", record_name(member)].concat())?;
    }
    edit.tree.zip.members = members;
    Some(())
}
