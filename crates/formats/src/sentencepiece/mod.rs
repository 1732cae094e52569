//! SentencePiece's tokenizer models.

mod generate;
mod model;
mod normalizer;
mod pieces;
#[cfg(test)]
mod tests;

use self::model::SCHEMA;
use crate::protobuf::WIRE;
use crate::protobuf::strategies::with_wire_strategies;
use crate::protobuf::tree::{Dialect, Tree};
use crate::tree::{Builtin, Parsed};

static DIALECT: Dialect = Dialect { strategies: STRATEGIES, apply, slim: pieces::slim, ..WIRE };

pub static SENTENCEPIECE: Builtin = Builtin {
    name: "sentencepiece",
    extension: "model",
    recognizes,
    strategies: STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse: |bytes| Ok(Parsed::boxed(&SENTENCEPIECE, bytes, Tree::parse(&DIALECT, &SCHEMA, bytes))),
};

/// A model starts with pieces, each a text and a score.
fn recognizes(bytes: &[u8]) -> bool {
    let start = Tree::parse(&DIALECT, &SCHEMA, &bytes[..bytes.len().min(512)]).root;
    let is_piece = |at| {
        start.at(&[at]).is_some_and(|piece| {
            let layout = piece.fields().iter().map(|it| (it.number, it.value.wire_type()));
            start.fields()[at].number == model::PIECES && layout.take(2).eq(model::PIECE_LAYOUT)
        })
    };
    is_piece(0) && is_piece(1)
}

with_wire_strategies! {
    "sentencepiece";
    "model.type", pieces::model_type, KEEPS, 10,
        "Switch between the unigram, BPE, word and character models";
    "model.byte_fallback", pieces::byte_fallback, KEEPS, 4,
        "Switch byte fallback, together with its 256 pieces";
    "model.special", pieces::special, KEEPS, 6,
        "Name another piece as the unknown, start, end or padding one";
    "model.self_test", pieces::self_test, KEEPS, 4,
        "Add a sample that the loader encodes and compares";
    "piece.add", pieces::add, KEEPS, 14,
        "Add a character or an edited piece";
    "piece.merge", pieces::merge, KEEPS, 14,
        "Add the pieces that a run of merges gives";
    "piece.prefixes", pieces::prefixes, KEEPS, 3,
        "Add many pieces, each a prefix of the next";
    "piece.type", pieces::retype, KEEPS, 12,
        "Make a piece normal, control, user-defined or unused";
    "piece.score", pieces::score, KEEPS, 8,
        "Give a piece another's score, or a new one";
    "piece.remove", pieces::remove, KEEPS, 4,
        "Remove a run of pieces, but not the unknown one or a byte";
    "normalizer.flag", normalizer::flag, KEEPS, 12,
        "Switch one of the ways to treat whitespace";
    "normalizer.rules", normalizer::rules, KEEPS, 14,
        "Compile new rules into the normalizer's or the denormalizer's character map";
    "normalizer.scramble", normalizer::scramble, KEEPS, 2,
        "Use a character map with random nodes";
    "crossover.pieces", pieces::crossover, KEEPS, 4,
        "Copy a run of new pieces from another file";
}
