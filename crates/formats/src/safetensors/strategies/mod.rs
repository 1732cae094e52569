//! The named ways to change a safetensors file.

mod damage;
mod header;
mod tensors;

use super::file::{File, LENGTH_LEN};
use super::tensors::Tensor;
use crate::Rng;
use crate::json::{damage as syntax, spelling};
use crate::tree::strategies;

pub type Edit<'a> = crate::tree::Edit<'a, File<'a>>;

impl<'a> Edit<'a> {
    /// Changes a random tensor, and lays the file out again.
    fn change_one(
        &mut self,
        change: impl FnOnce(&mut Rng, &mut Tensor<'a>) -> Option<()>,
    ) -> Option<()> {
        self.tree.change(|table| {
            let index = self.rng.choice(0..table.tensors.len())?;
            change(self.rng, &mut table.tensors[index])
        })
    }
}

strategies! {
    "safetensors" for<'a> File<'a>;
    "header.padding", header::padding, KEEPS, 2,
        "Pad the header otherwise, which leaves the data unaligned";
    "header.bad_length", damage::length, BREAKS, 2,
        "Misstate the header's length";
    "header.bad_value", damage::value, BREAKS, 8,
        "Replace a value of the header with one of any type";
    "header.missing", damage::missing, BREAKS, 3,
        "Remove a field, a dimension or an offset";
    "header.duplicate", damage::duplicate, BREAKS, 2,
        "Repeat a tensor, a field, a dimension or an offset";
    "metadata.set", header::set_metadata, KEEPS, 6,
        "Add or change an entry of the metadata";
    "metadata.remove", header::remove_metadata, KEEPS, 1,
        "Remove the metadata, or make it null or empty";
    "tensor.add", tensors::add, KEEPS, 12,
        "Add a tensor with a well-known, a learnt or a derived name";
    "tensor.add_many", tensors::add_many, KEEPS, 2,
        "Add up to 70 numbered tensors of mixed types";
    "tensor.remove", tensors::remove, KEEPS, 4,
        "Remove a tensor with its data";
    "tensor.rename", tensors::rename, KEEPS, 6,
        "Give a tensor a well-known, a learnt or a derived name";
    "tensor.reshape", tensors::reshape, KEEPS, 12,
        "Change a tensor's rank or a dimension, and its data to match";
    "tensor.empty", tensors::empty, KEEPS, 2,
        "Give a tensor a dimension of zero, beside others that may be huge";
    "tensor.retype", tensors::retype, KEEPS, 10,
        "Store a tensor in another type";
    "tensor.reorder", tensors::reorder, KEEPS, 2,
        "Swap the data of two tensors, and leave the header's order";
    "tensor.extra_field", header::extra_field, KEEPS, 4,
        "Give an entry a field that loaders skip";
    "tensor.shape_overflow", damage::shape_overflow, BREAKS, 2,
        "Give a tensor a shape whose size passes 32 or 64 bits";
    "tensor.bad_dimension", damage::dimension, BREAKS, 2,
        "Change a dimension and not the data";
    "tensor.bad_offset", damage::offset, BREAKS, 3,
        "Make a tensor's data overlap, leave a gap, run backwards or pass the end";
    "tensor.bad_type", damage::dtype, BREAKS, 2,
        "State a type that is unknown or does not suit the data";
    "tensor.huge", damage::huge, BREAKS, 2,
        "Give the last tensor a huge shape and offsets that agree, without the data";
    "coupled.dimension", tensors::resize_all, KEEPS, 4,
        "Replace one size in every tensor that has it";
    "coupled.retype", tensors::retype_all, KEEPS, 2,
        "Store every tensor in one type";
    "data.special_floats", tensors::special_floats, KEEPS, 2,
        "Fill a tensor with NaNs, infinities and subnormals";
    "data.random", tensors::random_data, KEEPS, 2,
        "Fill a tensor with random bytes";
    "data.trailing", damage::trailing_data, BREAKS, 1,
        "Put bytes after the last tensor";
    "data.truncate", |edit| edit.truncate(LENGTH_LEN), BREAKS, 2,
        "Cut the file short";
    "spelling.order", |edit| spelling::swap_members(&mut edit.tree.header, edit.rng), KEEPS, 2,
        "Swap two entries or two fields, and leave the data's order";
    "spelling.space", |edit| spelling::space(&mut edit.tree.header, edit.rng), KEEPS, 2,
        "Change the white space around a value";
    "spelling.escapes", |edit| spelling::escapes(&mut edit.tree.header, edit.rng), KEEPS, 3,
        "Spell characters as escapes";
    "syntax.word", |edit| syntax::word(&mut edit.tree.header, edit.rng), BREAKS, 2,
        "Write a number or a literal that JSON does not have";
    "syntax.string", |edit| syntax::string(&mut edit.tree.header, edit.rng), BREAKS, 2,
        "Put a bad escape, a control character or bad UTF-8 into a string";
    "syntax.punctuation", |edit| syntax::punctuation(&mut edit.tree.header, edit.rng), BREAKS, 2,
        "Drop or add a comma, a colon or a bracket";
    "syntax.nest", |edit| syntax::nest(&mut edit.tree.header, edit.rng), BREAKS, 1,
        "Nest lists up to 1,025 deep";
    "syntax.trailing", damage::trailing_text, BREAKS, 1,
        "Put something after the JSON, within the header";
    "syntax.truncate", damage::cut_header, BREAKS, 2,
        "Cut the JSON short, and state the length that is left";
    "crossover.tensors", tensors::crossover, KEEPS, 6,
        "Copy a run of tensors from another file";
}
