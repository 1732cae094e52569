//! The formats that Crucible knows.

use crate::Format;

static FORMATS: &[&dyn Format] = &[&crate::gguf::Gguf];

/// Every format, in the order in which detection tries them.
pub fn all() -> &'static [&'static dyn Format] {
    FORMATS
}

/// The format with this [`Format::name`].
pub fn by_name(name: &str) -> Option<&'static dyn Format> {
    all().iter().copied().find(|format| format.name() == name)
}

/// The format that these bytes claim to be.
pub fn detect(bytes: &[u8]) -> Option<&'static dyn Format> {
    all().iter().copied().find(|format| format.recognizes(bytes))
}
