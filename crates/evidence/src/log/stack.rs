//! The parts that all sanitizers' reports share.

use super::Form;
use crate::{Access, Frame, frame::FrameLine};

fn ends_report(line: &str) -> bool {
    line.starts_with("SUMMARY: ") || line.contains("nested bug in the same thread")
}

fn is_frame(line: &str) -> bool {
    line.trim_start().starts_with('#') && FrameLine::parse(line).is_some()
}

/// The first stack of a report. Later ones tell where memory was allocated or freed.
pub fn first_stack(lines: &[&str]) -> (Vec<Frame>, Form) {
    let starts =
        |line: &&str| is_frame(line) || ends_report(line) || line.contains("<empty stack>");
    let rest = &lines[lines.iter().position(starts).unwrap_or(lines.len())..];
    let stack: Vec<_> = rest.iter().map_while(|line| Some(FrameLine::parse(line)?.frame)).collect();
    let ended = rest.get(stack.len()).is_some_and(|line| line.is_empty())
        || rest.iter().any(|line| ends_report(line));
    (stack, if ended { Form::Whole } else { Form::CutOff })
}

/// The kind of access, which a report gives between its headline and its first stack.
pub fn access(lines: &[&str]) -> Option<Access> {
    lines.iter().take(4).take_while(|line| !is_frame(line)).find_map(|line| {
        let line = line.to_ascii_lowercase();
        [Access::Read, Access::Write].into_iter().find(|access| {
            let name = access.name();
            line.contains(&format!("{name} of size")) || line.contains(&format!("a {name} memory"))
        })
    })
}
