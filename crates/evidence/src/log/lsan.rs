//! LeakSanitizer. It lists direct leaks first, largest first, and the first one is the fault.

use super::{Claim, Dialect, headline};
use crate::Class;

pub struct Lsan;

impl Dialect for Lsan {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        let text = headline(line, "ERROR: LeakSanitizer: ")?;
        text.starts_with("detected memory leaks")
            .then(|| Claim::report(Class::MemoryLeak, text, following))
    }
}
