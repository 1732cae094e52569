//! Small patterns.

use crate::Seed;
use crate::shared::syntax::seeds;

pub fn starter_seeds() -> Vec<Seed> {
    seeds(&[
        ("words", r" ?\p{L}+|\p{N}{1,3}|[^\s\p{L}\p{N}]+|\s+(?!\S)"),
        ("plain", r"[A-Z][a-z]*|\d+(?:\.\d+)?|\s"),
    ])
}

pub fn other_seeds() -> Vec<Seed> {
    seeds(&[
        ("scripts", "[一-龥ぁ-ゟ]+|[à-ÿ]{2,}?|😀"),
        ("assertions", r"^\w+?\b|(?=\d)(\d\d)+$|\B."),
        ("escapes", r"[[:alpha:]\x20\-]+|\u00e9\t\cJ|\.\\"),
    ])
}
