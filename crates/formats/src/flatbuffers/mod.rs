//! FlatBuffers: any buffer by guessing at its objects, or exactly by a schema.

mod buffer;
mod data;
mod describe;
mod discover;
mod extents;
mod generate;
mod named;
mod node;
mod read;
mod schema;
mod smaller;
mod source;
pub mod strategies;
mod substitute;
#[cfg(test)]
pub mod tests;
mod walk;
mod write;

use std::sync::{LazyLock, OnceLock};

pub use self::buffer::{Buffer, Dialect, Edit};
pub use self::data::{Data, Element, Form, Scalar};
pub use self::generate::Generator;
pub use self::node::Node;
use self::schema::Type;
pub use self::schema::{Schema, compact};
pub use self::smaller::Cut;
use self::source::Source;
use crate::tree::{Parsed, Tree};
use crate::{Document, Format, ParseError, Rng, SchemaError, Seed, Strategy};

pub static FLATBUFFERS: FlatBuffers = FlatBuffers { schema: None, itself: OnceLock::new() };

static UNTYPED: Dialect = Dialect {
    apply: strategies::untyped::apply,
    repair: |_, _| None,
    adopt: |_| {},
    cuts: |_| Vec::new(),
    cut_down: |_, _| None,
};
static TYPED: Dialect = Dialect { apply: strategies::typed::apply, ..UNTYPED };

/// What the seeds are made from when there is no schema: one field of each kind.
static SAMPLE: LazyLock<Schema> = LazyLock::new(|| {
    Schema::read(include_bytes!("sample.fbs"), None).expect("the sample schema is well formed")
});

/// The name of each seed, and how many in a hundred optional fields it has.
const SEEDS: [(&str, u32); 5] =
    [("full", 100), ("dense", 80), ("half", 50), ("sparse", 30), ("required-only", 0)];

pub struct FlatBuffers {
    schema: Option<&'static Schema>,
    /// A format with a schema is made at run time, and its documents must point to it.
    itself: OnceLock<&'static FlatBuffers>,
}

fn seeds(schema: &'static Schema) -> impl Iterator<Item = Seed> {
    SEEDS.into_iter().filter_map(move |(name, percent)| {
        let mut rng = Rng::with_seed(percent.into());
        let root =
            Generator::new(&mut rng, schema, percent, 4).value(Type::Table(schema.root), 0)?;
        Some(Seed { name, bytes: Buffer::new(&TYPED, schema, root).to_bytes() })
    })
}

impl Format for FlatBuffers {
    fn name(&self) -> &'static str {
        "flatbuffers"
    }

    fn extension(&self) -> &'static str {
        "fb"
    }

    fn recognizes(&self, bytes: &[u8]) -> bool {
        let source = Source::new(bytes);
        let at = buffer::root_offset_at(&source);
        if let Some(identifier) = self.schema.and_then(|schema| schema.identifier) {
            return bytes.get(at + 4..at + 8) == Some(&identifier[..]);
        }
        let root = source.follow(at).and_then(|start| discover::likely_table(&source, start));
        root.is_ok_and(|(table, _)| table.slots() > 0 && table.vtable >= at + 4)
    }

    fn strategies(&self) -> &'static [Strategy] {
        match self.schema {
            Some(_) => strategies::typed::STRATEGIES,
            None => strategies::untyped::STRATEGIES,
        }
    }

    fn starter_seeds(&self) -> Vec<Seed> {
        seeds(self.schema.unwrap_or_else(|| &SAMPLE)).take(2).collect()
    }

    fn generate(&self) -> Vec<Seed> {
        seeds(self.schema.unwrap_or_else(|| &SAMPLE)).collect()
    }

    fn parse<'a>(&self, bytes: &'a [u8]) -> Result<Box<dyn Document + 'a>, ParseError> {
        let dialect = if self.schema.is_some() { &TYPED } else { &UNTYPED };
        let format = self.itself.get().copied().unwrap_or(&FLATBUFFERS);
        Ok(Parsed::boxed(format, bytes, Buffer::parse(dialect, self.schema, bytes)))
    }

    fn with_schema(
        &self,
        schema: &[u8],
        root: Option<&str>,
    ) -> Result<&'static dyn Format, SchemaError> {
        let schema: &'static Schema = Box::leak(Box::new(Schema::read(schema, root)?));
        if seeds(schema).next().is_none() {
            return Err(SchemaError("the root table's required fields have no end".into()));
        }
        let format: &'static Self =
            Box::leak(Box::new(Self { schema: Some(schema), itself: OnceLock::new() }));
        Ok(*format.itself.get_or_init(|| format))
    }
}
