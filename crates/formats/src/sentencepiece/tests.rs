use std::collections::HashSet;

use super::model::*;
use super::{DIALECT, SENTENCEPIECE};
use crate::Format;
use crate::protobuf::tests::{assert_effects, mutants, own_strategies};
use crate::protobuf::tree::Tree;

/// What the loader asks of a vocabulary.
fn assert_loadable(bytes: &[u8], after: &str) {
    let model = Tree::parse(&DIALECT, &SCHEMA, bytes).root;
    let count = |wanted| model.children(PIECES).filter(|piece| type_of(piece) == wanted).count();
    let fallback = model.child(TRAINER).unwrap().integer(BYTE_FALLBACK).unwrap_or(0) as usize;
    assert_eq!((count(UNKNOWN), count(BYTE)), (1, 256 * fallback), "{after}");
    let mut texts = HashSet::from([&b""[..]]);
    assert!(model.children(PIECES).all(|piece| texts.insert(piece.text(TEXT))), "{after}");
}

#[test]
fn each_strategy_has_its_effect_and_keeps_the_vocabulary_loadable() {
    let effects = [
        ("model.type", "model_type: 1 → 4"),
        ("model.byte_fallback", "→ \"<0xFF>\""),
        ("model.special", "bos_piece"),
        ("model.self_test", "samples[0].expected"),
        ("piece.add", "pieces[14].piece: (absent)"),
        ("piece.merge", "pieces[15].piece: (absent)"),
        ("piece.prefixes", "pieces[70].piece: (absent)"),
        ("piece.type", "type: 1 → 5"),
        ("piece.score", "score: -"),
        ("piece.remove", "\"中\" → (absent)"),
        ("normalizer.flag", "add_dummy_prefix: (absent) → false"),
        ("normalizer.rules", "denormalizer_spec.precompiled_charsmap"),
        ("normalizer.scramble", "precompiled_charsmap"),
        ("crossover.pieces", ".piece: "),
    ];
    assert_effects(&SENTENCEPIECE, &effects);
    assert_eq!(effects.len(), own_strategies(&SENTENCEPIECE));
    for (name, _) in effects {
        for (mutant, _) in mutants(&SENTENCEPIECE, &format!("sentencepiece.{name}")) {
            assert_loadable(&mutant, name);
        }
    }
}

#[test]
fn a_large_vocabulary_is_cut_down_to_a_loadable_one() {
    let seed = SENTENCEPIECE.starter_seeds().remove(0).bytes;
    let pieces = (0..5000).map(|id| piece(format!("p{id}").into_bytes(), -1.0, NORMAL));
    let mut model = Tree::parse(&DIALECT, &SCHEMA, &seed).root.with_all(PIECES, pieces);
    model.child_mut(NORMALIZER).set(CHARSMAP, vec![0; 10_000]);
    let cut = SENTENCEPIECE.parse(&model.to_bytes()).unwrap().cut_down(2000).unwrap();
    assert!((900..=2000).contains(&cut.len()));
    assert_loadable(&cut, "cutting down");
}
