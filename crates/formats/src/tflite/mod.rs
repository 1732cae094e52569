//! TensorFlow Lite models: FlatBuffers with a built-in schema, and edits to their graphs.

mod build;
mod generate;
mod graph;
mod names;
mod notation;
mod recipes;
mod schema;
mod strategies;
mod tensor;
#[cfg(test)]
mod tests;
mod tidy;

use self::schema::{IDENTIFIER, SCHEMA};
use crate::flatbuffers::{Buffer, Dialect, Node};
use crate::tree::{Builtin, Parsed};
use crate::{Document, ParseError};

const NAME: &str = "tflite";

pub static TFLITE: Builtin = Builtin {
    name: NAME,
    extension: NAME,
    recognizes,
    strategies: strategies::STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse,
};

static DIALECT: Dialect = Dialect {
    apply: strategies::apply,
    repair: strategies::operators::repair,
    adopt: adopt_appended_data,
    cuts: tidy::cuts,
    cut_down: tidy::cut_down,
};

fn recognizes(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(IDENTIFIER.as_bytes())
}

fn parse(bytes: &[u8]) -> Result<Box<dyn Document + '_>, ParseError> {
    if !recognizes(bytes) {
        return Err(ParseError::WrongMagic { format: NAME, magic: "....TFL3" });
    }
    Ok(Parsed::boxed(&TFLITE, bytes, Buffer::parse(&DIALECT, Some(&SCHEMA), bytes)))
}

/// A large model keeps its constants after the FlatBuffer, at offsets that a new layout would
/// spoil. In the tree they become the buffers' own data.
fn adopt_appended_data(buffer: &mut Buffer<'_>) {
    let (source, tail_len) = (buffer.source, buffer.tail.len());
    if tail_len == 0 || buffer.root().items("buffers").is_empty() {
        return;
    }
    // Buffers that overlap would multiply the data.
    let mut left = tail_len;
    let mut appended = |entry: &Node<'_>| {
        let [start, len] = ["offset", "size"].map(|name| entry.int(name) as usize);
        let data = source.get(start..)?.get(..len).filter(|_| start >= source.len() - tail_len)?;
        left = left.checked_sub(len)?;
        Some(data)
    };
    for entry in buffer.root_mut().items_mut("buffers").into_iter().flatten() {
        if let Some(data) = appended(entry) {
            entry.unset("offset");
            entry.unset("size");
            entry.set_bytes("data", data);
        }
    }
    if left < tail_len {
        buffer.tail = &[];
    }
}
