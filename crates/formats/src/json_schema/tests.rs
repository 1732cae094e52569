use super::JSON_SCHEMA;
use crate::json::tests::{check_effects, problems, substituted};
use crate::shared::text::contains;
use crate::{Comparison, Format, detect};

const PARENT: &str = concat!(
    r#"{"properties":{"s":{"type":"string","pattern":"^x$"},"n":{"type":"integer","minimum":7},"#,
    r#""c":{"anyOf":[{"const":1}]}},"required":["s"]}"#
);

#[test]
fn each_strategy_has_its_effect() {
    let rows = [
        ("keyword.add", "$.properties.n.multipleOf: (absent)"),
        ("keyword.add_learnt", r#""learnt":"#),
        ("keyword.change", "minimum: 7 → 8"),
        ("keyword.remove", "minimum: 7 → (absent)"),
        ("keyword.bad_value", "$.properties.n.minimum is not a number"),
        ("range.integer", "n.exclusiveMaximum: (absent)"),
        ("range.length", "s.maxLength: (absent)"),
        ("string.format", r#"{"type":"string","format":"uuid"}"#),
        ("pattern.new", r#""pattern":"^["#),
        ("pattern.grow", "^x|"),
        ("pattern.broken", "is not a regular expression"),
        ("property.add", r#""required":["s","ab"]"#),
        ("property.rename", r#""required":["root"]"#),
        ("property.require", r#""required":["c","n"]"#),
        ("subschema.replace", r#""n":{"enum""#),
        ("subschema.wrap", r#""n":{"items":{"type":"integer","minimum":7}}"#),
        ("subschema.copy", r#""n":{"const":1}"#),
        ("subschema.branch", r#"{"const":1},{"#),
        ("ref.extract", r##""n":{"$ref":"#/$defs/"##),
        ("ref.point", r##""n":{"$ref":"#/properties/c/anyOf/0"}"##),
        ("ref.dangling", "leads to no schema"),
        ("spelling.order", r#""minimum":7,"type""#),
        ("spelling.space", "\r\n"),
        ("spelling.escapes", r"\u0078"),
        ("syntax.word", "is no value"),
        ("syntax.string", "is not UTF-8"),
        ("syntax.punctuation", "is missing"),
        ("syntax.nest", "nests more than"),
        ("syntax.truncate", "is not closed"),
        ("crossover.subschema", r#""n":{"title":"theirs"}"#),
    ];
    check_effects(&JSON_SCHEMA, PARENT.as_bytes(), br#"{"title":"theirs"}"#, &rows);
}

#[test]
fn references_are_looked_up_and_never_followed() {
    let with = |target: &str| {
        let text = format!(r#"{{"$defs":{{"a/b c":{{"$ref":"{target}"}}}},"anyOf":[true]}}"#);
        problems(&JSON_SCHEMA, text)
    };
    for target in ["#", "#/$defs/a~1b%20c", "#/anyOf/0", "other.json#/x"] {
        assert_eq!(with(target), "", "{target}");
    }
    for target in ["#/$defs/a/b c", "#/anyOf/1", "#/anyOf"] {
        assert_eq!(with(target), "$.$defs.a/b c.$ref leads to no schema", "{target}");
    }
}

#[test]
fn only_keywords_in_the_place_of_keywords_are_checked() {
    let text = r#"{"properties":{"minimum":{"const":{"minimum":"a"}},"b":{"minItems":-1}}}"#;
    assert_eq!(problems(&JSON_SCHEMA, text), "$.properties.b.minItems is not a count");
}

#[test]
fn other_json_is_not_taken_for_a_schema() {
    let name = |text: &str| detect(text.as_bytes()).map(Format::name);
    assert_eq!(name(r#"{"$id":"a","type":"string"}"#), Some("json-schema"));
    for text in [r#"{"type":"BPE"}"#, r#"{"title":"a"}"#, r#"{"type":"string","size":1}"#] {
        assert_eq!(name(text), Some("json"), "{text}");
    }
}

#[test]
fn a_keyword_that_was_looked_up_gets_a_value_of_its_kind() {
    let comparison = Comparison::Bytes { observed: b"minimum", wanted: b"oneOf" };
    let mutant = substituted(&JSON_SCHEMA, PARENT.as_bytes(), comparison);
    assert!(contains(&mutant, r#""minimum":7,"oneOf":[{"#));
}
