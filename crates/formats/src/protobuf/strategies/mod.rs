//! The named ways to change any message.

pub mod damage;
pub mod layout;
pub mod values;

use super::message::Message;
use super::schema::MessageType;
use super::site::{Chosen, Path, Site};
use super::tree::{Edit, Tree};
use crate::shared::one_in;
use crate::tree::Tree as _;

impl<'a> Edit<'a> {
    pub fn site(&mut self, suits: impl Fn(&Site<'_, '_, 'a>) -> bool) -> Option<Chosen<'a>> {
        self.tree.choose(self.rng, suits)
    }

    /// Any message, the root among them.
    fn message(&mut self) -> (Path, Option<&'static MessageType>) {
        match self.site(|site| site.field.value.message().is_some()) {
            Some(chosen) if !one_in(self.rng, 6) => (chosen.path, chosen.inner),
            _ => (Path::new(), self.tree.schema.root_type()),
        }
    }

    /// Where a random message of this type is, and a copy of it.
    pub fn message_of(&mut self, type_name: &str) -> Option<(Path, Message<'a>)> {
        let chosen = self.site(|site| site.holds(type_name))?;
        Some((chosen.path, chosen.field.value.message()?.clone()))
    }

    /// Replaces the message that `path` leads to.
    pub fn put(&mut self, path: &[usize], message: Message<'a>) -> Option<()> {
        *self.tree.root.at_mut(path)? = message;
        Some(())
    }

    /// The donor, if it is a valid file of this kind.
    pub fn donor_tree(&self) -> Option<Tree<'a>> {
        let donor = Tree::parse(self.tree.dialect, self.tree.schema, self.donor?);
        donor.problems().is_empty().then_some(donor)
    }
}

/// Like `strategies!`, with the rows that every dialect has after the dialect's own.
macro_rules! with_wire_strategies {
    ($prefix:literal; $($rows:tt)*) => {
        use $crate::protobuf::strategies::{damage, layout, values};

        $crate::tree::strategies! {
            $prefix for<'a> $crate::protobuf::tree::Tree<'a>;
            $($rows)*
            "number.near", values::near, KEEPS, 14,
                "Move a number a little, flip a flag or choose another value of an enum";
            "number.boundary", values::boundary, KEEPS, 8,
                "Set a number to an integer limit or a special float";
            "string.edit", values::string, KEEPS, 6,
                "Edit a string, or replace it with a word that the target uses";
            "bytes.edit", values::bytes, KEEPS, 3,
                "Overwrite, cut or extend opaque bytes, such as a packed list";
            "field.copy", values::copy, KEEPS, 4,
                "Give a field the value of another of its kind";
            "field.add", layout::add, KEEPS, 12,
                "Add a field that the schema declares, or without one any field";
            "field.add_unknown", layout::add_unknown, KEEPS, 2,
                "Add a field or a group that the schema does not declare";
            "field.remove", layout::remove, KEEPS, 6,
                "Remove a field that is not required";
            "field.repeat", layout::repeat, KEEPS, 4,
                "Repeat a field, once or many times";
            "field.swap", layout::swap, KEEPS, 2,
                "Swap two fields of a message";
            "field.pad", layout::pad, KEEPS, 1,
                "Write a tag, a length or a varint in more bytes than it needs";
            "crossover.field", layout::crossover, KEEPS, 6,
                "Take a field from the same place in another file's schema";
            "wire.bad_length", damage::length, BREAKS, 1,
                "State a length that passes the end of the message";
            "wire.bad_tag", damage::tag, BREAKS, 1,
                "Use field number 0, an unknown wire type or half a group";
            "wire.bad_value", damage::value, BREAKS, 1,
                "Write a varint too long, or a field in another wire type than its own";
            "wire.nest", damage::nest, BREAKS, 1,
                "Nest groups past the depth limit";
            "wire.truncate", damage::truncate, BREAKS, 1,
                "Cut the file short inside a field";
        }
    };
}
pub(crate) use with_wire_strategies;

pub use table::{STRATEGIES, apply};

mod table {
    super::with_wire_strategies! {
        "protobuf";
        "field.pack", layout::pack, KEEPS, 1,
            "Pack repeated numbers into one field, or unpack them";
    }
}
