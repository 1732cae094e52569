//! glibc's `assert`, and libstdc++'s checks, which copy its form.

use super::{Claim, Dialect};
use crate::{Class, Frame, names};
use regex::Regex;
use std::sync::LazyLock;

static FAILED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([^ :]+):([0-9]+): (?:(.*?): )?(Assertion [`'](.*)' failed)\.$").unwrap()
});

pub struct CAssert;

impl Dialect for CAssert {
    fn read(&self, line: &str, _following: &[&str]) -> Option<Claim> {
        let found = line.ends_with("' failed.").then(|| FAILED.captures(line))??;
        let function = found.get(3).map(|signature| names::normalize(signature.as_str()));
        let frame = Frame { function, ..Frame::at(&found[1], &found[2]) };
        let claim = Claim::with_stack(Class::Assertion, vec![frame]).saying(&found[4]);
        Some(Claim { condition: Some(found[5].into()), ..claim })
    }

    fn raised_by(&self, frames: &[Frame]) -> Option<Class> {
        let asserts = |frame: &Frame| {
            frame.name().contains("__assert_fail") || frame.name() == "std::__glibcxx_assert_fail"
        };
        frames.iter().any(asserts).then_some(Class::Assertion)
    }
}
