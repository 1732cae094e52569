//! The hyperparameters, from which every tensor's name, shape and type follow.

use crate::shared::ggml_type::TensorType;

/// The sizes of the encoder or of the decoder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Half {
    pub context: u32,
    pub state: u32,
    pub heads: u32,
    pub layers: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub vocabulary: u32,
    pub audio: Half,
    pub text: Half,
    pub mels: u32,
    /// The quantization's version in thousands, and below them a code of [`FILE_TYPES`].
    pub file_type: u32,
}

/// In file order, as whisper.cpp calls them.
pub const NAMES: [&str; 11] = [
    "n_vocab",
    "n_audio_ctx",
    "n_audio_state",
    "n_audio_head",
    "n_audio_layer",
    "n_text_ctx",
    "n_text_state",
    "n_text_head",
    "n_text_layer",
    "n_mels",
    "ftype",
];
/// The index of the only field that is not a size.
pub const FILE_TYPE: usize = 10;
pub const VERSION_FACTOR: u32 = 1000;

/// Each file type, with the code of the tensor type that its matrices have.
#[rustfmt::skip]
pub const FILE_TYPES: [(u32, u32); 23] = [
    (0, 0), (1, 1), (2, 2), (3, 3), (7, 8), (8, 6), (9, 7), (10, 10), (11, 11), (12, 12), (13, 13),
    (14, 14), (15, 16), (16, 17), (17, 18), (18, 19), (19, 20), (20, 21), (21, 22), (22, 23),
    (23, 29), (24, 30), (25, 39),
];

impl Header {
    pub fn fields_mut(&mut self) -> [&mut u32; NAMES.len()] {
        let Self { vocabulary, audio, text, mels, file_type } = self;
        [
            vocabulary,
            &mut audio.context,
            &mut audio.state,
            &mut audio.heads,
            &mut audio.layers,
            &mut text.context,
            &mut text.state,
            &mut text.heads,
            &mut text.layers,
            mels,
            file_type,
        ]
    }

    pub fn fields(mut self) -> [u32; NAMES.len()] {
        self.fields_mut().map(|field| *field)
    }

    pub fn with(mut self, index: usize, value: u32) -> Self {
        *self.fields_mut()[index] = value;
        self
    }

    /// The type of the matrices, if the file type is known.
    pub fn matrix_type(&self) -> Option<TensorType> {
        let code = u32::try_from(self.file_type as i32).ok()? % VERSION_FACTOR;
        FILE_TYPES.iter().find(|(known, _)| *known == code).map(|&(_, kind)| TensorType(kind))
    }

    /// With one width for both halves: `state`, grown to whole blocks and divided among the heads.
    pub fn with_state(mut self, state: u32) -> Option<Self> {
        const MOST_HEADS: u32 = 32;
        let block = self.matrix_type()?.block()?.elements as u32;
        let state = state.max(1).checked_next_multiple_of(block)?;
        for half in [&mut self.audio, &mut self.text] {
            let most = half.heads.clamp(1, MOST_HEADS);
            half.heads = (1..=most).rfind(|&heads| state.is_multiple_of(heads))?;
            half.state = state;
        }
        Some(self)
    }
}
