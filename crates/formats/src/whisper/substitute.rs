//! Edits that the target asks for, by comparing a value or by complaining.

use super::header::{FILE_TYPE, NAMES};
use super::layout::layout;
use super::model::{MAX_RANK, Model, Tensor};
use super::strategies::Edit;
use crate::shared::ggml_type::TensorType;
use crate::shared::integers::low_bytes;
use crate::tree::Held;
use crate::{Action, Comparison, Repair};

/// Tokens beyond this many are not searched.
const SEARCHED_TOKENS: usize = 1024;

/// A field, by the index of its hyperparameter, token or tensor.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Header(usize),
    FilterDimension(usize),
    Token(usize),
    Name(usize),
    Dimension(usize, usize),
    Type(usize),
}

pub fn visit_fields<'t>(model: &'t Model<'_>, mut visit: impl FnMut(Place, Held<'t>)) {
    for (index, value) in model.header.fields().into_iter().enumerate() {
        visit(Place::Header(index), Held::Integer(value as i32 as u64));
    }
    for (axis, &size) in model.filters.shape.iter().enumerate() {
        visit(Place::FilterDimension(axis), Held::Integer(size));
    }
    for (id, token) in model.tokens.iter().enumerate().take(SEARCHED_TOKENS) {
        visit(Place::Token(id), Held::Bytes(token));
    }
    for (index, tensor) in model.tensors.iter().enumerate() {
        visit(Place::Name(index), Held::Bytes(&tensor.name));
        visit(Place::Type(index), Held::Integer(tensor.kind.0.into()));
        for (axis, &size) in tensor.shape.iter().enumerate() {
            visit(Place::Dimension(index, axis), Held::Integer(size));
        }
    }
}

pub fn substitute<'a>(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
    let model = &mut edit.tree;
    let (text, number) = match comparison {
        Comparison::Bytes { wanted, .. } => (wanted, 0),
        Comparison::Integers { wanted, width, .. } => (&[][..], low_bytes(wanted, width) as u32),
    };
    match place {
        Place::Header(index) => {
            if set_hyperparameter(model, index, number).is_none() {
                model.header = model.header.with(index, number);
            }
            model.shed_tensors_beyond(edit.max_len);
        }
        Place::FilterDimension(axis) => model.filters.set_dimension(axis, number.into()),
        Place::Token(id) => model.tokens[id] = text.into(),
        Place::Name(index) => model.tensors[index].name = text.into(),
        Place::Dimension(index, axis) => model.tensors[index].set_dimension(axis, number.into()),
        Place::Type(index) => {
            let Tensor { name, shape, .. } = model.tensors[index].clone();
            model.tensors[index] = Tensor::new(name, shape, TensorType(number));
        }
    }
    Some(())
}

/// Changes one hyperparameter together with all that depends on it.
fn set_hyperparameter(model: &mut Model<'_>, index: usize, value: u32) -> Option<()> {
    let new = model.header.with(index, value);
    model.set_header(match index {
        FILE_TYPE => new.with_state(new.audio.state)?,
        _ if NAMES[index].ends_with("state") => new.with_state(value)?,
        _ => new,
    })
}

pub fn repair(model: &mut Model<'_>, repair: &Repair) -> Option<()> {
    let name = repair.name.as_bytes();
    match (repair.action, model.position(name)) {
        (Action::SetKey, _) => {
            let index = NAMES.iter().position(|&known| known == repair.name)?;
            set_hyperparameter(model, index, repair.numbers().next()?.try_into().ok()?)?;
        }
        (Action::AddTensor, None) => {
            model.tensors.push(layout(&model.header)?.into_iter().find(|it| *it.name == *name)?);
        }
        (Action::ReshapeTensor, Some(index)) => {
            model.tensors[index].reshape(repair.numbers().take(MAX_RANK).collect());
        }
        (Action::RemoveTensor, Some(index)) => drop(model.tensors.remove(index)),
        _ => return None,
    }
    Some(())
}
