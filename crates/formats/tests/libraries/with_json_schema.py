import json

from driver import main
from jsonschema import Draft202012Validator, validators

SCHEMA = {
    "$schema": Draft202012Validator.META_SCHEMA["$id"],
    "type": "object",
    "properties": {
        "név": {"type": "string", "pattern": "^[A-Z][a-z]+$"},
        "tags": {"type": "array", "items": {"$ref": "#/$defs/a~1b"}, "uniqueItems": True},
    },
    "$defs": {"a/b": {"oneOf": [{"enum": [1, "one", None]}, {"type": "integer", "minimum": 2}]}},
}


def write(folder):
    Draft202012Validator.check_schema(SCHEMA)
    (folder / "compact.schema.json").write_text(json.dumps(SCHEMA))
    (folder / "indented.schema.json").write_text(json.dumps(SCHEMA, indent=4))


def read(path):
    schema = json.loads(path.read_bytes())
    validators.validator_for(schema, default=Draft202012Validator).check_schema(schema)


main(write, read)
