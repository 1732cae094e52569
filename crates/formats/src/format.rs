//! What every format offers.

use std::io;

use crate::{Comparison, Declined, Field, Mutation, Operands, Repair, Stack, Strategy};

/// One file format.
pub trait Format: Sync {
    /// The name used on the command line and in `harness.toml`, such as `gguf`.
    fn name(&self) -> &'static str;

    /// The usual file extension, without the dot.
    fn extension(&self) -> &'static str;

    /// Whether the bytes start as this format does.
    fn recognizes(&self, bytes: &[u8]) -> bool;

    /// Every strategy. A [`Stack`] holds indices into this list.
    fn strategies(&self) -> &'static [Strategy];

    /// The few smallest seeds that a real loader accepts: the start of [`Format::generate`].
    fn starter_seeds(&self) -> Vec<Seed>;

    /// Small valid files that between them use every feature of the format. Always the same.
    fn generate(&self) -> Vec<Seed>;

    /// Reads as much structure as the bytes have. A malformed file parses too, and lists what is
    /// wrong with it in [`Document::problems`].
    fn parse<'a>(&self, bytes: &'a [u8]) -> Result<Box<dyn Document + 'a>, ParseError>;

    /// This format, reading files by a user's schema. `root` names the type of a whole file. The
    /// result is never freed.
    fn with_schema(
        &self,
        _schema: &[u8],
        _root: Option<&str>,
    ) -> Result<&'static dyn Format, SchemaError> {
        Err(SchemaError(format!("the format {} takes no schema", self.name())))
    }
}

/// Why a format or a schema cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SchemaError(pub String);

/// A parsed file. No method changes it, so one parse serves any number of mutants.
pub trait Document {
    /// The format that parsed it.
    fn format(&self) -> &'static dyn Format;

    /// Writes the tree out, which gives the bytes that it was parsed from.
    fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()>;

    /// Why the container is not well formed; empty if it is.
    fn problems(&self) -> Vec<String>;

    /// The structure as a JSON object, with long arrays and strings summarized.
    fn describe(&self) -> serde_json::Value;

    /// Every field under a path of its own, in file order.
    fn fields(&self) -> Vec<Field>;

    /// A hash of the names, types, lengths and shapes, without any value or data.
    fn structure(&self) -> u64;

    /// Applies the strategies in order, replaces `out` with the mutant and returns those that
    /// applied. After a decline, `out` holds nothing of use.
    fn mutate(
        &self,
        strategies: &[usize],
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<Stack, Declined>;

    /// An index of the values that the fields hold. Build it once for each input.
    fn operands(&self) -> Operands<'_>;

    /// Replaces `out` with a mutant in which a field that held the observed operand holds the
    /// wanted one. Where several fields hold it, the random generator picks among them. A name
    /// that was compared with a field's name was looked up, so a field of that name is added.
    fn substitute(
        &self,
        comparison: Comparison<'_>,
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), Declined>;

    /// Replaces `out` with this file after those of the repairs that apply. The donor should be the
    /// input that this one was made from.
    fn repair(
        &self,
        repairs: &[Repair],
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), Declined>;

    /// Strictly shorter files, each one cut away from this one, biggest cuts first. They are built
    /// on demand, and `nth` skips without building.
    fn smaller(&self) -> Box<dyn Iterator<Item = Vec<u8>> + '_>;

    /// A valid file of at most `max_len` bytes with this one's structure at a smaller scale.
    fn cut_down(&self, max_len: usize) -> Result<Vec<u8>, CutError>;
}

/// A generated file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seed {
    /// A file name without extension, such as `tiny-llama`.
    pub name: &'static str,
    pub bytes: Vec<u8>,
}

/// Why bytes have no structure to work on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("not a {format} file: it does not start with {magic:?}")]
    WrongMagic { format: &'static str, magic: &'static str },
    #[error("too short for a {format} file: it has {len} bytes, and the header takes {needed}")]
    TooShort { format: &'static str, len: usize, needed: usize },
}

/// Why a file could not be cut down to a seed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CutError {
    #[error("a malformed file cannot be cut down: {0}")]
    Malformed(String),
    #[error("at its smallest it still takes {smallest} bytes, and the limit is {max_len}")]
    StillTooLarge { smallest: u64, max_len: usize },
}
