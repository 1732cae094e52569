"""Imported once. Crucible then forks, and calls `load` on each input."""

from pathlib import Path


def load(path: str) -> None:
    """Replace this with a call of your own loader."""
    if Path(path).read_bytes()[:4] != b"GGUF":
        raise ValueError("not a GGUF file")
