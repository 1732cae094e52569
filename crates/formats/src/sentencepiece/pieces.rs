//! Changes to the vocabulary that leave it one that the loader takes.

use foldhash::HashSet;

use super::model::*;
use crate::protobuf::message::Message;
use crate::protobuf::tree::Edit;
use crate::shared::floats::plausible;
use crate::shared::splice::random_run;
use crate::shared::{one_in, pick, pick_index, text};

const MAX_BORROWED_LEN: usize = 24;

fn optional_piece(edit: &mut Edit<'_>) -> Option<usize> {
    pick_index(edit.rng, edit.tree.root.fields(), |field| {
        field.number == PIECES && field.value.message().is_some_and(is_optional)
    })
}

/// The text of a short piece, or a character.
pub fn some_text(edit: &mut Edit<'_>) -> Vec<u8> {
    let at = optional_piece(edit).filter(|_| !one_in(edit.rng, 4));
    let held = at.and_then(|at| edit.tree.root.at(&[at])).map(|piece| piece.text(TEXT));
    let held = held.filter(|text| (1..=MAX_BORROWED_LEN).contains(&text.len()));
    held.unwrap_or_else(|| pick(edit.rng, CHARACTERS).as_bytes()).to_vec()
}

/// Adds those of the pieces whose text is new.
fn add_new<'a>(edit: &mut Edit<'a>, mut pieces: Vec<Message<'a>>) -> Option<()> {
    let before = edit.tree.root.clone();
    let mut known: HashSet<_> = before.children(PIECES).map(|piece| piece.text(TEXT)).collect();
    known.insert(b"");
    pieces.retain(|piece| !known.contains(piece.text(TEXT)));
    let added = pieces.len();
    pieces.into_iter().for_each(|piece| edit.tree.root.push(PIECES, piece));
    (added > 0).then_some(())
}

fn add_texts(edit: &mut Edit<'_>, texts: Vec<Vec<u8>>) -> Option<()> {
    let of_type = pick(edit.rng, &[NORMAL, NORMAL, NORMAL, USER_DEFINED, UNUSED, CONTROL]);
    let scored = |text: Vec<u8>| piece(text, -f32::from(edit.rng.u8(..12)), of_type);
    let pieces = texts.into_iter().map(scored).collect();
    add_new(edit, pieces)
}

pub fn add(edit: &mut Edit<'_>) -> Option<()> {
    edit.draw(|edit| {
        let old = some_text(edit);
        let new = if edit.rng.bool() { old } else { text::edited(edit.rng, &old) };
        // The loader's trie ends a key at a NUL.
        (!new.contains(&0)).then(|| add_texts(edit, vec![new]))?
    })
}

/// `count` texts, each the one before with `next` appended.
fn growing(first: Vec<u8>, count: usize, mut next: impl FnMut() -> Vec<u8>) -> Vec<Vec<u8>> {
    let longer = |text: &Vec<u8>| Some([text.clone(), next()].concat());
    std::iter::successors(Some(first), longer).take(count).collect()
}

pub fn merge(edit: &mut Edit<'_>) -> Option<()> {
    let (first, count) = (some_text(edit), edit.rng.usize(2..=4));
    let texts = growing(first, count, || some_text(edit));
    add_texts(edit, texts)
}

pub fn prefixes(edit: &mut Edit<'_>) -> Option<()> {
    let (unit, count) = (pick(edit.rng, CHARACTERS), pick(edit.rng, &[8, 17, 33, 66]));
    add_texts(edit, growing(unit.into(), count, || unit.into()))
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    let (at, of_type) =
        (optional_piece(edit)?, pick(edit.rng, &[NORMAL, CONTROL, USER_DEFINED, UNUSED]));
    edit.tree.root.at_mut(&[at])?.set(TYPE, of_type);
    Some(())
}

pub fn score(edit: &mut Edit<'_>) -> Option<()> {
    let (at, other) = (optional_piece(edit)?, optional_piece(edit)?);
    let score = match edit.tree.root.at(&[other])?.integer(SCORE) {
        Some(bits) if edit.rng.bool() => f32::from_bits(bits as u32),
        _ => plausible(edit.rng) as f32 * pick(edit.rng, &[-1.0, -1.0, 1.0]),
    };
    edit.tree.root.at_mut(&[at])?.set(SCORE, score);
    Some(())
}

fn remove_run(
    model: &mut Message<'_>,
    run: std::ops::Range<usize>,
    may_go: fn(&Message<'_>) -> bool,
) {
    let mut positions = 0..;
    model.remove_children(PIECES, |piece| {
        may_go(piece) && positions.next().is_some_and(|at| run.contains(&at))
    });
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let count = edit.tree.root.children(PIECES).filter(|piece| is_optional(piece)).count();
    remove_run(&mut edit.tree.root, random_run(edit.rng, count, 8)?, is_optional);
    Some(())
}

pub fn model_type(edit: &mut Edit<'_>) -> Option<()> {
    let trainer = edit.tree.root.child_mut(TRAINER);
    let old = trainer.integer(MODEL_TYPE).unwrap_or(1) % 4;
    trainer.set(MODEL_TYPE, (old + edit.rng.u64(..3)) % 4 + 1);
    Some(())
}

pub fn byte_fallback(edit: &mut Edit<'_>) -> Option<()> {
    let was_on = edit.tree.root.children(PIECES).any(|piece| type_of(piece) == BYTE);
    set_byte_fallback(&mut edit.tree.root, !was_on);
    Some(())
}

pub fn special(edit: &mut Edit<'_>) -> Option<()> {
    let text = if one_in(edit.rng, 6) { Vec::new() } else { some_text(edit) };
    edit.tree.root.child_mut(TRAINER).set(pick(edit.rng, &SPECIAL_TEXTS), text);
    Some(())
}

pub fn self_test(edit: &mut Edit<'_>) -> Option<()> {
    let parts: Vec<_> = (0..edit.rng.usize(..6)).map(|_| some_text(edit)).collect();
    let sample = sample(parts.concat(), parts.join(&b' '));
    edit.tree.root.child_mut(SELF_TEST).push(1, sample);
    Some(())
}

pub fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let donor = edit.donor_tree()?.root;
    let pieces: Vec<_> = donor.children(PIECES).filter(|piece| is_optional(piece)).collect();
    let run = random_run(edit.rng, pieces.len(), 16)?;
    let own = &edit.tree.root;
    // Two files of one family have the same pieces, and differ in their scores.
    let mut taken: Vec<_> = pieces[run].iter().map(|&piece| piece.clone()).collect();
    taken.retain(|piece| !piece.text(TEXT).is_empty());
    let is_replaced = |old: &Message<'_>| taken.iter().any(|new| new.text(TEXT) == old.text(TEXT));
    let mut model = own.clone();
    model.remove_children(PIECES, |old| is_optional(old) && is_replaced(old));
    edit.tree.root = model;
    add_new(edit, taken)
}

/// Drops the samples, character maps that are too long, and the later normal pieces.
pub fn slim(model: &mut Message<'_>, max_len: u64) {
    model.remove(SELF_TEST);
    for normalizer in [NORMALIZER, DENORMALIZER] {
        if model.child(normalizer).is_some_and(|it| it.encoded_len() > max_len / 2) {
            model.child_mut(normalizer).remove(CHARSMAP);
        }
    }
    let is_normal = |piece: &Message<'_>| type_of(piece) == NORMAL;
    let mut kept = model.children(PIECES).filter(|piece| is_normal(piece)).count();
    while kept > 1 && model.encoded_len() > max_len {
        kept /= 2;
        remove_run(model, kept..usize::MAX, is_normal);
    }
}
