//! Valid changes to tensors. Their data and all offsets follow.

use super::Edit;
use crate::Rng;
use crate::json::node::Node;
use crate::json::random::edited_text;
use crate::safetensors::dtype::{ALL, COMMON, Dtype};
use crate::safetensors::file::File;
use crate::safetensors::generate::TELLING_NAMES;
use crate::safetensors::problems::problems;
use crate::safetensors::tensors::{Table, Tensor};
use crate::shared::integers::{boundary, near, small};
use crate::shared::shape::Shape;
use crate::shared::splice::{random_run, replaced};
use crate::shared::{one_in, pick};

fn any_dtype(rng: &mut Rng) -> Dtype {
    let among = if rng.bool() { &ALL[..COMMON] } else { ALL };
    pick(rng, among)
}

fn any_shape(rng: &mut Rng) -> Vec<u64> {
    let rank = pick(rng, &[0, 1, 1, 2, 2, 2, 3, 4, 4, 5, 6, 9]);
    (0..rank).map(|_| rng.u64(1..=if rank > 4 { 2 } else { 4 })).collect()
}

/// `name` with another last part, another layer's number, or any edit.
fn derived_name(rng: &mut Rng, name: &[u8]) -> Vec<u8> {
    const ENDS: &[&str] = &[".weight", ".bias", ".alpha", ".scale_weight", ".lora_up.weight"];
    let dot = name.iter().rposition(|&byte| byte == b'.').unwrap_or(name.len());
    match (rng.u8(..3), name.iter().position(u8::is_ascii_digit)) {
        (0, _) => [&name[..dot], pick(rng, ENDS).as_bytes()].concat(),
        (1, Some(at)) => {
            let number = if one_in(rng, 4) { boundary(rng, 8) } else { small(rng) };
            replaced(name, at..at + 1, number.to_string().as_bytes())
        }
        _ => edited_text(rng, name),
    }
}

fn any_name(edit: &mut Edit<'_>) -> Vec<u8> {
    let rng = &mut *edit.rng;
    let known = pick(rng, TELLING_NAMES).as_bytes();
    match rng.u8(..4) {
        0 => known.into(),
        1 => edit.dictionary.dotted_word(rng).unwrap_or(known).into(),
        _ => {
            let own = rng.choice(edit.tree.header.value.items()).and_then(Node::name);
            derived_name(rng, own.as_deref().unwrap_or(known))
        }
    }
}

pub fn add(edit: &mut Edit<'_>) -> Option<()> {
    let tensor = Tensor::new(any_name(edit), any_dtype(edit.rng), &any_shape(edit.rng))?;
    edit.tree.change(|table| table.add(tensor))
}

pub fn add_many(edit: &mut Edit<'_>) -> Option<()> {
    let (rng, stem) = (&mut *edit.rng, edit.tree.header.value.items().len());
    edit.tree.change(|table| {
        (0..pick(rng, &[4, 8, 21, 33, 70])).try_for_each(|number| {
            table.add(Tensor::new(format!("{number}.{stem}"), any_dtype(rng), &[rng.u64(..3)])?)
        })
    })
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.change(|table| {
        table.tensors.remove(edit.rng.choice(0..table.tensors.len())?);
        Some(())
    })
}

pub fn rename(edit: &mut Edit<'_>) -> Option<()> {
    let name = any_name(edit);
    edit.tree.change(|table| {
        let index = edit.rng.choice(0..table.tensors.len()).filter(|_| table.is_free(&name))?;
        table.tensors[index].member.rename(&name);
        Some(())
    })
}

pub fn reshape(edit: &mut Edit<'_>) -> Option<()> {
    let room = edit.max_len as u64;
    edit.change_one(|rng, tensor| {
        let mut shape = tensor.shape.clone();
        match (rng.u8(..6), rng.choice(0..shape.len())) {
            (0, Some(axis)) => shape[axis] = near(rng, shape[axis]),
            (1, Some(axis)) => shape[axis] = small(rng),
            // Text encoders are told apart by these widths.
            (2, Some(_)) => shape = vec![1, pick(rng, &[768, 1024, 1280])],
            (3, _) => {
                let rank = rng.usize(1..=Shape::MAX_RANK);
                shape = Shape::new(&shape).refactored(rng, rank).to_vec();
            }
            _ => shape = any_shape(rng),
        }
        tensor.recast(tensor.dtype, &shape).filter(|()| tensor.data.len <= room)
    })
}

pub fn empty(edit: &mut Edit<'_>) -> Option<()> {
    edit.change_one(|rng, tensor| {
        let mut shape = tensor.shape.clone();
        shape.extend(rng.bool().then(|| boundary(rng, 8)));
        shape.insert(rng.usize(..=shape.len()), 0);
        tensor.recast(tensor.dtype, &shape)
    })
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    edit.change_one(|rng, tensor| tensor.recast(any_dtype(rng), &tensor.shape.clone()))
}

pub fn retype_all(edit: &mut Edit<'_>) -> Option<()> {
    let dtype = any_dtype(edit.rng);
    edit.tree.change(|table| {
        table.tensors.iter_mut().try_for_each(|tensor| tensor.recast(dtype, &tensor.shape.clone()))
    })
}

pub fn resize_all(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.change(|table| {
        let tensor = edit.rng.choice(&table.tensors)?;
        let old = *edit.rng.choice(&tensor.shape)?;
        let new = near(edit.rng, old);
        table.tensors.iter_mut().try_for_each(|tensor| {
            let resized = |&size: &u64| if size == old { new } else { size };
            tensor.recast(tensor.dtype, &tensor.shape.iter().map(resized).collect::<Vec<_>>())
        })
    })
}

pub fn reorder(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.change(|table| {
        let other = edit.rng.choice(1..table.tensors.len())?;
        table.tensors.swap(edit.rng.usize(..other), other);
        Some(())
    })
}

pub fn special_floats(edit: &mut Edit<'_>) -> Option<()> {
    edit.change_one(|rng, tensor| {
        let layout = tensor.dtype.float_layout()?;
        let special = |_| layout.special(rng).to_le_bytes().into_iter().take(layout.width().into());
        tensor.data.pattern = (0..4).flat_map(special).collect();
        Some(())
    })
}

pub fn random_data(edit: &mut Edit<'_>) -> Option<()> {
    edit.change_one(|rng, tensor| {
        tensor.data.pattern = (0..tensor.data.len.min(256)).map(|_| rng.u8(..)).collect();
        Some(())
    })
}

pub fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let donor = File::parse(edit.donor?).ok().filter(|donor| problems(donor).is_empty())?;
    let mut offered = Table::read(&donor)?.tensors;
    let run = random_run(edit.rng, offered.len(), 4)?;
    edit.tree.change(|table| {
        offered.drain(run).try_for_each(|tensor| {
            if let Some(namesake) = table.find(&tensor.member.name()?) {
                table.tensors.remove(namesake);
            }
            table.add(tensor)
        })
    })
}
