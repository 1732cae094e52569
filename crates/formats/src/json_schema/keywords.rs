//! The keywords of drafts 7 to 2020-12, and the values that each takes.

use foldhash::HashSet;

use super::pattern;
use crate::json::node::Value;

pub const TYPES: &[&str] = &["string", "integer", "object", "array", "number", "boolean", "null"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Schema,
    /// One schema, or in draft 7 an array of them.
    Items,
    Schemas,
    NamedSchemas,
    Reference,
    Type,
    Names,
    Count,
    Number,
    Positive,
    Flag,
    Pattern,
    Format,
    Text,
    Values,
    Any,
}

pub struct Keyword {
    pub name: &'static str,
    pub kind: Kind,
    /// The type of instance that it constrains, or nothing if it is for all.
    pub subject: &'static str,
}

const fn keyword(name: &'static str, kind: Kind, subject: &'static str) -> Keyword {
    Keyword { name, kind, subject }
}

pub static KEYWORDS: &[Keyword] = &[
    keyword("type", Kind::Type, ""),
    keyword("properties", Kind::NamedSchemas, "object"),
    keyword("required", Kind::Names, "object"),
    keyword("additionalProperties", Kind::Schema, "object"),
    keyword("patternProperties", Kind::NamedSchemas, "object"),
    keyword("dependentSchemas", Kind::NamedSchemas, "object"),
    keyword("propertyNames", Kind::Schema, "object"),
    keyword("unevaluatedProperties", Kind::Schema, "object"),
    keyword("minProperties", Kind::Count, "object"),
    keyword("maxProperties", Kind::Count, "object"),
    keyword("items", Kind::Items, "array"),
    keyword("prefixItems", Kind::Schemas, "array"),
    keyword("additionalItems", Kind::Schema, "array"),
    keyword("unevaluatedItems", Kind::Schema, "array"),
    keyword("contains", Kind::Schema, "array"),
    keyword("minItems", Kind::Count, "array"),
    keyword("maxItems", Kind::Count, "array"),
    keyword("minContains", Kind::Count, "array"),
    keyword("maxContains", Kind::Count, "array"),
    keyword("uniqueItems", Kind::Flag, "array"),
    keyword("pattern", Kind::Pattern, "string"),
    keyword("format", Kind::Format, "string"),
    keyword("minLength", Kind::Count, "string"),
    keyword("maxLength", Kind::Count, "string"),
    keyword("contentEncoding", Kind::Text, "string"),
    keyword("minimum", Kind::Number, "integer"),
    keyword("maximum", Kind::Number, "integer"),
    keyword("exclusiveMinimum", Kind::Number, "integer"),
    keyword("exclusiveMaximum", Kind::Number, "integer"),
    keyword("multipleOf", Kind::Positive, "integer"),
    keyword("enum", Kind::Values, ""),
    keyword("const", Kind::Any, ""),
    keyword("anyOf", Kind::Schemas, ""),
    keyword("oneOf", Kind::Schemas, ""),
    keyword("allOf", Kind::Schemas, ""),
    keyword("not", Kind::Schema, ""),
    keyword("if", Kind::Schema, ""),
    keyword("then", Kind::Schema, ""),
    keyword("else", Kind::Schema, ""),
    keyword("$ref", Kind::Reference, ""),
    keyword("$defs", Kind::NamedSchemas, ""),
    keyword("definitions", Kind::NamedSchemas, ""),
    keyword("$comment", Kind::Text, ""),
    keyword("title", Kind::Text, ""),
    keyword("description", Kind::Text, ""),
    keyword("default", Kind::Any, ""),
    keyword("examples", Kind::Values, ""),
    keyword("deprecated", Kind::Flag, ""),
    keyword("readOnly", Kind::Flag, ""),
    keyword("writeOnly", Kind::Flag, ""),
];

pub fn kind_of(name: &[u8]) -> Option<Kind> {
    KEYWORDS.iter().find(|keyword| keyword.name.as_bytes() == name).map(|keyword| keyword.kind)
}

pub fn is_schema(value: &Value<'_>) -> bool {
    value.is_object() || value.is_boolean()
}

fn is_type(value: &Value<'_>) -> bool {
    value.text().is_some_and(|text| TYPES.iter().any(|name| *name.as_bytes() == *text))
}

fn are_distinct_strings(value: &Value<'_>) -> bool {
    let mut seen = HashSet::default();
    let mut texts = value.items().iter().map(|item| item.value.text());
    value.is_array() && texts.all(|text| text.is_some_and(|text| seen.insert(text)))
}

impl Kind {
    /// What the value should have been, if it is not that. Schemas within it are not looked into.
    pub fn unmet(self, value: &Value<'_>) -> Option<&'static str> {
        let all = |suits: fn(&Value<'_>) -> bool| value.items().iter().all(|it| suits(&it.value));
        let is_filled_array = value.is_array() && !value.items().is_empty();
        let number = || value.number::<f64>();
        let (is_met, wanted) = match self {
            Self::Items if is_filled_array => return Self::Schemas.unmet(value),
            Self::Schema | Self::Items => (is_schema(value), "a schema"),
            Self::Schemas => (is_filled_array && all(is_schema), "an array of one or more schemas"),
            Self::NamedSchemas => (value.is_object() && all(is_schema), "an object of schemas"),
            Self::Type => (
                is_type(value) || is_filled_array && all(is_type) && are_distinct_strings(value),
                "a type, or an array of distinct ones",
            ),
            Self::Names => (are_distinct_strings(value), "an array of distinct strings"),
            Self::Count => (number().is_some_and(|it| it >= 0.0 && it.fract() == 0.0), "a count"),
            Self::Number => (value.is_number(), "a number"),
            Self::Positive => (number().is_some_and(|it| it > 0.0), "a positive number"),
            Self::Flag => (value.is_boolean(), "a boolean"),
            Self::Pattern => {
                (value.text().is_some_and(|it| pattern::is_whole(&it)), "a regular expression")
            }
            Self::Reference | Self::Format | Self::Text => (value.is_string(), "a string"),
            Self::Values => (value.is_array(), "an array"),
            Self::Any => return None,
        };
        (!is_met).then_some(wanted)
    }
}
