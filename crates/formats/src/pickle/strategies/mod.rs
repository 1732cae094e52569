//! The named ways to change a pickle, alone or in an archive. Each gives the new bytes.

pub mod damage;
pub mod structure;
pub mod values;

use super::graph::{Graph, Node};
use crate::shared::pick_index;

pub type Edit<'a> = crate::tree::Edit<'a, Graph<'a>>;
pub type Change = fn(&mut Edit<'_>) -> Option<Vec<u8>>;

impl Edit<'_> {
    fn node(&mut self, suits: impl Fn(&Node) -> bool) -> Option<usize> {
        pick_index(self.rng, &self.tree.nodes, suits)
    }

    /// The changed pickle, if it is one that may be written.
    pub fn changed(&mut self, change: Change, keeps_valid: bool) -> Option<Vec<u8>> {
        let edited = change(self).filter(|edited| edited.len() <= self.max_len)?;
        (edited != self.tree.bytes).then(|| self.tree.admit(edited, keeps_valid))?
    }
}

/// Calls the macro in the first brackets with the heading in the second, the given rows, and the
/// rows for pickles. `$run` carries out one of the latter, and is told if it keeps a file valid.
macro_rules! pickle_strategies {
    ([$($table:tt)*] $run:ident, [$($heading:tt)*] $($rows:tt)*) => {
        use $crate::pickle::strategies::{damage, structure, values};
        $($table)*! {
            $($heading)*
            $($rows)*
            "value.integer", |edit| $run(edit, values::integer, true), KEEPS, 6,
                "Move an integer a little, or to a limit";
            "value.string", |edit| $run(edit, values::string, true), KEEPS, 5,
                "Edit a string, or replace it with a word that the target uses";
            "value.global", |edit| $run(edit, values::global, true), KEEPS, 2,
                "Replace a global with one that rebuilds a tensor or holds data";
            "value.respell", |edit| $run(edit, values::respell, true), KEEPS, 10,
                "Write the same value with other opcodes";
            "value.replace", |edit| $run(edit, values::replace, true), KEEPS, 6,
                "Replace a value with a new one, or with a copy of another";
            "value.wrap", |edit| $run(edit, structure::wrap, true), KEEPS, 4,
                "Put a value inside a container, or inside very many";
            "container.add", |edit| $run(edit, structure::add, true), KEEPS, 12,
                "Add an entry to a dictionary, a list, a set or a tuple";
            "container.remove", |edit| $run(edit, structure::remove, true), KEEPS, 3,
                "Remove a run of entries";
            "stack.detour", |edit| $run(edit, structure::detour, true), KEEPS, 8,
                "Push values and throw them away";
            "memo.share", |edit| $run(edit, structure::share, true), KEEPS, 3,
                "Replace a value with an earlier one, or with the container that holds it";
            "memo.respell", |edit| $run(edit, structure::respell_memo, true), KEEPS, 3,
                "Store a value in the memo, and write all memo opcodes in another form";
            "stream.protocol", |edit| $run(edit, structure::protocol, true), KEEPS, 1,
                "State another protocol";
            "stream.frame", |edit| $run(edit, structure::frame, true), KEEPS, 1,
                "Start a frame";
            "stream.bad_protocol", |edit| $run(edit, damage::protocol, false), BREAKS, 1,
                "State a protocol that does not exist";
            "stream.bad_opcode", |edit| $run(edit, damage::opcode, false), BREAKS, 1,
                "Insert an opcode that does not exist";
            "stream.bad_length", |edit| $run(edit, damage::length, false), BREAKS, 3,
                "Misstate the length of a string, a long integer or a frame";
            "stream.truncate", |edit| $run(edit, damage::truncate, false), BREAKS, 4,
                "End the pickle between two operations or within one";
            "stack.unbalance", |edit| $run(edit, damage::unbalance, false), BREAKS, 6,
                "Drop an operation, or insert one without its operands";
            "memo.bad_key", |edit| $run(edit, damage::memo_key, false), BREAKS, 1,
                "Read a memo key that was not set";
        }
    };
}
pub(crate) use pickle_strategies;
