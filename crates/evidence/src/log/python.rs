//! A Python traceback, and the interpreter's stack that follows a report.

use super::{Claim, Dialect, Form};
use crate::{Class, Frame};
use regex::{Captures, Regex};
use std::sync::LazyLock;

const STACK_HEADING: &str = "Stack (most recent call first):";

pub struct Python;

impl Dialect for Python {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        if line != "Traceback (most recent call last):" {
            return None;
        }
        let indented = following.iter().take_while(|line| line.starts_with(' ')).count();
        let stack = following[..indented].iter().rev().filter_map(|line| frame(line)).collect();
        let claim = Claim::with_stack(Class::PythonException, stack);
        Some(match following.get(indented) {
            Some(exception) => claim.saying(exception),
            None => Claim { form: Form::CutOff, ..claim },
        })
    }
}

fn frame(line: &str) -> Option<Frame> {
    let (file, rest) = line.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
    let (number, function) = rest.split_once(" in ")?;
    // Code at a module's top level is in no function.
    let function = (function != "<module>").then(|| function.into());
    Some(Frame { function, ..Frame::at(&unescaped(file), number.trim_end_matches(',')) })
}

/// `faulthandler` writes ASCII only.
fn unescaped(path: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})").unwrap());
    let character = |escape: &Captures<'_>| {
        let code = u32::from_str_radix(&escape[1][1..], 16).ok().and_then(char::from_u32);
        code.unwrap_or(char::REPLACEMENT_CHARACTER).to_string()
    };
    ESCAPE.replace_all(path, character).into()
}

/// Puts the Python functions that the report channel lists in the place of the interpreter's
/// native frames, which are the same for every fault.
pub fn insert_script_stack(stack: &mut Vec<Frame>, report: &[&str]) {
    let Some(heading) = report.iter().rposition(|line| *line == STACK_HEADING) else { return };
    let script = report[heading + 1..].iter().map_while(|line| frame(line));
    let at = stack.iter().position(Frame::is_python_interpreter).unwrap_or(stack.len());
    stack.splice(at..at, script.take_while(|frame| !frame.name().starts_with("crucible_")));
    stack.retain(|frame| !frame.is_python_interpreter());
}
