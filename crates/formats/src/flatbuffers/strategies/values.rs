//! Strategies that change a value and leave the structure.

use crate::Rng;
use crate::flatbuffers::generate::number;
use crate::flatbuffers::{Data, Edit, Element, Form, Node, Scalar};
use crate::shared::floats::FloatLayout;
use crate::shared::splice::random_run;
use crate::shared::{integers, one_in, text};

/// Gives a random number, among those that `suits` accepts, what `change` makes of it.
fn change_cell(
    edit: &mut Edit<'_>,
    suits: impl Fn(&Data<'_>) -> bool,
    change: impl FnOnce(&mut Rng, Element, u64) -> u64,
) -> Option<()> {
    let has_numbers = |data: &Data<'_>| data.form != Form::Text && data.cell_count() > 0;
    let (path, site) = edit.tree.root().choose(edit.rng, |site| {
        site.node.data().is_some_and(|data| has_numbers(data) && suits(data)) && !site.is_tag()
    })?;
    let data = site.node.data()?;
    let index = edit.rng.usize(..data.cell_count());
    let bits = change(edit.rng, data.element, data.cell(index)?);
    edit.tree.set_cell(&path, index, bits)
}

pub fn near_bits(rng: &mut Rng, scalar: Scalar, bits: u64) -> u64 {
    match scalar {
        Scalar::Bool => u64::from(bits == 0),
        Scalar::Float(_) => number(rng, None, Element::of(scalar)),
        Scalar::Signed(_) if one_in(rng, 6) => rng.i64(-4..0) as u64,
        _ => integers::near(rng, bits),
    }
}

pub fn boundary_bits(rng: &mut Rng, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Float(2) => FloatLayout::F16.special(rng),
        Scalar::Float(4) => FloatLayout::F32.special(rng),
        Scalar::Float(_) => FloatLayout::F64.special(rng),
        _ => integers::boundary(rng, scalar.width()),
    }
}

pub fn near(edit: &mut Edit<'_>) -> Option<()> {
    change_cell(edit, |_| true, |rng, element, bits| near_bits(rng, element.scalar, bits))
}

pub fn boundary(edit: &mut Edit<'_>) -> Option<()> {
    change_cell(edit, |_| true, |rng, element, _| boundary_bits(rng, element.scalar))
}

fn is_integer(data: &Data<'_>) -> bool {
    matches!(data.element.scalar, Scalar::Signed(_) | Scalar::Unsigned(_))
}

pub fn copy(edit: &mut Edit<'_>) -> Option<()> {
    let holds_a_count = |node: &Node<'_>| node.is_list() || node.data().is_some_and(is_integer);
    let (_, site) = edit.tree.root().choose(edit.rng, |site| holds_a_count(site.node))?;
    let bits = site.node.length().map(|len| len as u64).or_else(|| site.node.data()?.cell(0))?;
    change_cell(edit, is_integer, |_, _, _| bits)
}

pub fn named(edit: &mut Edit<'_>) -> Option<()> {
    let schema = edit.tree.schema?;
    let another = |rng: &mut Rng, element: Element, _| {
        let last = element.names.and_then(|names| schema.members(names).last());
        match last.filter(|_| one_in(rng, 8)) {
            Some(last) => last.value.wrapping_add(1) as u64,
            None => number(rng, Some(schema), element),
        }
    };
    change_cell(edit, |data| data.element.names.is_some(), another)
}

pub fn string(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.path(|site| site.node.has_form(Form::Text))?;
    let data = edit.tree.root_mut().descend_mut(&path)?.data_mut()?;
    let learnt = match edit.rng.u8(..6) {
        0 => edit.dictionary.dotted_word(edit.rng),
        1 | 2 => edit.dictionary.plain_word(edit.rng),
        _ => None,
    };
    data.bytes = learnt.map_or_else(|| text::edited(edit.rng, &data.bytes).into(), Into::into);
    Some(())
}

pub fn random(edit: &mut Edit<'_>) -> Option<()> {
    let path =
        edit.path(|site| site.node.has_form(Form::Vector) && site.node.length() > Some(0))?;
    let cells = edit.tree.root().descend(&path)?.data()?.cell_count();
    random_run(edit.rng, cells, 16)?
        .try_for_each(|at| edit.tree.set_cell(&path, at, edit.rng.u64(..)))
}
