//! whisper.cpp's model file: hyperparameters, mel filters, a vocabulary and tensors, back to back.

mod generate;
mod header;
mod layout;
mod model;
mod parse;
mod report;
mod smaller;
mod strategies;
mod substitute;
#[cfg(test)]
mod tests;

use std::hash::{Hash, Hasher};

use self::model::{MAGIC, Model};
use self::smaller::Cut;
use self::strategies::Edit;
use self::substitute::Place;
use crate::fields::Fields;
use crate::shared::wire::Sink;
use crate::tree::{Builtin, Held, Parsed, Tree};
use crate::{Comparison, CutError, Repair};

const NAME: &str = "whisper";

pub static WHISPER: Builtin = Builtin {
    name: NAME,
    extension: "bin",
    recognizes: |bytes| bytes.starts_with(MAGIC.as_bytes()),
    strategies: strategies::STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse: |bytes| Ok(Parsed::boxed(&WHISPER, bytes, parse::parse(bytes)?)),
};

impl<'a> Tree<'a> for Model<'a> {
    type Within<'b>
        = Model<'b>
    where
        'a: 'b;
    type Place = Place;
    type Cut = Cut;

    fn copy<'b>(&self) -> Model<'b>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        self.write(sink);
    }

    fn problems(&self) -> Vec<String> {
        report::problems(self)
    }

    fn fields(&self, fields: &mut Fields) {
        report::fields(self, fields);
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        (&*self.filters.shape, self.tokens.len()).hash(hasher);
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

    /// Dozens of dimensions repeat each hyperparameter.
    fn weight(place: Place) -> u64 {
        if matches!(place, Place::Header(_)) { 64 } else { 1 }
    }

    fn substitute(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
        substitute::substitute(edit, place, comparison)
    }

    fn repair(edit: &mut Edit<'a>, repair: &Repair) -> Option<()> {
        substitute::repair(&mut edit.tree, repair)
    }

    fn cuts(&self) -> Vec<Cut> {
        smaller::cuts(self)
    }

    fn cut(&mut self, cut: &Cut) -> Option<()> {
        cut.make(self)
    }

    fn cut_down(&self, max_len: usize) -> Option<Result<Vec<u8>, CutError>> {
        smaller::cut_down(self, max_len).map(Ok)
    }
}
