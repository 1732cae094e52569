//! Parts of another file, adapted to this one.

use super::Edit;
use crate::gguf::geometry::Geometry;
use crate::gguf::names::{ALIGNMENT, ARCHITECTURE, TOKENIZER, VOCAB_SIZE};
use crate::gguf::parse::parse;
use crate::gguf::tensor::{MAX_NAME_LEN, MAX_RANK};
use crate::gguf::tree::{Entry, Tree};
use crate::gguf::value::Value;
use crate::shared::claim::Claim;
use crate::shared::splice::{merge, random_run};

const LONGEST_RUN: usize = 6;

/// Arrays and data are copied as they are encoded, so the byte orders have to agree.
fn donor<'a>(edit: &Edit<'a>) -> Option<Tree<'a>> {
    let donor = parse(edit.donor?).ok()?;
    (donor.order == edit.tree.order).then_some(donor)
}

/// Whether a key can join a valid file without taking it over or making it unreadable.
fn is_portable(entry: &Entry<'_>) -> bool {
    ![&[], ALIGNMENT, ARCHITECTURE].contains(&&*entry.key) && !entry.value.is_nested()
}

fn merge_entries<'a>(tree: &mut Tree<'a>, entries: impl Iterator<Item = Entry<'a>>) {
    merge(&mut tree.entries, entries.filter(is_portable), |a, b| a.key == b.key);
}

pub fn keys(edit: &mut Edit<'_>) -> Option<()> {
    let mut donor = donor(edit)?;
    if let Some(architecture) = edit.tree.architecture() {
        donor.rename_architecture(architecture);
    }
    // What a donor has gained through mutation is mostly what this file lacks.
    if edit.rng.bool() {
        donor.entries.retain(|entry| edit.tree.accepts_key(&entry.key));
    }
    let run = random_run(edit.rng, donor.entries.len(), LONGEST_RUN)?;
    merge_entries(&mut edit.tree, donor.entries.drain(run));
    Some(())
}

pub fn tensors(edit: &mut Edit<'_>) -> Option<()> {
    let mut donor = donor(edit)?;
    let (theirs, ours) = (Geometry::of(&donor), Geometry::of(&edit.tree));
    donor.tensors.retain(|tensor| {
        let sound = tensor.name.len() <= MAX_NAME_LEN && tensor.shape.len() <= MAX_RANK;
        sound && tensor.stored > 0 && tensor.size() == Some(tensor.stored)
    });
    let run = random_run(edit.rng, donor.tensors.len(), LONGEST_RUN)?;
    for mut tensor in donor.tensors.drain(run) {
        tensor.offset = Claim::TRUE;
        if ours.embedding != 0 {
            theirs.carry_over(&ours, &mut tensor);
        }
        edit.tree.tensors.retain(|held| held.name != tensor.name);
        edit.tree.add_tensor(tensor);
    }
    Some(())
}

pub fn tokenizer(edit: &mut Edit<'_>) -> Option<()> {
    let is_tokenizer = |entry: &Entry<'_>| entry.key.starts_with(b"tokenizer.");
    let donor = donor(edit).filter(|donor| donor.get(TOKENIZER).is_some())?;
    let old = Geometry::of(&edit.tree);
    let new = Geometry { vocabulary: donor.vocabulary_size(), ..old };
    edit.tree.entries.retain(|entry| !is_tokenizer(entry));
    edit.tree.set_geometry(&old, &new, edit.max_len);
    if donor.model_position(VOCAB_SIZE).is_some() {
        edit.tree.set_model(VOCAB_SIZE, Value::u32(new.vocabulary));
    }
    merge_entries(&mut edit.tree, donor.entries.into_iter().filter(is_tokenizer));
    Some(())
}
