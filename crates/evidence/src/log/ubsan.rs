//! UndefinedBehaviorSanitizer.

use super::{Claim, Dialect, class_by_words};
use crate::{Access, Class, Frame};

const CLASSES: &[(&str, Class)] = &[
    ("integer overflow", Class::IntegerOverflow),
    ("negation of", Class::IntegerOverflow),
    ("division by zero", Class::DivisionByZero),
    ("division of", Class::IntegerOverflow),
    ("shift exponent", Class::InvalidShift),
    ("left shift of", Class::InvalidShift),
    ("out of bounds for type", Class::IndexOutOfBounds),
    ("insufficient space", Class::InvalidAccess),
    ("misaligned address", Class::MisalignedAccess),
    ("applying ", Class::PointerOverflow),
    ("overflowed to", Class::PointerOverflow),
    ("null pointer of type", Class::NullDereference),
    ("not a valid value for type", Class::InvalidValue),
    ("outside the range of representable values", Class::InvalidValue),
];

pub struct Ubsan;

impl Dialect for Ubsan {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        let (place, text) = line.split_once(": runtime error: ")?;
        let source = source(place);
        if source.is_none() && place != "<unknown>" && !place.contains("+0x") {
            return None;
        }
        let class = class_by_words(text, CLASSES).unwrap_or(Class::UndefinedBehavior);
        let mut claim = Claim::report(class, text, following);
        claim.access = match text.split(' ').next() {
            Some("load") => Some(Access::Read),
            Some("store") => Some(Access::Write),
            _ => None,
        };
        match (claim.stack.first_mut(), source) {
            // Compilers merge the calls of two checks, and only the headline tells them apart.
            (Some(top), Some(source)) if top.file_name() == source.file_name() => {
                top.line = source.line;
            }
            (None, source) => claim.stack.extend(source),
            _ => {}
        }
        Some(claim)
    }
}

fn source(place: &str) -> Option<Frame> {
    let (rest, last) = place.rsplit_once(':')?;
    let with_column = rest.rsplit_once(':').map(|(file, line)| Frame::at(file, line));
    with_column.into_iter().chain([Frame::at(rest, last)]).find(|frame| frame.line.is_some())
}
