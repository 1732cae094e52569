//! One comparison of a trace that is worth acting on.

use super::{alternatives::shown_at, swap::Swap};
use crucible_formats::{Document, Format, Mutation};
use std::rc::Rc;

const DRAWS_OF_A_FIELD: usize = 8;

pub struct Candidate {
    pub goal: u64,
    /// The field for which it picks another entry of a table, which may call for a quite different
    /// input.
    pub choice: Option<Rc<str>>,
    /// Whether a field holds the observed operand.
    pub in_field: bool,
    pub swap: Swap,
}

impl Candidate {
    /// Whether the choice's own field holds the wanted word. Other fields may have held the same
    /// word, and a repair may have undone the swap.
    pub fn is_made_in(&self, format: &dyn Format, file: &[u8]) -> bool {
        let (Some(path), Swap::Bytes { wanted, .. }) = (&self.choice, &self.swap) else {
            return false;
        };
        format.parse(file).is_ok_and(|document| {
            document.operands().holds_bytes(wanted) && shown_at(&document.fields(), path, wanted)
        })
    }

    /// Writes `document` with the choice made to `out`.
    pub fn make_in(
        &self,
        document: &dyn Document,
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> bool {
        (0..DRAWS_OF_A_FIELD).any(|_| {
            document.substitute(self.swap.comparison(), mutation, out).is_ok()
                && self.is_made_in(document.format(), out)
        })
    }
}
