use super::{LANGUAGE, TEXT};
use crate::Format;
use crate::shared::syntax::testing::*;

#[test]
fn the_grammar_is_sound() {
    assert_grammar_is_sound(&TEXT, &LANGUAGE);
}

#[test]
fn a_long_text_is_valid_and_can_be_cut_down() {
    let text = "né\n".repeat(super::parse::LONGEST_READ / 3);
    let document = TEXT.parse(text.as_bytes()).unwrap();
    assert_eq!(document.problems(), [""; 0]);
    assert_eq!(document.fields().len(), 1 + super::parse::LONGEST_READ / 4);
    assert!(text.as_bytes().starts_with(&document.cut_down(70_000).unwrap()));
    assert!((1000..=5000).contains(&document.cut_down(5000).unwrap().len()));
}

#[test]
fn each_strategy_has_its_effect() {
    assert_effects(
        &TEXT,
        "donated",
        &[
            ("run.insert", "ab", "ab\r\n"),
            ("run.replace", "ab 1", "^ab \t"),
            ("run.remove", "ab 1", "^ 1$"),
            ("run.repeat", "ab", "ababab"),
            ("run.swap", "ab 1", "1 ab"),
            ("run.contraction", "we", "we'lL"),
            ("run.edge", "ab", "ab $"),
            ("character.replace", "ab", "a\u{10ffff}"),
            ("character.combine", "a", "a\u{200d}"),
            ("crossover.splice", "a", "adonated"),
            ("character.invalid", "a", "not UTF-8"),
            ("character.truncate", "中", "not UTF-8"),
        ],
    );
}
