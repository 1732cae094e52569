//! The formats that Crucible knows.

use crate::Format;

/// Detection tries them in this order: those with a magic first, the loosest last.
static FORMATS: &[&dyn Format] = &[
    // With a magic.
    &crate::gguf::GGUF,
    &crate::npy::NPY,
    &crate::npz::NPZ,
    &crate::torch::TORCH,
    &crate::torch::TORCHSCRIPT,
    // Binary, known by their layout.
    &crate::pickle::PICKLE,
    &crate::safetensors::SAFETENSORS,
    // Text.
    &crate::json_schema::JSON_SCHEMA,
    &crate::json::JSON,
    // The general forms of the above.
];

/// Every format.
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

/// Like [`detect`], with the file's name to settle what the bytes leave open.
pub fn detect_file(name: &str, bytes: &[u8]) -> Option<&'static dyn Format> {
    let name = name.to_ascii_lowercase();
    let is_named = |format: &&dyn Format| {
        name.strip_suffix(format.extension()).is_some_and(|stem| stem.ends_with('.'))
    };
    let named = || all().iter().copied().filter(is_named);
    let is_valid =
        |format: &&dyn Format| format.parse(bytes).is_ok_and(|it| it.problems().is_empty());
    (named().find(|format| format.recognizes(bytes)))
        .or_else(|| named().find(is_valid))
        .or_else(|| detect(bytes))
        .or_else(|| named().next())
}
