"""Prints whether each JSON file fits the schema whose path comes before it."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

files = [json.loads(Path(name).read_text()) for name in sys.argv[1:]]
for schema, record in zip(files[::2], files[1::2], strict=True):
    Draft202012Validator.check_schema(schema)
    print(Draft202012Validator(schema).is_valid(record))
