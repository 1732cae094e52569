//! Small schemas of the kinds that constrain a model's output.

use crate::Seed;
use crate::json::generate::seeds;

const TOOL_CALL: &str = r#"{
  "type": "object",
  "properties": {
    "city": {"type": "string", "minLength": 1, "maxLength": 8},
    "days": {"type": "integer", "minimum": 1, "maximum": 14},
    "unit": {"enum": ["C", "F"]},
    "exact": {"type": "boolean"}
  },
  "required": ["city"],
  "additionalProperties": false
}
"#;

const STRINGS: &str = r#"{
  "type": "array",
  "prefixItems": [
    {"type": "string", "pattern": "^[a-z]{2,4}(-[0-9]+)?$"},
    {"type": "string", "format": "date-time"},
    {"const": "end"}
  ]
}
"#;

const RECURSIVE: &str = r##"{
  "$ref": "#/$defs/tree",
  "$defs": {
    "tree": {"anyOf": [{"type": "number"}, {"type": "array", "items": {"$ref": "#/$defs/tree"}, "maxItems": 2}]}
  }
}
"##;

const COMBINED: &str = r#"{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "allOf": [
    {"properties": {"a": {"type": ["integer", "null"], "exclusiveMinimum": -20}}},
    {"anyOf": [{"properties": {"b": {"oneOf": [{"format": "uuid"}, {}]}}}]}
  ],
  "not": {"required": ["c"]}
}
"#;

const DRAFT_7: &str = r##"{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "type": "array",
  "items": [{"$ref": "#/definitions/map"}, {"type": "number", "multipleOf": 0.5}],
  "definitions": {"map": {"type": "object", "additionalProperties": {"type": "string"}}}
}
"##;

pub fn starter_seeds() -> Vec<Seed> {
    seeds(&[("tool-call", TOOL_CALL), ("strings", STRINGS), ("recursive", RECURSIVE)])
}

pub fn other_seeds() -> Vec<Seed> {
    seeds(&[("combined", COMBINED), ("draft-7", DRAFT_7)])
}
