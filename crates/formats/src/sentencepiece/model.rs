//! The schema, and the parts that models are made of.

use std::sync::LazyLock;

use crate::protobuf::message::{Message, Value};
use crate::protobuf::schema::Schema;
use crate::protobuf::write::{DELIMITED, FIXED32};

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::from_table(
        "Model: 1 pieces *Piece, 2 trainer_spec Trainer, 3 normalizer_spec Normalizer,
            4 self_test_data SelfTest, 5 denormalizer_spec Normalizer;
        Piece: 1 piece text, 2 score float, 3 type 1-6;
        Trainer: 1 input *text, 2 model_prefix text, 3 model_type 1-4, 4 vocab_size int,
            5 accept_language *text, 6 self_test_sample_size int, 7 input_format text,
            10 character_coverage float, 11 input_sentence_size int, 12 mining_sentence_size int,
            13 training_sentence_size int, 14 seed_sentencepiece_size int, 15 shrinking_factor float,
            16 num_threads int, 17 num_sub_iterations int, 18 max_sentence_length int,
            19 shuffle_input_sentence bool, 20 max_sentencepiece_length int,
            21 split_by_unicode_script bool, 22 split_by_whitespace bool, 23 split_by_number bool,
            24 treat_whitespace_as_suffix bool, 25 split_digits bool,
            26 allow_whitespace_only_pieces bool, 30 control_symbols *text,
            31 user_defined_symbols *text, 32 vocabulary_output_piece_score bool,
            33 hard_vocab_limit bool, 34 use_all_vocab bool, 35 byte_fallback bool,
            36 required_chars text, 40 unk_id int, 41 bos_id int, 42 eos_id int, 43 pad_id int,
            44 unk_surface text, 45 unk_piece text, 46 bos_piece text, 47 eos_piece text,
            48 pad_piece text, 49 train_extremely_large_corpus bool,
            50 enable_differential_privacy bool, 51 differential_privacy_noise_level float,
            52 differential_privacy_clipping_threshold int, 53 pretokenization_delimiter text,
            54 seed_sentencepieces_file text;
        Normalizer: 1 name text, 2 precompiled_charsmap data, 3 add_dummy_prefix bool,
            4 remove_extra_whitespaces bool, 5 escape_whitespaces bool, 6 normalization_rule_tsv text;
        SelfTest: 1 samples *Sample;
        Sample: 1 input text, 2 expected text",
    )
});

// Of the model.
pub const PIECES: u32 = 1;
pub const TRAINER: u32 = 2;
pub const NORMALIZER: u32 = 3;
pub const SELF_TEST: u32 = 4;
pub const DENORMALIZER: u32 = 5;
// Of a piece.
pub const TEXT: u32 = 1;
pub const SCORE: u32 = 2;
pub const TYPE: u32 = 3;
pub const PIECE_LAYOUT: [(u32, u64); 2] = [(TEXT, DELIMITED), (SCORE, FIXED32)];
// Of the trainer's settings.
pub const MODEL_TYPE: u32 = 3;
pub const WHITESPACE_AS_SUFFIX: u32 = 24;
pub const BYTE_FALLBACK: u32 = 35;
/// The unknown piece's surface, then the unknown, start, end and padding pieces.
pub const SPECIAL_TEXTS: [u32; 5] = [44, 45, 46, 47, 48];
// Of a normalizer.
pub const CHARSMAP: u32 = 2;
pub const WHITESPACE_FLAGS: [u32; 3] = [3, 4, 5];

// Types of piece.
pub const NORMAL: u64 = 1;
pub const UNKNOWN: u64 = 2;
pub const CONTROL: u64 = 3;
pub const USER_DEFINED: u64 = 4;
pub const UNUSED: u64 = 5;
pub const BYTE: u64 = 6;

/// Characters of one to four bytes, and those that a tokenizer treats specially.
pub const CHARACTERS: &[&str] = &[
    "▁", " ", "a", "b", "e", "l", "o", "1", ".", "\t", "é", "中", "Ａ", "😀", "\u{301}", "\u{fffd}",
];

pub fn piece<'a>(text: impl Into<Value<'a>>, score: f32, of_type: u64) -> Message<'a> {
    Message::of(TEXT, text).with(SCORE, score).with(TYPE, of_type)
}

pub fn type_of(piece: &Message<'_>) -> u64 {
    piece.integer(TYPE).unwrap_or(NORMAL)
}

/// A loader needs one unknown piece, and all the bytes or none.
pub fn is_optional(piece: &Message<'_>) -> bool {
    !matches!(type_of(piece), UNKNOWN | BYTE)
}

pub fn set_byte_fallback(model: &mut Message<'_>, on: bool) {
    model.remove_children(PIECES, |piece| type_of(piece) == BYTE);
    for byte in (0..=u8::MAX).filter(|_| on) {
        model.push(PIECES, piece(format!("<0x{byte:02X}>").into_bytes(), 0.0, BYTE));
    }
    model.child_mut(TRAINER).set(BYTE_FALLBACK, on);
}

pub fn sample<'a>(input: impl Into<Value<'a>>, expected: impl Into<Value<'a>>) -> Message<'a> {
    Message::of(1, input).with(2, expected)
}
