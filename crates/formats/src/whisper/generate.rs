//! Small models that whisper.cpp loads and runs.

use super::header::{Half, Header, VERSION_FACTOR};
use super::layout::{AUDIO_TENSOR, layout};
use super::model::{Model, Tensor};
use crate::Seed;
use crate::shared::claim::Claim;
use crate::tree::Tree as _;

/// Few sizes are equal, so a value that the loader compares mostly points at one of them.
pub const TINY: Header = Header {
    vocabulary: 10,
    audio: Half { context: 5, state: 4, heads: 2, layers: 1 },
    // Its positional embedding doubles as the audio: 448 samples, a little over one frame.
    text: Half { context: 56, state: 4, heads: 2, layers: 1 },
    mels: 3,
    file_type: 1,
};
/// The frequency bins of a frame of 400 samples.
pub const BINS: u64 = 201;
/// Fewer than the header states, as in real models: the loader makes up the special tokens.
const TOKENS: [&str; 7] = ["!", " ", "h", "i", "hi", " hi", ""];

pub fn starter_seeds() -> Vec<Seed> {
    let bare = Model { tensors: Vec::new(), filters: Tensor::filters(3, 6), ..model(TINY) };
    vec![seed("tiny", &model(TINY)), seed("no-tensors", &bare)]
}

pub fn other_seeds() -> Vec<Seed> {
    const MOSTLY_BF16: u32 = 24;
    const MOSTLY_Q4_0: u32 = 2 * VERSION_FACTOR + 2;
    let quantized = Header {
        audio: Half { state: 32, layers: 0, ..TINY.audio },
        text: Half { state: 32, context: 7, ..TINY.text },
        file_type: MOSTLY_Q4_0,
        ..TINY
    };
    vec![
        seed("bfloat16", &model(Header { file_type: MOSTLY_BF16, ..TINY })),
        seed("quantized", &model(quantized)),
    ]
}

fn seed(name: &'static str, model: &Model<'_>) -> Seed {
    Seed { name, bytes: model.to_bytes() }
}

fn model(header: Header) -> Model<'static> {
    let mut tensors = layout(&header).expect("the seeds' rows hold whole blocks");
    for tensor in tensors.iter_mut().filter(|tensor| *tensor.name == *AUDIO_TENSOR.as_bytes()) {
        // A sawtooth as samples, and small finite numbers as floats.
        tensor.data = (0..64).collect();
    }
    Model {
        header,
        filters: Tensor::filters(header.mels.into(), BINS),
        token_count: Some(Claim::TRUE),
        tokens: TOKENS.map(|text| text.as_bytes().into()).into(),
        tensors,
        tail: Default::default(),
        misstated: None,
    }
}
