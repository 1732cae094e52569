//! A Rust panic.

use super::{Claim, Dialect};
use crate::{Class, Frame};
use regex::Regex;
use std::sync::LazyLock;

static PANICKED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"thread '[^']*' (?:\([0-9]+\) )?panicked at (.+):([0-9]+):[0-9]+:$").unwrap()
});

pub struct RustPanic;

impl Dialect for RustPanic {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        let (_, [file, number]) = PANICKED.captures(line)?.extract();
        let message = following.first().copied().unwrap_or_default();
        let condition = message.strip_prefix("assertion failed: ").map(String::from);
        let claim = Claim::with_stack(Class::Panic, vec![Frame::at(file, number)]);
        Some(Claim { condition, ..claim.saying(message) })
    }

    fn raised_by(&self, frames: &[Frame]) -> Option<Class> {
        let panics = |frame: &Frame| {
            ["core::panicking::", "std::panicking::"].iter().any(|p| frame.name().starts_with(p))
        };
        frames.iter().any(panics).then_some(Class::Panic)
    }
}
