//! One frame of a stack trace, and its line in a sanitizer's notation.

use crate::names;
use serde::{Deserialize, Serialize};
use std::{fmt, ops::Not};

const NORETURN: &str = " [noreturn]";
const UNKNOWN: &str = "<null>";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// Normalized: scopes and name only.
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    /// The debug information declares that the function never returns.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub noreturn: bool,
}

impl Frame {
    pub(crate) fn at(file: &str, line: &str) -> Self {
        Self { file: Some(file.into()), line: line.parse().ok(), ..Self::default() }
    }

    pub(crate) fn name(&self) -> &str {
        self.function.as_deref().unwrap_or_default()
    }

    pub(crate) fn file_name(&self) -> &str {
        base_name(self.file.as_deref().unwrap_or_default())
    }

    pub(crate) fn module_name(&self) -> &str {
        base_name(self.module.as_deref().unwrap_or_default())
    }

    /// `file:line`, or `(module+0xoffset)` where there is no debug information.
    pub fn location(&self) -> String {
        match (&self.file, self.line, &self.module, self.offset) {
            (Some(file), Some(line), ..) => format!("{file}:{line}"),
            (Some(file), None, ..) => file.clone(),
            (None, _, Some(module), Some(offset)) => format!("({module}+{offset:#x})"),
            _ => "(<unknown module>)".into(),
        }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.noreturn { NORETURN } else { "" };
        write!(f, "{} {}{mark}", self.function.as_deref().unwrap_or(UNKNOWN), self.location())
    }
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A line such as `#3 0x55d0 in load(int) /src/load.cpp:12:5 (/bin/target+0x1d0) (BuildId: ab)`.
pub(crate) struct FrameLine<'a> {
    pub number: usize,
    /// Empty in ThreadSanitizer's notation.
    pub address: &'a str,
    pub build_id: Option<&'a str>,
    pub frame: Frame,
}

impl<'a> FrameLine<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (number, rest) = line.trim().strip_prefix('#')?.split_once(' ')?;
        let number = number.parse().ok()?;
        let (address, rest) = match rest.starts_with("0x") {
            true => rest.split_once(' ')?,
            false => ("", rest),
        };
        let mut frame = Frame { noreturn: rest.ends_with(NORETURN), ..Frame::default() };
        let rest = rest.trim_end_matches(NORETURN);
        let (mut rest, build_id) = match rest.rsplit_once(" (BuildId: ") {
            Some((rest, id)) => (rest, id.strip_suffix(')')),
            None => (rest.trim_end_matches("(<unknown module>)"), None),
        };
        if let Some((before, module, offset)) = split_module(rest) {
            (rest, frame.module, frame.offset) = (before, Some(module.into()), Some(offset));
        }
        let rest = rest.trim();
        let (function, source) = split_source(rest.strip_prefix("in ").unwrap_or(rest));
        frame.function = Some(function)
            .filter(|name| *name != UNKNOWN)
            .map(|name| names::normalize(&names::demangle(name)))
            .filter(|name| !name.is_empty());
        // Without debug information, LLVM prints the object file where a source file would be.
        if !source.is_empty() && source != UNKNOWN && !source.ends_with(".o") {
            let (file, last) = split_number(source);
            let (file, first) = split_number(file);
            frame.file = Some(file.into());
            frame.line = first.or(last).filter(|&line| line != 0);
        }
        Some(Self { number, address, build_id, frame })
    }
}

fn split_module(text: &str) -> Option<(&str, &str, u64)> {
    let (rest, offset) = text.strip_suffix(')')?.rsplit_once("+0x")?;
    let open = rest.rfind("(/").or_else(|| rest.rfind('('))?;
    Some((&rest[..open], &rest[open + 1..], u64::from_str_radix(offset, 16).ok()?))
}

/// Both a function and an absolute path may hold spaces.
fn split_source(text: &str) -> (&str, &str) {
    let absolute = text.match_indices(" /").find(|(at, _)| !text[at + 2..].starts_with(' '));
    if let Some((at, _)) = absolute {
        return (&text[..at], &text[at + 1..]);
    }
    let is_source = |word: &str| {
        word == UNKNOWN || word.contains(['.', '/']) && !word.ends_with([')', ']', '>'])
    };
    text.rsplit_once(' ').filter(|(_, last)| is_source(last)).unwrap_or((text, ""))
}

fn split_number(text: &str) -> (&str, Option<u32>) {
    text.rsplit_once(':')
        .and_then(|(rest, number)| Some((rest, Some(number.parse().ok()?))))
        .unwrap_or((text, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_notation() {
        for (line, shown) in [
            ("#0 0x1 in f(int, char) /my src (2)/a.cc:7:3", "f /my src (2)/a.cc:7"),
            ("#0 0x1 in f(int, ...) const a.cc:0:0 [noreturn]", "f a.cc [noreturn]"),
            ("#1 0x1  (/my bin (2)/t+0x1f) (BuildId: ab)", "<null> (/my bin (2)/t+0x1f)"),
            ("#1 0x1 in operator new(unsigned long) (/t+0x1f)", "operator new (/t+0x1f)"),
            ("#2 f(void*) a.cc:9:1 (t+0x1f) (BuildId: ab)", "f a.cc:9"),
            ("#2 <null> <null> (t+0x1f)", "<null> (t+0x1f)"),
            ("#3 0x0  (<unknown module>)", "<null> (<unknown module>)"),
        ] {
            assert_eq!(FrameLine::parse(line).unwrap().frame.to_string(), shown);
        }
    }
}
