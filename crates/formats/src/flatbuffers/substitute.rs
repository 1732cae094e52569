//! Putting a compared operand into the field that held the other one.

use super::buffer::{Buffer, Edit};
use super::data::{Form, Scalar};
use super::strategies::structure::resize;
use crate::Comparison;
use crate::shared::integers::{low_bytes, sign_extend};
use crate::tree::Held;

/// How many numbers of a vector are searched.
pub const SEARCHED: usize = 32;

#[derive(Clone, Copy)]
enum Part {
    Cell(usize),
    Length,
    Text,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// The node's number in a walk.
    node: usize,
    part: Part,
    pub weight: u64,
}

pub fn visit<'t>(buffer: &'t Buffer<'_>, mut visit: impl FnMut(Place, Held<'t>)) {
    let mut node = 0;
    buffer.root().walk(|_, site| {
        node += 1;
        let place = |part, weight| Place { node, part, weight };
        if let Some(length) = site.node.length() {
            visit(place(Part::Length, 2), Held::Integer(length as u64));
        }
        let Some(data) = site.node.data().filter(|_| !site.is_tag()) else { return };
        let weight = match data.form {
            Form::Text => return visit(place(Part::Text, 1), Held::Bytes(&data.bytes)),
            Form::Inline => 16,
            Form::Vector if data.element.size > 1 => 8,
            Form::Vector => 1,
        };
        for (index, bits) in data.cells().take(SEARCHED).enumerate() {
            visit(place(Part::Cell(index), weight), Held::Integer(bits));
        }
    });
}

pub fn substitute<'a>(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
    let (mut path, mut node) = (Vec::new(), 0);
    edit.tree.root().walk(|indices, _| {
        node += 1;
        if node == place.node {
            path = indices.to_vec();
        }
    });
    match (place.part, comparison) {
        (Part::Cell(index), Comparison::Integers { wanted, width, .. }) => {
            let bits = match edit.tree.root().descend(&path)?.data()?.element.scalar {
                Scalar::Signed(_) => sign_extend(wanted, width),
                _ => low_bytes(wanted, width),
            };
            edit.tree.set_cell(&path, index, bits)
        }
        (Part::Length, Comparison::Integers { wanted, width, .. }) => {
            resize(edit, &path, low_bytes(wanted, width).try_into().ok()?)
        }
        (Part::Text, Comparison::Bytes { wanted, .. }) => {
            edit.tree.root_mut().descend_mut(&path)?.data_mut()?.bytes = wanted.into();
            Some(())
        }
        _ => None,
    }
}
