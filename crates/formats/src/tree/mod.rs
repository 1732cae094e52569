//! What a format has to supply, and the [`Document`](crate::Document) that is built from it.

mod document;
mod edit;
mod smaller;

pub use document::{Builtin, Parsed};
pub(crate) use edit::strategies;
pub use edit::{BREAKS, Edit, KEEPS};

use std::hash::Hasher;

use crate::fields::Fields;
use crate::shared::wire::{Counter, Sink};
use crate::{Comparison, CutError, Declined, Repair};

/// A value that a field holds. Signed integers are sign-extended.
#[derive(Clone, Copy)]
pub enum Held<'t> {
    Integer(u64),
    Bytes(&'t [u8]),
}

/// A parsed file that borrows its bytes for `'a`. Each mutant starts as a clone of it.
pub trait Tree<'a>: Clone {
    /// The same type with a shorter borrow, so that a mutant can hold parts of a donor.
    type Within<'b>: Tree<'b>
    where
        'a: 'b;
    /// Where a value that the target may compare lies.
    type Place: Copy;
    /// One step towards a shorter file.
    type Cut;

    /// Always `self.clone()`. Only the concrete type can shorten its borrow.
    fn copy<'b>(&self) -> Self::Within<'b>
    where
        'a: 'b;

    /// An unmodified parse gives the bytes that it came from, malformed or not.
    fn write(&self, sink: &mut impl Sink);

    /// Why the container is not well formed. Asked only of a fresh parse.
    fn problems(&self) -> Vec<String>;

    fn fields(&self, fields: &mut Fields);

    /// A JSON object with long arrays and strings summarized.
    fn describe(&self) -> serde_json::Value {
        let mut fields = Fields::default();
        self.fields(&mut fields);
        serde_json::json!({ "fields": fields.into_list() })
    }

    /// Hashes names, types, lengths and shapes, without any value or data.
    fn structure(&self, hasher: &mut impl Hasher);

    /// Carries out the strategy with this index, or declines with the tree untouched.
    fn apply(edit: &mut Edit<'a, Self>, strategy: usize) -> Option<()>;

    /// Shows each value that a target may compare.
    fn visit<'t>(&'t self, visit: impl FnMut(Self::Place, Held<'t>));

    /// How likely the place is the source of a compared value, beside others that hold it too.
    fn weight(_: Self::Place) -> u64 {
        1
    }

    /// Gives the place, which holds the observed operand, the wanted one.
    fn substitute(
        edit: &mut Edit<'a, Self>,
        place: Self::Place,
        comparison: Comparison<'a>,
    ) -> Option<()>;

    /// Carries out a repair other than [`Action::Mutate`](crate::Action::Mutate).
    fn repair(_: &mut Edit<'a, Self>, _: &Repair) -> Option<()> {
        None
    }

    /// The cuts worth trying. Each is measured on a clone, so keep them to some hundreds.
    fn cuts(&self) -> Vec<Self::Cut>;

    fn cut(&mut self, cut: &Self::Cut) -> Option<()>;

    /// A valid file of at most `max_len` bytes from this valid one. With `None`, cuts that keep the
    /// file valid are made until it fits.
    fn cut_down(&self, _max_len: usize) -> Option<Result<Vec<u8>, CutError>> {
        None
    }

    fn file_len(&self) -> u64 {
        let mut counter = Counter::default();
        self.write(&mut counter);
        counter.0
    }

    /// Replaces `out` with the file, if that takes at most `max_len` bytes.
    fn write_within(&self, max_len: usize, out: &mut Vec<u8>) -> Result<(), Declined> {
        if self.file_len() > max_len as u64 {
            return Err(Declined::TooLarge);
        }
        out.clear();
        self.write(out);
        Ok(())
    }

    /// The file, for a tree that is known to be small.
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }
}
