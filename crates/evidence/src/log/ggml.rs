//! `GGML_ASSERT` and `GGML_ABORT`, which both print `file:line: message`.

use super::{Claim, Dialect, Form};
use crate::{Class, Frame};
use regex::Regex;
use std::sync::LazyLock;

static MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([^ :]+\.(?:c|cc|cpp|cxx|cu|h|hpp)):([0-9]+): (.*)").unwrap());
static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[A-Z_]*GGML_ASSERT\((.*)\) failed$").unwrap());

pub struct Ggml;

impl Dialect for Ggml {
    fn read(&self, line: &str, _following: &[&str]) -> Option<Claim> {
        let (_, [file, number, message]) = MESSAGE.captures(line)?.extract();
        let condition = CONDITION.captures(message).map(|found| found[1].to_owned());
        let distinctive = condition.is_some() || message == "fatal error";
        let form = if distinctive { Form::Whole } else { Form::Generic };
        let claim = Claim::with_stack(Class::Assertion, vec![Frame::at(file, number)]);
        Some(Claim { condition, form, ..claim.saying(message) })
    }

    fn raised_by(&self, frames: &[Frame]) -> Option<Class> {
        frames.iter().any(Frame::is_ggml_abort).then_some(Class::Assertion)
    }
}
