//! The cuts that shorten a file.

use std::ops::Range;

use super::file::File;
use super::tensors::Table;
use crate::json::smaller as json;
use crate::shared::splice::{divisions, halvings};

const MOST_PARTS: usize = 32;

pub enum Cut {
    Tensors(Range<usize>),
    /// These tensors' dimensions are brought down to a limit, and their data with them.
    Dimensions(Range<usize>, u64),
    /// Only this much of the data stays, whatever the header says.
    Data(u64),
    Header(json::Cut),
}

pub fn cuts(file: &File<'_>) -> Vec<Cut> {
    let count = Table::read(file).map_or(0, |table| table.tensors.len());
    let mut cuts: Vec<_> = divisions(count, MOST_PARTS).map(Cut::Tensors).collect();
    cuts.extend([64, 16, 4, 2].map(|limit| Cut::Dimensions(0..count, limit)));
    cuts.extend(divisions(count, MOST_PARTS).map(|run| Cut::Dimensions(run, 1)));
    cuts.extend(halvings(file.data_len() as usize).map(|len| Cut::Data(len as u64 - 1)));
    cuts.extend(json::cuts(&file.header).into_iter().map(Cut::Header));
    cuts
}

impl Cut {
    pub fn make(&self, file: &mut File<'_>) -> Option<()> {
        match self {
            Self::Tensors(run) => file.change(|table| {
                table.tensors.drain(run.clone());
                Some(())
            }),
            Self::Dimensions(run, limit) => file.change(|table| {
                table.tensors[run.clone()].iter_mut().try_for_each(|tensor| {
                    let shape: Vec<_> = tensor.shape.iter().map(|&it| it.min(*limit)).collect();
                    tensor.recast(tensor.dtype, &shape)
                })
            }),
            Self::Data(kept) => {
                let mut left = *kept;
                for run in &mut file.data {
                    run.len = run.len.min(left);
                    left -= run.len;
                }
                Some(())
            }
            Self::Header(cut) => {
                if matches!(cut, json::Cut::Surroundings) {
                    (file.trailing, file.is_padded) = (&[], false);
                }
                cut.make(&mut file.header)
            }
        }
    }
}

/// Keeps every name if that can fit, with dimensions as large as they can be, and else the first tensors.
pub fn cut_down<'a>(file: &File<'a>, fits: impl Fn(&File<'a>) -> bool) -> File<'a> {
    let count = Table::read(file).map_or(0, |table| table.tensors.len());
    let narrower = [256, 64, 16, 8, 4, 2, 1].map(|limit| Cut::Dimensions(0..count, limit));
    let mut file = file.clone();
    for cut in narrower {
        if !fits(&file) {
            cut.make(&mut file);
        }
    }
    if !fits(&file) {
        file.header.value.remove(super::file::METADATA);
    }
    let mut count = count;
    while count > 0 && !fits(&file) {
        Cut::Tensors(count / 2..count).make(&mut file);
        count /= 2;
    }
    file
}
