//! JSON's tests, and the checks that the formats on its tree share.

use super::JSON;
use super::node::{MAX_DEPTH, MAX_VALUES};
use crate::shared::text::contains;
use crate::{Comparison, Dictionary, Format, Mutation, Rng, detect, differences};

pub fn problems(format: &dyn Format, bytes: impl AsRef<[u8]>) -> String {
    format.parse(bytes.as_ref()).unwrap().problems().join("\n")
}

/// Each row names a strategy and what one of its mutants shows and the parent does not: in its
/// text or its changed fields if the strategy keeps a file valid, and else in its problems.
pub fn check_effects(format: &dyn Format, parent: &[u8], donor: &[u8], rows: &[(&str, &str)]) {
    assert_eq!((rows.len(), problems(format, parent)), (format.strategies().len(), String::new()));
    let (document, mut rng) = (format.parse(parent).unwrap(), Rng::with_seed(1));
    let dictionary = Dictionary::from_iter(["learnt", "learnt.weight"]);
    for (index, (strategy, (name, effect))) in format.strategies().iter().zip(rows).enumerate() {
        assert_eq!(strategy.name, format!("{}.{name}", format.name()));
        assert!(!contains(parent, effect), "{name}");
        let mut shows_it = || {
            let (mut mutant, donor, dictionary) = (Vec::new(), Some(donor), &dictionary);
            let mut mutation = Mutation { rng: &mut rng, max_len: 1 << 16, donor, dictionary };
            document.mutate(&[index], &mut mutation, &mut mutant).ok()?;
            let problems = problems(format, &mutant);
            if !strategy.keeps_valid {
                return problems.contains(effect).then_some(());
            }
            assert_eq!(problems, "", "{name}");
            let changes = differences(&document.fields(), &format.parse(&mutant).ok()?.fields());
            let is_changed = changes.iter().any(|change| change.to_string().contains(effect));
            (is_changed || contains(&mutant, effect)).then_some(())
        };
        assert!((0..2000).any(|_| shows_it().is_some()), "{name}");
    }
}

pub fn substituted(format: &dyn Format, bytes: &[u8], comparison: Comparison<'_>) -> Vec<u8> {
    let (mut rng, mut out) = (Rng::with_seed(1), Vec::new());
    let document = format.parse(bytes).unwrap();
    document.substitute(comparison, &mut Mutation::new(&mut rng, 1 << 16), &mut out).unwrap();
    out
}

#[test]
fn each_strategy_has_its_effect() {
    let rows = [
        ("value.number", "7,8]"),
        ("value.string", r#""s":"learnt""#),
        ("value.replace", r#""s":null"#),
        ("value.copy", r#""s":[7,9]"#),
        ("value.wrap", r#""s":["x"]"#),
        ("value.hoist", r#""n":9"#),
        ("item.add", r#""learnt":"#),
        ("item.remove", "[9]"),
        ("item.repeat", "9,7,7,7,7"),
        ("item.rename", r#""learnt":"x""#),
        ("spelling.order", r#"{"s":"x","n""#),
        ("spelling.space", "\r\n"),
        ("spelling.escapes", r"\u0078"),
        ("spelling.bom", "\u{feff}{"),
        ("syntax.word", "is no value: 01"),
        ("syntax.string", "surrogate"),
        ("syntax.punctuation", "$.n[2] is missing"),
        ("syntax.nest", "nests more than"),
        ("syntax.trailing", "is followed by"),
        ("syntax.truncate", "is not closed"),
        ("crossover.value", r#""s":"theirs""#),
    ];
    check_effects(&JSON, br#"{"n":[7,9],"s":"x"}"#, br#"{"s":"theirs"}"#, &rows);
}

#[test]
fn validity_agrees_with_another_parser_on_every_short_text() {
    const PIECES: &[&str] =
        &["[", "]", "{", "}", ",", ":", "\"", "\"a\"", "\\", " ", "0", "1", "-", ".", "e", "null"];
    for number in 0..PIECES.len().pow(4) {
        let piece = |place| PIECES[number / PIECES.len().pow(place) % PIECES.len()];
        let text: String = (0..4).map(piece).collect();
        for text in [format!("{{{text}}}"), text] {
            let (document, mut rewritten) = (JSON.parse(text.as_bytes()).unwrap(), Vec::new());
            document.write_to(&mut rewritten).unwrap();
            assert_eq!(rewritten, text.as_bytes());
            let is_valid = serde_json::from_str::<serde_json::Value>(&text).is_ok();
            assert_eq!(document.problems().is_empty(), is_valid, "{text}");
        }
    }
}

#[test]
fn nesting_and_the_number_of_values_stop_at_their_limits() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(problems(&JSON, nested(MAX_DEPTH)), "");
    for depth in [MAX_DEPTH + 1, 1_000_000] {
        let text = nested(depth);
        let (document, mut rewritten) = (JSON.parse(text.as_bytes()).unwrap(), Vec::new());
        document.write_to(&mut rewritten).unwrap();
        assert!(rewritten == text.as_bytes() && !document.problems().is_empty());
    }
    let long = format!("[{}0]", "0,".repeat(MAX_VALUES));
    assert!(problems(&JSON, long).starts_with("only the first"));
}

#[test]
fn detection_leaves_templates_and_patterns_alone() {
    let name = |text: &str| detect(text.as_bytes()).map(Format::name);
    for text in ["\u{feff}\r\n{\"a\": 1", "[1, 2]", "{}"] {
        assert_eq!(name(text), Some("json"), "{text}");
    }
    for text in ["{{ a }}", "{% if a %}", "[a-z]+", "[0-9]", "12", ""] {
        assert_ne!(name(text), Some("json"), "{text}");
    }
}

#[test]
fn a_compared_value_is_replaced_and_a_compared_name_is_added() {
    let after = |comparison| substituted(&JSON, br#"{"a": "x", "n": -2}"#, comparison);
    let bytes = |observed, wanted| Comparison::Bytes { observed, wanted };
    assert_eq!(after(bytes(b"x", b"\"")), br#"{"a": "\"", "n": -2}"#);
    assert_eq!(after(bytes(b"a", b"b")), br#"{"a": "x", "n": -2,"b":"x"}"#);
    let integers = Comparison::Integers { observed: 0xfffe, wanted: 77, width: 2 };
    assert_eq!(after(integers), br#"{"a": "x", "n": 77}"#);
}

#[test]
fn cuts_reach_the_one_value_that_matters() {
    let mut text = br#" {"a": [1, {"b": ["needle", 22]}], "c": "hay"} "#.to_vec();
    let smaller =
        |text: &[u8]| JSON.parse(text).unwrap().smaller().find(|it| contains(it, "needle"));
    while let Some(shorter) = smaller(&text) {
        text = shorter;
    }
    assert_eq!(text, br#""needle""#);
}

#[test]
fn long_lists_and_long_paths_are_summed_up_and_still_differ() {
    let long_list = |last| format!("[{}{last}]", "0,".repeat(3000));
    let long_path =
        |last| format!("{}[0,[{last}]]{}", r#"{"abcdefgh":"#.repeat(40), "}".repeat(40));
    for (texts, count) in [([1, 2].map(long_list), 2049), ([1, 2].map(long_path), 1)] {
        let [before, after] = texts.map(|text| JSON.parse(text.as_bytes()).unwrap().fields());
        assert_eq!((before.len(), differences(&before, &after).len()), (count, 1));
    }
}

#[test]
fn cutting_down_shortens_the_long_list_and_keeps_its_neighbours() {
    let large = format!(r#"{{"pieces": [{}0], "kind": "unigram"}}"#, "12345, ".repeat(20_000));
    let cut = JSON.parse(large.as_bytes()).unwrap().cut_down(4000).unwrap();
    assert!((2000..=4000).contains(&cut.len()) && cut.ends_with(br#"], "kind": "unigram"}"#));
}
