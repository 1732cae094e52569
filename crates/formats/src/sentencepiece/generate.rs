//! Tiny models of each type.

use super::model::*;
use crate::Seed;
use crate::protobuf::message::Message;
use crate::shared::charsmap;

fn model(model_type: u64) -> Message<'static> {
    let special =
        [("<unk>", UNKNOWN), ("<s>", CONTROL), ("</s>", CONTROL), ("<sep>", USER_DEFINED)];
    let normal = ["▁a", "ab", "▁ab", "lo", "▁", "a", "b", "l", "o", "中"];
    let scored = normal.into_iter().zip(1u8..);
    Message::default()
        .with_all(PIECES, special.map(|(text, of_type)| piece(text, 0.0, of_type)))
        .with_all(PIECES, scored.map(|(text, rank)| piece(text, -f32::from(rank), NORMAL)))
        .with(TRAINER, Message::of(MODEL_TYPE, model_type))
        .with(NORMALIZER, Message::of(1, "identity"))
}

fn seed(name: &'static str, model: &Message<'_>) -> Seed {
    Seed { name, bytes: model.to_bytes() }
}

pub fn starter_seeds() -> Vec<Seed> {
    let types = ["unigram", "bpe", "word", "char"].into_iter().zip(1..);
    types.map(|(name, model_type)| seed(name, &model(model_type))).collect()
}

pub fn other_seeds() -> Vec<Seed> {
    let mut bytes = model(2);
    set_byte_fallback(&mut bytes, true);

    let mut mapped = model(1).with(SELF_TEST, Message::of(1, sample("Ａb", "▁ab")));
    let rules: [&[(&str, &str)]; 2] =
        [&[("Ａ", "a"), ("\t", " "), ("e\u{301}", "é")], &[("o", "0")]];
    for (normalizer, rules) in [NORMALIZER, DENORMALIZER].into_iter().zip(rules) {
        let rules: Vec<_> =
            rules.iter().map(|(from, to)| (from.as_bytes(), to.as_bytes())).collect();
        let map = charsmap::compile(&rules).expect("so few rules fit");
        mapped.child_mut(normalizer).set(CHARSMAP, map);
    }
    vec![seed("byte-fallback", &bytes), seed("character-map", &mapped)]
}
