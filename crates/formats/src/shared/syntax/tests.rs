//! What the languages share, shown on whichever has the shortest example.

use super::parser::{MAX_NODES, MAX_PROBLEMS};
use super::testing::problems;
use crate::gbnf::GBNF;
use crate::jinja::JINJA;
use crate::regex::REGEX;
use crate::{Comparison, Format, Mutation, Rng, detect, differences};

fn substituted(format: &dyn Format, text: &str, comparison: Comparison<'_>) -> String {
    let (mut rng, mut out) = (Rng::with_seed(1), Vec::new());
    let document = format.parse(text.as_bytes()).unwrap();
    document.substitute(comparison, &mut Mutation::new(&mut rng, 100), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn compared_words_numbers_and_characters_are_replaced() {
    let word = Comparison::Bytes { observed: b"trim", wanted: b"title" };
    assert_eq!(substituted(&JINJA, "trim{{ a|trim }}", word), "trim{{ a|title }}");
    let number = |observed, wanted| Comparison::Integers { observed, wanted, width: 4 };
    assert_eq!(substituted(&JINJA, "{{ a[7] }}", number(7, 0xffff_ffff)), "{{ a[-1] }}");
    assert_eq!(substituted(&REGEX, "aé+", number(0xe9, 0x4e2d)), "a中+");
}

#[test]
fn cuts_drop_parts_and_unwrap_them() {
    let document = REGEX.parse(b"a(b|c)+d").unwrap();
    let smaller: Vec<_> = document.smaller().map(|it| String::from_utf8(it).unwrap()).collect();
    for expected in ["ad", "abd", "a(b)+d", "a(b|c)d", "b|c"] {
        assert!(smaller.iter().any(|it| it == expected), "{expected}: {smaller:?}");
    }
}

#[test]
fn an_insertion_shifts_no_other_field() {
    let fields = |text: &str| GBNF.parse(text.as_bytes()).unwrap().fields();
    let found = differences(&fields("root ::= .\n"), &fields("new ::= [a]\nroot ::= .\n"));
    assert_eq!(found.len(), 2);
    assert_eq!(found[1].to_string(), "rule new: (absent) → new ::= [a]");
}

#[test]
fn parsing_goes_on_after_a_problem() {
    let document = GBNF.parse(b"a ::= )\nroot ::= .\n").unwrap();
    assert_eq!(
        document.problems(),
        ["line 1: expected the end of the line, at `)\\nroot ::= .\\n`"]
    );
    let paths: Vec<_> = document.fields().into_iter().map(|field| field.path).collect();
    assert_eq!(paths, ["text", "broken a", "rule root"]);
}

#[test]
fn depth_nodes_and_problems_are_limited() {
    let nested = |levels| format!("{}a{}", "(?:".repeat(levels), ")".repeat(levels));
    assert_eq!(problems(&REGEX, nested(30)), "");
    assert!(problems(&REGEX, nested(100_000)).contains("nested too deeply"));
    assert!(problems(&REGEX, "a".repeat(MAX_NODES / 2)).contains("too many nodes"));
    assert_eq!(problems(&JINJA, "{{}}".repeat(1000)).lines().count(), MAX_PROBLEMS);
}

#[test]
fn detection_is_strict() {
    let name = |text: &str| detect(text.as_bytes()).map(Format::name);
    assert_eq!(name("\u{feff}# note\r\n\r\nroot ::= ."), Some("gbnf"));
    assert_eq!(name("\n{%- if a %}"), Some("jinja"));
    assert_eq!(name("7767517\r\n1 1"), Some("ncnn"));
    for other in ["plain words", "[a-z]+", "{\"template\": \"{% if a %}\"}", "{{\0\0", "7767517\n"]
    {
        assert!(
            !matches!(name(other), Some("gbnf" | "jinja" | "ncnn" | "regex" | "text")),
            "{other}"
        );
    }
}
