//! Edits that the target asks for, by a comparison or by a complaint.

use super::dtype::{Dtype, F32};
use super::file::{File, METADATA};
use super::strategies::Edit;
use super::tensors::{DTYPE, SHAPE, Table, Tensor};
use crate::json::node::Value;
use crate::json::substitute::{self, Place};
use crate::shared::integers::low_bytes;
use crate::{Action, Comparison, Repair};

/// The edit that keeps the file valid: another tensor, type or dimension, with the data to match.
fn through_the_table(edit: &mut Edit<'_>, place: Place, wish: Comparison<'_>) -> Option<()> {
    let (path, room) = (place.path(&edit.tree.header), edit.max_len as u64);
    let field = edit.tree.header.at(&path[..path.len().min(2)])?;
    let (in_dtype, in_shape) = (field.is_named(DTYPE), field.is_named(SHAPE));
    edit.tree.change(|table| {
        let tensor = table.tensors.iter_mut().find(|it| path.first() == Some(&it.position))?;
        let (mut dtype, mut shape) = (tensor.dtype, tensor.shape.clone());
        match (wish, &path[1..]) {
            (Comparison::Bytes { wanted, .. }, []) => {
                return table
                    .add(Tensor::new(wanted, dtype, &shape).filter(|it| it.data.len <= room)?);
            }
            (Comparison::Bytes { wanted, .. }, [_]) if in_dtype && !place.is_key => {
                dtype = Dtype::named(wanted)?;
            }
            (Comparison::Integers { wanted, width, .. }, &[_, axis]) if in_shape => {
                *shape.get_mut(axis)? = low_bytes(wanted, width);
            }
            _ => return None,
        }
        tensor.recast(dtype, &shape).filter(|()| tensor.data.len <= room)
    })
}

pub fn substitute(edit: &mut Edit<'_>, place: Place, wish: Comparison<'_>) -> Option<()> {
    through_the_table(edit, place, wish).or_else(|| {
        substitute::substitute(&mut edit.tree.header, edit.rng, place, wish, |_, _| None)
    })
}

pub fn metadata<'t, 'a>(file: &'t mut File<'a>) -> Option<&'t mut Value<'a>> {
    file.header.value.entry(METADATA, Value::list(true, Vec::new()))
}

pub fn repair(edit: &mut Edit<'_>, repair: &Repair) -> Option<()> {
    let (name, file) = (repair.name.as_bytes(), &mut edit.tree);
    let donor = edit.donor.and_then(|donor| Table::read(&File::parse(donor).ok()?));
    match repair.action {
        Action::AddKey | Action::SetKey => metadata(file)?.set(name, Value::string(&repair.value)),
        Action::RemoveKey => {
            file.header.value.get(METADATA)?.get(name)?;
            metadata(file)?.remove(name).map(drop)
        }
        Action::AddTensor => {
            let known = donor.and_then(|mut it| it.find(name).map(|at| it.tensors.swap_remove(at)));
            file.change(|table| table.add(known.or_else(|| Tensor::new(name, F32, &[1]))?))
        }
        Action::ReshapeTensor => file.change(|table| {
            let index = table.find(name)?;
            let tensor = &mut table.tensors[index];
            tensor.recast(tensor.dtype, &repair.numbers().collect::<Vec<_>>())
        }),
        Action::RemoveTensor => {
            file.change(|table| table.find(name).map(|index| drop(table.tensors.remove(index))))
        }
        _ => None,
    }
}
