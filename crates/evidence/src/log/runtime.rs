//! The faults that Crucible's own runtime reports.

use super::{Claim, Dialect, headline};
use crate::Class;

/// Its caller is the runtime's stand-in for `open`.
const PATH_CHECK: &str = "crucible_check_path";

pub struct Runtime;

impl Dialect for Runtime {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        let (kind, detail) = headline(line, "ERROR: Crucible: ")?.split_once(": ")?;
        if let Some(exception) = kind.strip_prefix("python-exception ") {
            let claim = Claim::report(Class::PythonException, detail, following);
            return Some(Claim { condition: Some(exception.into()), ..claim });
        }
        let mut claim =
            (kind == "path-escape").then(|| Claim::report(Class::PathEscape, detail, following))?;
        if let Some(at) = claim.stack.iter().position(|frame| frame.name() == PATH_CHECK) {
            claim.stack.drain(..claim.stack.len().min(at + 2));
        }
        Some(claim)
    }
}
