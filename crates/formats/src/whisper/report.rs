//! A model in words: its fields, and what is wrong with it.

use std::collections::HashSet;

use super::header::NAMES;
use super::model::{MAX_RANK, Model, Tensor};
use crate::fields::Fields;
use crate::shared::claim::Claim;
use crate::shared::text::{fingerprint, printable, start_of};

/// Later tokens are summarized together.
const LISTED_TOKENS: usize = 64;

pub fn fields(model: &Model<'_>, fields: &mut Fields) {
    for (name, value) in NAMES.into_iter().zip(model.header.fields()) {
        fields.add(name, value as i32);
    }
    fields.add("mel filters", summary(&model.filters));
    if let Some(count) = model.token_count {
        fields.add("token count", count.stated(model.tokens.len() as u64) as i32);
    }
    let (listed, others) = model.tokens.split_at(model.tokens.len().min(LISTED_TOKENS));
    for (id, token) in listed.iter().enumerate() {
        fields.add(format!("token {id}"), format!("\"{}\"", printable(token)));
    }
    if !others.is_empty() {
        fields.add(
            "further tokens",
            format!("{}, {}", others.len(), fingerprint(&others.join(&0u8))),
        );
    }
    for tensor in &model.tensors {
        fields.add(format!("tensor {}", printable(&tensor.name)), summary(tensor));
    }
    if !model.tail.is_empty() {
        fields.add("unread", format!("{} bytes, {}", model.tail.len(), start_of(&model.tail)));
    }
}

fn summary(tensor: &Tensor<'_>) -> String {
    format!("{} {:?} {}", tensor.kind, &*tensor.shape, start_of(&tensor.data))
}

pub fn problems(model: &Model<'_>) -> Vec<String> {
    let mut found = Vec::new();
    if model.header.matrix_type().is_none() {
        found.push(format!("ftype {} is unknown", model.header.file_type as i32));
    }
    found.extend(fault(&model.filters).map(|fault| format!("the mel filter bank {fault}")));
    let held = model.tokens.len() as u64;
    match model.token_count {
        Some(Claim::TRUE) => {}
        Some(count) => found.push(format!(
            "the vocabulary states {} tokens, and {held} can be read",
            count.stated(held) as i32
        )),
        None => found.push("the file ends before its vocabulary".into()),
    }
    let mut names = HashSet::new();
    for tensor in &model.tensors {
        let repeated = (!names.insert(&tensor.name)).then(|| "appears more than once".into());
        let faults = repeated.into_iter().chain(fault(tensor));
        found.extend(faults.map(|fault| format!("tensor {} {fault}", printable(&tensor.name))));
    }
    if !model.tail.is_empty() {
        found.push(format!("the last {} bytes cannot be read", model.tail.len()));
    }
    found
}

fn fault(tensor: &Tensor<'_>) -> Option<String> {
    let Tensor { shape, kind, stored, .. } = tensor;
    Some(match tensor.size() {
        _ if shape.len() > MAX_RANK => format!("has {} dimensions", shape.len()),
        _ if kind.block().is_none() => format!("has the {kind}"),
        _ if !kind.fits_row(shape.along(0)) => format!("has rows that are not whole {kind} blocks"),
        None => "has a size that overflows".into(),
        Some(size) if size > *stored => format!("has {stored} of its {size} bytes"),
        Some(_) => return None,
    })
}
