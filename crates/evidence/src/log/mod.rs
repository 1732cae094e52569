//! What a log says, dialect by dialect. Whether to believe it is decided elsewhere.

mod asan;
mod c_assert;
mod cxx_exception;
mod ggml;
mod libfuzzer;
mod lsan;
mod msan;
mod python;
mod runtime;
mod rust_panic;
mod signal;
mod stack;
mod tsan;
mod ubsan;

use crate::{Access, Class, Frame};
use regex::Regex;
use std::{borrow::Cow, sync::LazyLock};

pub use libfuzzer::LibFuzzer;
pub use python::insert_script_stack;
pub use stack::first_stack;

pub trait Dialect: Sync {
    /// Reads a fault whose text starts at `line`.
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim>;

    /// The class of an abort, if these innermost frames hold the code that prints this dialect.
    fn raised_by(&self, _frames: &[Frame]) -> Option<Class> {
        None
    }
}

/// Dialects of the report channel. The first one's headline quotes the input, which may imitate the rest.
pub const SANITIZERS: &[&dyn Dialect] = &[
    &runtime::Runtime,
    &signal::Signal,
    &asan::Asan,
    &ubsan::Ubsan,
    &msan::Msan,
    &lsan::Lsan,
    &tsan::Tsan,
];

/// Dialects that a target prints itself just before it ends.
pub const LAST_WORDS: &[&dyn Dialect] = &[
    &c_assert::CAssert,
    &ggml::Ggml,
    &rust_panic::RustPanic,
    &cxx_exception::CxxException,
    &python::Python,
];

/// A fault as a log describes it.
#[derive(Clone, Debug)]
pub struct Claim {
    pub class: Class,
    pub access: Option<Access>,
    pub condition: Option<String>,
    pub message: Option<String>,
    /// Innermost first. Text without a stack gives the one frame that it names.
    pub stack: Vec<Frame>,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Whole,
    /// The text ends before its first stack does.
    CutOff,
    /// An ordinary log line can look the same.
    Generic,
}

impl Claim {
    pub fn new(class: Class) -> Self {
        Self::with_stack(class, Vec::new())
    }

    pub fn with_stack(class: Class, stack: Vec<Frame>) -> Self {
        Self { class, access: None, condition: None, message: None, stack, form: Form::Whole }
    }

    fn saying(self, message: &str) -> Self {
        Self { message: Some(message.trim().into()), ..self }
    }

    /// A sanitizer's report, from the lines after its headline.
    fn report(class: Class, headline: &str, following: &[&str]) -> Self {
        let (stack, form) = first_stack(following);
        let access = stack::access(following);
        Self { access, form, ..Self::with_stack(class, stack) }.saying(headline)
    }
}

/// The class of the first row whose words are in `text`.
fn class_by_words(text: &str, rows: &[(&str, Class)]) -> Option<Class> {
    rows.iter().find(|(words, _)| text.contains(words)).map(|&(_, class)| class)
}

/// What follows `marker` in a headline such as `==12==ERROR: AddressSanitizer: …`.
fn headline<'a>(line: &'a str, marker: &str) -> Option<&'a str> {
    let (_process, rest) = line.split_once("==")?.1.trim_start_matches('=').split_once("==")?;
    rest.trim_start().strip_prefix(marker)
}

pub fn without_colour(text: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").unwrap());
    COLOUR.replace_all(text, "")
}

/// Every claim in `lines` with the index of its first line, the last one first.
pub fn claims<'a>(
    dialects: &'a [&dyn Dialect],
    lines: &'a [&str],
) -> impl Iterator<Item = (usize, Claim)> + 'a {
    (0..lines.len()).rev().filter_map(move |at| {
        let claim = dialects.iter().find_map(|dialect| dialect.read(lines[at], &lines[at + 1..]));
        Some((at, claim?))
    })
}
