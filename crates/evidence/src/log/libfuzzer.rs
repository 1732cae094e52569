//! libFuzzer's own verdicts.

use super::{Claim, Dialect, class_by_words, headline};
use crate::Class;

const CLASSES: &[(&str, Class)] = &[
    ("deadly signal", Class::DeadlySignal),
    ("timeout after", Class::Timeout),
    ("out-of-memory (malloc", Class::AllocationTooLarge),
    ("out-of-memory", Class::OutOfMemory),
];

pub struct LibFuzzer;

impl Dialect for LibFuzzer {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        let text = headline(line, "ERROR: libFuzzer: ")?;
        Some(Claim::report(class_by_words(text, CLASSES)?, text, following))
    }
}
