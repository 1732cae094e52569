//! Seeds, by a schema or without one.

use super::invent::Inventor;
use super::message::{MAX_NUMBER, Message, Value};
use super::packed::pack;
use super::schema::Schema;
use super::write::VARINT;
use crate::{Rng, Seed};

/// Each name with the number of values that it should have.
const SIZES: [(&str, usize); 4] = [("small", 16), ("medium", 48), ("large", 128), ("full", 384)];

/// Sizes that the schema's required fields do not allow are left out.
pub fn by_schema(schema: &Schema) -> Vec<Seed> {
    let seed = |(name, size): (&'static str, usize)| {
        let mut rng = Rng::with_seed(size as u64);
        let message = Inventor::new(schema, &mut rng, size).message(schema.root_type()?, 0)?;
        Some(Seed { name, bytes: message.to_bytes() })
    };
    SIZES.into_iter().filter_map(seed).collect()
}

pub fn without_schema() -> Vec<Seed> {
    let item = |name: &'static str, id: u64| Message::of(1, name).with(2, id).with(3, 0.5);
    let record = Message::of(1, 3)
        .with(2, "record")
        .with(3, Message::of(1, item("first", 1)).with(1, item("second", 300)).with(2, true))
        .with(4, Value::Fixed64(1.5f64.to_bits()))
        .with(5, pack(VARINT, [0, 1, 200, u64::MAX]));
    let rarities = Message::of(1, Value::Group(item("in a group", 7)))
        .with(2, Message::default())
        .with(2, item("", u64::MAX))
        .with(MAX_NUMBER, 1);
    let seed = |(name, message): (_, Message<'_>)| Seed { name, bytes: message.to_bytes() };
    [("record", record), ("rarities", rarities)].map(seed).into()
}
