//! An uncaught C++ exception, as libstdc++ and libc++ report it.

use super::{Claim, Dialect};
use crate::{Class, Frame};

const THROWERS: &[&str] =
    &["__cxa_throw", "__cxa_rethrow", "std::rethrow_exception", "std::terminate"];

pub struct CxxException;

impl Dialect for CxxException {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        let message = libstdcxx(line, following).or_else(|| libcxx(line))?;
        Some(Claim::new(Class::UncaughtException).saying(&message))
    }

    fn raised_by(&self, frames: &[Frame]) -> Option<Class> {
        let throws = |frame: &Frame| THROWERS.iter().any(|name| frame.name().ends_with(name));
        frames.iter().any(throws).then_some(Class::UncaughtException)
    }
}

fn libstdcxx(line: &str, following: &[&str]) -> Option<String> {
    let (_, thrown) = line.split_once("terminate called after throwing an instance of '")?;
    let thrown = thrown.strip_suffix('\'')?;
    Some(match following.first().and_then(|next| next.strip_prefix("  what():  ")) {
        Some(what) => format!("{thrown}: {what}"),
        None => thrown.into(),
    })
}

fn libcxx(line: &str) -> Option<String> {
    let (start, thrown) = line.split_once(" uncaught exception of type ")?;
    (start.ends_with("terminating due to") || start.ends_with("terminating with"))
        .then(|| thrown.into())
}
