//! What makes a container invalid: the specification's rules, and ggml's where they are stricter.

use std::collections::HashSet;

use super::tensor::{MAX_NAME_LEN, MAX_RANK, Tensor};
use super::tree::Tree;
use super::write::offsets;
use crate::shared::claim::Claim;
use crate::shared::text::printable;

pub fn problems(tree: &Tree<'_>) -> Vec<String> {
    let mut found = Vec::new();
    if !(2..=3).contains(&tree.version) {
        found.push(format!("version {} is neither 2 nor 3", tree.version));
    }
    found.extend(tree.stop.map(|stop| stop.to_string()));

    let mut keys = HashSet::new();
    for (index, entry) in tree.entries.iter().enumerate() {
        if entry.key.is_empty() {
            found.push(format!("key {index} has no name"));
        } else if !keys.insert(&entry.key) {
            found.push(format!("key {} appears more than once", printable(&entry.key)));
        }
    }
    if tree.stated_alignment().is_none() {
        found.push("general.alignment is not a u32 power of two".into());
    }

    let mut names = HashSet::new();
    for (tensor, offset) in tree.tensors.iter().zip(offsets(tree)) {
        let problem = if names.insert(&tensor.name) {
            // After a stop nothing says where the data is, so it is not judged.
            row_problem(tensor)
                .or_else(|| data_problem(tensor, offset).filter(|_| tree.stop.is_none()))
        } else {
            Some("appears more than once".into())
        };
        found.extend(problem.map(|text| format!("tensor {} {text}", printable(&tensor.name))));
    }
    if found.is_empty() && tree.last_padding.is_some() && !tree.tensors.is_empty() {
        found.push("the file ends before its last padding does".into());
    }
    found
}

fn row_problem(tensor: &Tensor<'_>) -> Option<String> {
    let Tensor { name, shape, kind, .. } = tensor;
    let signed = |size: u64| i64::try_from(size).is_ok();
    let representable = shape.iter().all(|&size| signed(size))
        && (0..=shape.len()).all(|rank| shape.with_rank(rank).elements().is_some_and(signed));
    Some(if name.len() > MAX_NAME_LEN {
        format!("has a name of more than {MAX_NAME_LEN} bytes")
    } else if shape.len() > MAX_RANK {
        format!("has more than {MAX_RANK} dimensions")
    } else if kind.block().is_none() {
        format!("has {kind}")
    } else if !kind.fits_row(shape.along(0)) {
        format!("has rows of {}, which is not a whole number of {kind} blocks", shape.along(0))
    } else if !representable || tensor.size().is_none() {
        format!("has the shape {:?}, whose size overflows", &**shape)
    } else {
        return None;
    })
}

fn data_problem(tensor: &Tensor<'_>, offset: u64) -> Option<String> {
    if tensor.offset != Claim::TRUE {
        return Some(format!("is at offset {}, not {offset}", tensor.offset.stated(offset)));
    }
    let size = tensor.size().filter(|&size| size > tensor.stored)?;
    Some(format!("has {} of its {size} bytes", tensor.stored))
}
