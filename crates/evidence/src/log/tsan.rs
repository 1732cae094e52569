//! ThreadSanitizer.

use super::{Claim, Dialect, class_by_words};
use crate::Class;

const CLASSES: &[(&str, Class)] =
    &[("data race", Class::DataRace), ("heap-use-after-free", Class::HeapUseAfterFree)];

pub struct Tsan;

impl Dialect for Tsan {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        let (text, _process) =
            line.strip_prefix("WARNING: ThreadSanitizer: ")?.split_once(" (pid=")?;
        let class = class_by_words(text, CLASSES).unwrap_or(Class::ThreadMisuse);
        Some(Claim::report(class, text, following))
    }
}
