//! The named ways to change a FlatBuffer. A format with a built-in schema adds its own to them.

pub mod damage;
pub mod structure;
pub mod values;

use super::walk::Site;
use super::{Edit, Node};

impl<'a> Edit<'a> {
    /// The path to a random node that `suits` accepts.
    fn path(&mut self, suits: impl Fn(Site<'_, 'a>) -> bool) -> Option<Vec<usize>> {
        self.tree.root().choose(self.rng, suits).map(|(path, _)| path)
    }

    /// Such a node, to be changed in a new layout.
    fn node(&mut self, suits: impl Fn(Site<'_, 'a>) -> bool) -> Option<&mut Node<'a>> {
        let path = self.path(suits)?;
        self.tree.root_mut().descend_mut(&path)
    }
}

/// The strategies that need no schema, then these rows.
macro_rules! untyped_strategies {
    ($prefix:literal; $($rows:tt)*) => {
        use $crate::flatbuffers::strategies::{damage, structure, values};
        $crate::tree::strategies! {
            $prefix for<'a> $crate::flatbuffers::Buffer<'a>;
            "number.near", values::near, KEEPS, 14,
                "Move a number a little, or flip a flag";
            "number.boundary", values::boundary, KEEPS, 8,
                "Set a number to an integer limit or a special float";
            "number.copy", values::copy, KEEPS, 3,
                "Give a number the value of another, or the length of a vector";
            "string.edit", values::string, KEEPS, 3,
                "Edit a string, or replace it with a word that the target uses";
            "vector.random", values::random, KEEPS, 2,
                "Put random bytes into a vector of numbers";
            "vector.resize", structure::resize_any, KEEPS, 5,
                "Cut a vector short, or repeat its elements";
            "vector.remove", structure::remove_item, KEEPS, 2,
                "Remove one table or string from a vector";
            "vector.swap", structure::swap_items, KEEPS, 2,
                "Swap two tables or strings in a vector";
            "field.remove", structure::remove_field, KEEPS, 4,
                "Remove a field that is not required";
            "field.borrow", structure::borrow_field, KEEPS, 3,
                "Give a table a field that another of its type has, in this file or another";
            "crossover.value", structure::crossover, KEEPS, 4,
                "Take a value, a vector or a table from the same place in another file";
            "offset.wild", damage::wild_offset, BREAKS, 1,
                "Point an offset at itself or outside the file";
            "offset.cycle", damage::cycle, BREAKS, 1,
                "Make an offset wrap around to the root table";
            "offset.misalign", damage::misalign, BREAKS, 1,
                "Move an offset off its alignment";
            "vector.bad_length", damage::length, BREAKS, 1,
                "State a length that passes the end of the file";
            "string.unterminated", damage::unterminated, BREAKS, 1,
                "Replace the zero that ends a string";
            "table.bad_vtable", damage::vtable, BREAKS, 1,
                "Misstate where a table's vtable is, or its length";
            "table.bad_field", damage::place, BREAKS, 1,
                "Put a field outside the file or off its alignment";
            "buffer.truncate", |edit| edit.truncate(8), BREAKS, 1,
                "Cut the file short";
            $($rows)*
        }
    };
}
pub(crate) use untyped_strategies;

/// Those, the strategies that need a schema, then these rows.
macro_rules! typed_strategies {
    ($prefix:literal; $($rows:tt)*) => {
        $crate::flatbuffers::strategies::untyped_strategies! {
            $prefix;
            "number.named", values::named, KEEPS, 5,
                "Give an enum another of its values, or the first beyond them";
            "field.add", structure::add_field, KEEPS, 8,
                "Fill an absent field with a value that suits its type";
            "vector.add", structure::add_item, KEEPS, 3,
                "Add a new table or string to a vector";
            "union.switch", structure::switch_member, KEEPS, 3,
                "Give a union another member, with a new value";
            "union.confuse", damage::confuse, BREAKS, 1,
                "Change a union's tag and leave its value";
            $($rows)*
        }
    };
}
pub(crate) use typed_strategies;

pub mod untyped {
    super::untyped_strategies! { "flatbuffers"; }
}

pub mod typed {
    super::typed_strategies! {
        "flatbuffers";
        "field.drop_required", damage::drop_required, BREAKS, 1,
            "Remove a required field";
        "table.nest", damage::nest, BREAKS, 1,
            "Nest a table in others of its type, past the verifier's depth";
    }
}
