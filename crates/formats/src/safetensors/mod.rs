//! safetensors: a JSON header that places each tensor in the data behind it.

mod dtype;
mod feedback;
pub mod file;
mod generate;
pub mod problems;
mod smaller;
mod strategies;
pub mod tensors;
#[cfg(test)]
mod tests;

use std::hash::{Hash, Hasher};

use self::file::{File, LENGTH_LEN, MAX_HEADER_LEN};
use self::smaller::Cut;
use self::strategies::Edit;
use self::tensors::{Entry, Table};
use crate::fields::Fields;
use crate::json::describe;
use crate::json::substitute::{self, Place};
use crate::shared::text::{printable, start_of};
use crate::shared::wire::Sink;
use crate::tree::{Builtin, Held, Parsed, Tree};
use crate::{Comparison, CutError, Repair};

const NAME: &str = "safetensors";

pub static SAFETENSORS: Builtin = Builtin {
    name: NAME,
    extension: NAME,
    recognizes,
    strategies: strategies::STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse: |bytes| Ok(Parsed::boxed(&SAFETENSORS, bytes, File::parse(bytes)?)),
};

/// A plausible length, and then the start of an object.
fn recognizes(bytes: &[u8]) -> bool {
    bytes.split_first_chunk::<LENGTH_LEN>().is_some_and(|(length, header)| {
        let inside = header.trim_ascii_start().strip_prefix(b"{").map(<[u8]>::trim_ascii_start);
        (2..=MAX_HEADER_LEN).contains(&u64::from_le_bytes(*length))
            && matches!(inside, Some([b'"' | b'}', ..]))
    })
}

impl<'a> Tree<'a> for File<'a> {
    type Within<'b>
        = File<'b>
    where
        'a: 'b;
    type Place = Place;
    type Cut = Cut;

    fn copy<'b>(&self) -> File<'b>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        self.write(sink);
    }

    fn problems(&self) -> Vec<String> {
        problems::problems(self)
    }

    fn fields(&self, fields: &mut Fields) {
        fields.add("header length", self.length.stated(self.header_len().1));
        describe::fields(fields, "$", &self.header.value);
        describe::summarize(fields, "after the JSON", self.trailing);
        fields.add("data length", self.data_len());
        for tensor in Table::read(self).into_iter().flat_map(|table| table.tensors) {
            let (name, data) = (tensor.member.name().unwrap_or_default(), &tensor.data.pattern);
            fields.add(format!("data of {}", printable(&name)), start_of(data));
        }
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        describe::structure(&self.header, hasher);
        for entry in self.header.value.items().iter().filter_map(Entry::read) {
            (entry.dtype.name, entry.shape).hash(hasher);
        }
    }

    fn apply(edit: &mut Edit<'a>, strategy: usize) -> Option<()> {
        strategies::apply(edit, strategy)
    }

    fn visit<'t>(&'t self, visit: impl FnMut(Place, Held<'t>)) {
        substitute::visit(&self.header, visit);
    }

    fn substitute(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
        feedback::substitute(edit, place, comparison)
    }

    fn repair(edit: &mut Edit<'a>, repair: &Repair) -> Option<()> {
        feedback::repair(edit, repair)
    }

    fn cuts(&self) -> Vec<Cut> {
        smaller::cuts(self)
    }

    fn cut(&mut self, cut: &Cut) -> Option<()> {
        cut.make(self)
    }

    fn cut_down(&self, max_len: usize) -> Option<Result<Vec<u8>, CutError>> {
        let fits = |file: &Self| file.file_len() <= max_len as u64;
        let file = smaller::cut_down(self, fits);
        let too_large = CutError::StillTooLarge { smallest: file.file_len(), max_len };
        Some(fits(&file).then(|| file.to_bytes()).ok_or(too_large))
    }
}
