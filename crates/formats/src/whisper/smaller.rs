//! Shorter files: the cuts that a minimizer tries, and a real model made small enough to fuzz.

use std::ops::Range;

use super::generate::TINY;
use super::header::{FILE_TYPE, Header};
use super::model::Model;
use crate::shared::ggml_data::reductions;
use crate::shared::splice::{divisions, replaced};
use crate::tree::Tree as _;

/// How finely the tensors, the tokens and the tail are divided.
const PARTS: usize = 64;

#[derive(Clone, Debug)]
pub enum Cut {
    Tensors(Range<usize>),
    Tokens(Range<usize>),
    Tail(Range<usize>),
    Header(Header),
    Bins(u64),
}

impl Cut {
    pub fn make(&self, model: &mut Model<'_>) -> Option<()> {
        match self.clone() {
            Self::Tensors(run) => drop(model.tensors.drain(run)),
            Self::Tokens(run) => drop(model.tokens.drain(run)),
            Self::Tail(run) => model.tail = replaced(&model.tail, run, &[]).into(),
            Self::Header(header) => model.set_header(header)?,
            Self::Bins(bins) => model.filters.set_dimension(0, bins),
        }
        Some(())
    }
}

pub fn cuts(model: &Model<'_>) -> Vec<Cut> {
    let header = model.header;
    let mut cuts: Vec<_> = divisions(model.tensors.len(), PARTS).map(Cut::Tensors).collect();
    cuts.extend(divisions(model.tokens.len(), PARTS).map(Cut::Tokens));
    cuts.extend(divisions(model.tail.len(), PARTS).map(Cut::Tail));
    cuts.extend(reductions(model.filters.shape[0]).map(Cut::Bins));
    for (index, &size) in header.fields()[..FILE_TYPE].iter().enumerate() {
        let sizes = reductions(size.into()).chain([0]);
        cuts.extend(sizes.map(|size| Cut::Header(header.with(index, size as u32))));
    }
    let narrower = reductions(header.audio.state.into());
    cuts.extend(narrower.filter_map(|state| header.with_state(state as u32)).map(Cut::Header));
    cuts
}

/// The model at the sizes of the seeds, with its own file type, first tokens and first weights.
/// `None` leaves a file that fits already, or that this does not make fit, to the ordinary cuts.
pub fn cut_down(model: &Model<'_>, max_len: usize) -> Option<Vec<u8>> {
    const KEPT_TOKENS: u32 = 128;
    (!model.fits(max_len)).then_some(())?;
    let vocabulary = model.header.vocabulary.min(KEPT_TOKENS);
    let header = Header { vocabulary, file_type: model.header.file_type, ..TINY };
    let mut small = model.clone();
    small.set_header(header.with_state(TINY.audio.state)?)?;
    small.shed_tensors_beyond(max_len);
    small.fits(max_len).then(|| small.to_bytes())
}
