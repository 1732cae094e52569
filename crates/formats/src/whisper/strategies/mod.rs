//! The named ways to change a whisper model.

mod contents;
mod coupled;
mod damage;

use super::model::{HEADER_LEN, Model, Tensor};
use super::parse::parse;
use crate::tree::strategies;

pub type Edit<'a> = crate::tree::Edit<'a, Model<'a>>;

impl<'a> Edit<'a> {
    fn tensor(&mut self) -> Option<usize> {
        self.rng.choice(0..self.tree.tensors.len())
    }

    /// The mel filters or a tensor.
    fn numbers(&mut self) -> &mut Tensor<'a> {
        match self.tensor().filter(|_| self.rng.u8(..8) > 0) {
            Some(index) => &mut self.tree.tensors[index],
            None => &mut self.tree.filters,
        }
    }

    fn donor(&self) -> Option<Model<'a>> {
        parse(self.donor?).ok()
    }
}

strategies! {
    "whisper" for<'a> Model<'a>;
    "header.near", contents::near, KEEPS, 5,
        "Move one size a little, and nothing else";
    "header.boundary", contents::boundary, KEEPS, 2,
        "Set one size to an integer limit, and nothing else";
    "header.bad_file_type", damage::file_type, BREAKS, 1,
        "State a file type that ggml does not have";
    "coupled.resize", coupled::resize, KEEPS, 14,
        "Change a context, the mel bands or the vocabulary, with the tensors";
    "coupled.heads", coupled::heads, KEEPS, 10,
        "Change the number and size of attention heads, with the tensors";
    "coupled.layers", coupled::layers, KEEPS, 6,
        "Change the encoder's or the decoder's layers, with their tensors";
    "coupled.quantize", coupled::quantize, KEEPS, 12,
        "Change the file type and the matrices, growing their rows to whole blocks";
    "coupled.conform", coupled::conform, KEEPS, 3,
        "Give the file exactly the tensors that its header calls for";
    "coupled.no_tensors", coupled::no_tensors, KEEPS, 1,
        "Remove every tensor, which the loader allows";
    "filters.resize", contents::resize_filters, KEEPS, 4,
        "Change the mel filters' bands or bins, and their data to match";
    "vocabulary.add", contents::add_token, KEEPS, 8,
        "Add a new token, or repeat one";
    "vocabulary.edit", contents::edit_token, KEEPS, 6,
        "Change a token's text";
    "vocabulary.remove", contents::remove_tokens, KEEPS, 2,
        "Remove a run of tokens";
    "vocabulary.bad_count", damage::token_count, BREAKS, 1,
        "Misstate the number of tokens";
    "vocabulary.bad_length", damage::token_length, BREAKS, 1,
        "Misstate the length of a token";
    "tensor.remove", contents::remove_tensor, KEEPS, 1,
        "Remove a tensor";
    "tensor.rename", contents::rename, KEEPS, 1,
        "Edit a tensor's name";
    "tensor.reshape", contents::reshape, KEEPS, 3,
        "Spread a tensor's elements over other dimensions";
    "tensor.retype", contents::retype, KEEPS, 3,
        "Store one tensor in another type that its rows allow";
    "tensor.reorder", contents::reorder, KEEPS, 1,
        "Swap two tensors";
    "tensor.duplicate", damage::duplicate, BREAKS, 1,
        "Put one tensor in another's place, so that their number stays";
    "tensor.shape_overflow", damage::shape_overflow, BREAKS, 1,
        "Give a tensor or the filters a shape whose size passes 31 bits or more";
    "tensor.bad_rank", damage::rank, BREAKS, 1,
        "Give a tensor too many dimensions";
    "tensor.bad_type", damage::tensor_type, BREAKS, 1,
        "State a type that is unknown or does not suit the rows";
    "tensor.bad_name", damage::name_length, BREAKS, 1,
        "Misstate the length of a tensor's name";
    "data.special_floats", contents::special_floats, KEEPS, 5,
        "Put NaNs, infinities and subnormals into a tensor or the filters";
    "data.random", contents::random, KEEPS, 5,
        "Fill a tensor or the filters with random bytes";
    "data.waveform", contents::waveform, KEEPS, 5,
        "Put a square or sawtooth wave into the tensor that serves as audio";
    "data.trailing", damage::trailing, BREAKS, 1,
        "Put a part of a tensor's record after the last one";
    "data.truncate", |edit| edit.truncate(HEADER_LEN), BREAKS, 1,
        "Cut the file short";
    "crossover.half", coupled::donors_half, KEEPS, 3,
        "Take the sizes of another file's encoder or decoder";
    "crossover.tokens", contents::donors_tokens, KEEPS, 2,
        "Copy a run of another file's tokens";
    "crossover.data", contents::donors_data, KEEPS, 2,
        "Fill a tensor with the data of one of another file's";
}
