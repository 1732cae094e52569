//! GGUF, the container of llama.cpp and the other ggml runtimes.

mod adapter;
mod array;
mod cut_down;
mod describe;
mod generate;
mod geometry;
mod layers;
mod names;
mod parse;
mod problems;
mod projector;
mod smaller;
mod strategies;
mod substitute;
mod tensor;
mod tree;
mod value;
mod vocabulary;
mod write;

use std::hash::{Hash, Hasher};

use self::smaller::Cut;
use self::strategies::Edit;
use self::substitute::Place;
use self::tree::{MAGIC, Tree};
use crate::fields::Fields;
use crate::shared::wire::Sink;
use crate::tree::{Builtin, Held, Parsed};
use crate::{Comparison, CutError, Declined, Repair};

const NAME: &str = "gguf";

pub static GGUF: Builtin = Builtin {
    name: NAME,
    extension: NAME,
    recognizes: |bytes| bytes.starts_with(MAGIC.as_bytes()),
    strategies: strategies::STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse: |bytes| Ok(Parsed::boxed(&GGUF, bytes, parse::parse(bytes)?)),
};

impl<'a> crate::tree::Tree<'a> for Tree<'a> {
    type Within<'b>
        = Tree<'b>
    where
        'a: 'b;
    type Place = Place;
    type Cut = Cut;

    fn copy<'b>(&self) -> Tree<'b>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        self.write(sink);
    }

    fn file_len(&self) -> u64 {
        self.file_len()
    }

    fn write_within(&self, max_len: usize, out: &mut Vec<u8>) -> Result<(), Declined> {
        self.write_within(max_len, out)
    }

    fn problems(&self) -> Vec<String> {
        problems::problems(self)
    }

    fn describe(&self) -> serde_json::Value {
        describe::describe(self)
    }

    fn fields(&self, fields: &mut Fields) {
        describe::fields(self, fields);
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        for entry in &self.entries {
            let array = entry.value.array().map(|array| (array.element as u8, array.len));
            (&entry.key, entry.value.kind() as u8, array).hash(hasher);
        }
        for tensor in &self.tensors {
            (&tensor.name, tensor.kind.0, &*tensor.shape).hash(hasher);
        }
    }

    fn apply(edit: &mut Edit<'a>, strategy: usize) -> Option<()> {
        strategies::apply(edit, strategy)
    }

    fn visit<'t>(&'t self, visit: impl FnMut(Place, Held<'t>)) {
        substitute::visit_fields(self, visit);
    }

    /// A key's value is one field among many equal dimensions, yet the likeliest source.
    fn weight(place: Place) -> u64 {
        if matches!(place, Place::Value(_)) { 16 } else { 1 }
    }

    fn substitute(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
        substitute::substitute(edit, place, comparison)
    }

    fn repair(edit: &mut Edit<'a>, repair: &Repair) -> Option<()> {
        strategies::repair::carry_out(edit, repair)
    }

    fn cuts(&self) -> Vec<Cut> {
        smaller::cuts(self)
    }

    fn cut(&mut self, cut: &Cut) -> Option<()> {
        cut.make(self)
    }

    fn cut_down(&self, max_len: usize) -> Option<Result<Vec<u8>, CutError>> {
        Some(cut_down::cut_down(self, max_len))
    }
}
