//! Edits of the header together with every tensor, after which a model should still load.

use super::Edit;
use crate::shared::{one_in, pick};
use crate::whisper::header::{FILE_TYPES, Header, VERSION_FACTOR};

/// A wider model is slow to run, and only quantized blocks call for one.
const WIDEST: u32 = 32;

fn change(edit: &mut Edit<'_>, new: Header) -> Option<()> {
    (new != edit.tree.header).then(|| edit.tree.set_header(new))??;
    edit.tree.shed_tensors_beyond(edit.max_len);
    Some(())
}

pub fn resize(edit: &mut Edit<'_>) -> Option<()> {
    let mut new = edit.tree.header;
    let (size, most) = match edit.rng.u8(..4) {
        0 => (&mut new.audio.context, 40),
        1 => (&mut new.text.context, 128),
        2 => (&mut new.mels, 12),
        _ => (&mut new.vocabulary, 64),
    };
    *size = edit.rng.u32(1..=most);
    change(edit, new)
}

pub fn heads(edit: &mut Edit<'_>) -> Option<()> {
    let mut new = edit.tree.header;
    (new.audio.heads, new.text.heads) = (edit.rng.u32(1..=4), edit.rng.u32(1..=4));
    let state = new.audio.heads * pick(edit.rng, &[1, 2, 2, 3, 4, 4, 8, 16, 32]);
    change(edit, new.with_state(state.min(WIDEST))?)
}

pub fn layers(edit: &mut Edit<'_>) -> Option<()> {
    let mut new = edit.tree.header;
    let half = if edit.rng.bool() { &mut new.audio } else { &mut new.text };
    // The loader tells the published models apart by these counts.
    let counts: &[u32] =
        if one_in(edit.rng, 6) { &[4, 6, 12, 24, 32] } else { &[0, 1, 1, 2, 2, 3] };
    half.layers = pick(edit.rng, counts);
    change(edit, new)
}

pub fn quantize(edit: &mut Edit<'_>) -> Option<()> {
    let old = edit.tree.header;
    let file_type = pick(edit.rng, &FILE_TYPES).0 + VERSION_FACTOR * edit.rng.u32(..3);
    change(edit, Header { file_type, ..old }.with_state(old.audio.state.min(WIDEST))?)
}

pub fn conform(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.tensors = edit.tree.tensors_for(&edit.tree.header)?;
    Some(())
}

pub fn no_tensors(edit: &mut Edit<'_>) -> Option<()> {
    (!edit.tree.tensors.is_empty()).then(|| edit.tree.tensors.clear())
}

pub fn donors_half(edit: &mut Edit<'_>) -> Option<()> {
    let (donor, old) = (edit.donor()?.header, edit.tree.header);
    let (new, state) = if edit.rng.bool() {
        (Header { audio: donor.audio, ..old }, donor.audio.state)
    } else {
        (Header { text: donor.text, ..old }, donor.text.state)
    };
    change(edit, new.with_state(state.min(WIDEST))?)
}
