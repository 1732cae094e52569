//! MemorySanitizer.

use super::{Claim, Dialect, asan::ALLOCATOR_CLASSES, class_by_words, headline};
use crate::Class;

pub struct Msan;

impl Dialect for Msan {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        if let Some(text) = headline(line, "WARNING: MemorySanitizer: use-of-") {
            return Some(Claim::report(Class::UninitializedValue, text, following));
        }
        let text = headline(line, "ERROR: MemorySanitizer: ")?;
        Some(Claim::report(class_by_words(text, ALLOCATOR_CLASSES)?, text, following))
    }
}
