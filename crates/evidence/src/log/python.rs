//! A Python traceback.

use super::{Claim, Dialect, Form};
use crate::{Class, Frame};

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
    let (number, function) = rest.split_once(", in ")?;
    // Code at a module's top level is in no function.
    let function = (function != "<module>").then(|| function.into());
    Some(Frame { function, ..Frame::at(file, number) })
}
