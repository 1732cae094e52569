//! Protocol Buffers: any message, on the wire or by a user's schema. ONNX and SentencePiece are
//! dialects of this tree.

mod describe;
mod descriptor;
mod generate;
mod invent;
pub mod message;
pub mod packed;
mod parse;
mod problems;
pub mod schema;
pub mod site;
mod smaller;
pub mod strategies;
mod substitute;
#[cfg(test)]
pub mod tests;
pub mod tree;
mod varint;
pub mod write;

use std::sync::OnceLock;

use self::message::Value;
use self::schema::Schema;
use self::tree::{Dialect, Tree};
use crate::tree::Parsed;
use crate::{Document, Format, ParseError, SchemaError, Seed, Strategy};

pub static WIRE: Dialect = Dialect {
    strategies: strategies::STRATEGIES,
    apply: strategies::apply,
    repair: |_, _| None,
    problems: |_| Vec::new(),
    slim: |_, _| {},
};

pub struct Protobuf {
    schema: Schema,
    /// A leaked format's own address, which its documents need.
    leaked: OnceLock<&'static Protobuf>,
}

pub static PROTOBUF: Protobuf = Protobuf { schema: Schema::none(), leaked: OnceLock::new() };

impl Protobuf {
    fn forever(&self) -> &'static Self {
        self.leaked.get().copied().unwrap_or(&PROTOBUF)
    }
}

/// Short runs of any bytes tend to be messages, so this asks for more: several fields, one of them
/// a message, and a byte that text does not have.
fn looks_like_a_message(tree: &Tree<'_>, bytes: &[u8]) -> bool {
    let is_nested =
        |value: &Value<'_>| matches!(value, Value::Message(it) if it.fields().len() > 1);
    tree.root.fields().len() > 1
        && tree.root.fields().iter().any(|field| is_nested(&field.value))
        && bytes.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

impl Format for Protobuf {
    fn name(&self) -> &'static str {
        "protobuf"
    }

    fn extension(&self) -> &'static str {
        "pb"
    }

    fn recognizes(&self, bytes: &[u8]) -> bool {
        let tree = Tree::parse(&WIRE, &self.forever().schema, bytes);
        let has_schema = self.schema.root_type().is_some();
        (has_schema || looks_like_a_message(&tree, bytes)) && problems::problems(&tree).is_empty()
    }

    fn strategies(&self) -> &'static [Strategy] {
        WIRE.strategies
    }

    fn starter_seeds(&self) -> Vec<Seed> {
        self.generate().into_iter().take(1).collect()
    }

    fn generate(&self) -> Vec<Seed> {
        match self.schema.root_type() {
            Some(_) => generate::by_schema(&self.schema),
            None => generate::without_schema(),
        }
    }

    fn parse<'a>(&self, bytes: &'a [u8]) -> Result<Box<dyn Document + 'a>, ParseError> {
        let format = self.forever();
        Ok(Parsed::boxed(format, bytes, Tree::parse(&WIRE, &format.schema, bytes)))
    }

    fn with_schema(
        &self,
        schema: &[u8],
        root: Option<&str>,
    ) -> Result<&'static dyn Format, SchemaError> {
        let schema = descriptor::read(schema, root)?;
        if generate::by_schema(&schema).is_empty() {
            return Err(SchemaError("the required fields are too many, or nest too deep".into()));
        }
        let format: &'static Self = Box::leak(Box::new(Self { schema, leaked: OnceLock::new() }));
        Ok(*format.leaked.get_or_init(|| format))
    }
}
