//! The formats that Crucible knows.

use crate::{Format, SchemaError};

/// Detection tries them in this order: those with a magic first, the loosest last.
static FORMATS: &[&dyn Format] = &[
    // With a magic.
    &crate::gguf::GGUF,
    &crate::tflite::TFLITE,
    &crate::whisper::WHISPER,
    &crate::npy::NPY,
    &crate::npz::NPZ,
    &crate::torch::TORCH,
    &crate::torch::TORCHSCRIPT,
    // Binary, known by their layout.
    &crate::safetensors::SAFETENSORS,
    &crate::onnx::ONNX,
    &crate::sentencepiece::SENTENCEPIECE,
    &crate::pickle::PICKLE,
    // Text.
    &crate::ncnn::NCNN,
    &crate::json_schema::JSON_SCHEMA,
    &crate::json::JSON,
    &crate::gbnf::GBNF,
    &crate::jinja::JINJA,
    &crate::regex::REGEX,
    &crate::text::TEXT,
    // The general forms of the above.
    &crate::protobuf::PROTOBUF,
    &crate::flatbuffers::FLATBUFFERS,
];

/// Every format.
pub fn all() -> &'static [&'static dyn Format] {
    FORMATS
}

/// The format with this [`Format::name`].
pub fn by_name(name: &str) -> Option<&'static dyn Format> {
    all().iter().copied().find(|format| format.name() == name)
}

/// Every name, for a message.
pub fn names() -> String {
    let mut names: Vec<_> = all().iter().map(|format| format.name()).collect();
    names.sort_unstable();
    names.join(", ")
}

/// The format that a user has named, in any letter case, bound to their schema if they gave one.
pub fn select(
    name: Option<&str>,
    schema: Option<&[u8]>,
    root: Option<&str>,
) -> Result<Option<&'static dyn Format>, SchemaError> {
    let find = |name: &str| {
        by_name(&name.to_ascii_lowercase()).ok_or_else(|| {
            SchemaError(format!("{name:?} is not a format that Crucible knows ({})", names()))
        })
    };
    match (name.map(find).transpose()?, schema) {
        (Some(format), Some(schema)) => format.with_schema(schema, root).map(Some),
        (None, Some(_)) => {
            Err(SchemaError("a schema needs a format: protobuf or flatbuffers".into()))
        }
        (_, None) if root.is_some() => Err(SchemaError("a root type needs a schema".into())),
        (format, None) => Ok(format),
    }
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
    // `schema.json` says more than `json`.
    let named = all().iter().copied().filter(is_named).max_by_key(|it| it.extension().len());
    let suits = |format: &&dyn Format| {
        format.recognizes(bytes) || format.parse(bytes).is_ok_and(|it| it.problems().is_empty())
    };
    named.filter(suits).or_else(|| detect(bytes)).or(named)
}
