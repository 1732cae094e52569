//! Model files as typed trees: parse, write, generate, mutate and shrink.
//!
//! The crate does no I/O and keeps no global state. A [`Document`] borrows the bytes that it was
//! parsed from and leaves tensor data unread, so a mapped file of any size is cheap to open.
//!
//! A new format is one module that implements `tree::Tree`, and one line in the registry.
#![forbid(unsafe_code)]

mod archive;
mod comparison;
mod dictionary;
mod fields;
mod flatbuffers;
mod format;
mod gbnf;
mod gguf;
pub mod headers;
mod jinja;
mod json;
mod json_schema;
mod mutation;
mod ncnn;
mod npy;
mod npz;
mod onnx;
mod pickle;
mod protobuf;
mod regex;
mod registry;
mod repair;
mod safetensors;
mod sentencepiece;
mod shared;
mod shrink;
mod text;
mod tflite;
mod torch;
mod tree;
mod whisper;
mod zip;

pub use comparison::{Comparison, Operands};
pub use dictionary::Dictionary;
pub use fastrand::Rng;
pub use fields::{Difference, Field, differences};
pub use format::{CutError, Document, Format, ParseError, SchemaError, Seed};
pub use mutation::{Chooser, Declined, Mutation, Stack, Strategy};
pub use registry::{all, by_name, detect, detect_file, names, select};
pub use repair::{Action, Repair};
pub use shared::ggml_type::blocks as ggml_blocks;
pub use shrink::{Shrunk, shrink};
