//! Strategies on operators.

use super::graph;
use crate::flatbuffers::strategies::values::near_bits;
use crate::flatbuffers::{Edit, Generator, Node};
use crate::shared::{one_in, pick};
use crate::tflite::build::{choices, random_choice};
use crate::tflite::graph::{Graph, LAST_SHORT_CODE, code_of};
use crate::tflite::names::{BUILTINS, builtin};
use crate::tflite::schema::SCHEMA;
use crate::tflite::tidy::drop_unused_codes;
use crate::{Action, Repair};

const CUSTOM_OPERATORS: &[&str] = &["Mfcc", "AudioSpectrogram", "TFLite_Detection_PostProcess"];

pub fn add(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let choice = random_choice(rng)?;
    graph.build_any(rng, choice)
}

pub fn only(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let choice = random_choice(rng)?;
    graph.retain_operators(|_| false)?;
    if graph.index == 0 {
        // Nothing calls the other subgraphs now.
        graph.model.items_mut("subgraphs")?.truncate(1);
        graph.model.unset("signature_defs");
    }
    graph.build_any(rng, choice)
}

pub fn rebuild(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let index = rng.choice(0..graph.operators().len())?;
    let name = BUILTINS
        .split(' ')
        .nth(code_of(graph.model, &graph.operators()[index])?.try_into().ok()?)?;
    let choice = rng.choice(choices().filter(|choice| choice.1 == name).collect::<Vec<_>>())?;
    graph.retain_operators(|at| at != index)?;
    graph.build_any(rng, choice)
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let index = rng.choice(0..graph.operators().len())?;
    graph.retain_operators(|at| at != index)
}

pub fn option(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let operator = graph.operator(rng.choice(0..graph.operators().len())?)?;
    let slot = operator.get("builtin_options").or(operator.get("builtin_options_2"))?.slot;
    let position = operator.position_of(slot.into()).ok()?;
    let options = operator.descend_mut(&[position])?;
    let slot = rng.choice(0..options.kind()?.slots().len())?;
    let held = options.position_of(slot).ok().filter(|_| rng.bool());
    match held.and_then(|position| options.descend_mut(&[position])?.data_mut()) {
        Some(data) => {
            let at = rng.choice(0..data.cell_count())?;
            data.set_cell(at, near_bits(rng, data.element.scalar, data.cell(at)?))
        }
        None => Generator::new(rng, &SCHEMA, 0, 0).fill(options, slot, 0),
    }
}

pub fn code(edit: &mut Edit<'_>) -> Option<()> {
    let custom = one_in(edit.rng, 10).then(|| edit.word(CUSTOM_OPERATORS, 3));
    let (mut graph, rng) = graph(edit)?;
    let index = rng.choice(0..graph.operators().len())?;
    let code = match custom {
        Some(_) => builtin("CUSTOM")?,
        None if one_in(rng, 4) => rng.i64(0..BUILTINS.split(' ').count() as i64),
        None => builtin(random_choice(rng)?.1)?,
    };
    let opcode_index = graph.add_code(code, custom)?;
    graph.operator(index)?.set_int("opcode_index", opcode_index)?;
    drop_unused_codes(graph.model);
    Some(())
}

pub fn version(edit: &mut Edit<'_>) -> Option<()> {
    let codes = edit.tree.root_mut().items_mut("operator_codes")?;
    edit.rng.choice(codes)?.set_int("version", edit.rng.i64(1..=5))
}

pub fn rewire(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let count = graph.tensors().len() as i64;
    let tensor = if one_in(rng, 6) {
        pick(rng, &[-1, -1, -2, count])
    } else {
        rng.choice(0..count as usize)? as i64
    };
    let operator = graph.operator(rng.choice(0..graph.operators().len())?)?;
    let side = pick(rng, &["inputs", "inputs", "inputs", "outputs", "outputs", "intermediates"]);
    let mut operands: Vec<_> = operator.ints(side).collect();
    match (rng.u8(..4), rng.choice(0..operands.len())) {
        (0, _) | (_, None) => operands.push(tensor),
        (1, Some(at)) => _ = operands.remove(at),
        (_, Some(at)) => operands[at] = tensor,
    }
    operator.set_ints(side, operands)
}

/// `remove_key` removes the operators with this name or code, from the first subgraph with any.
pub fn repair(edit: &mut Edit<'_>, repair: &Repair) -> Option<()> {
    let code = builtin(&repair.name).or(repair.name.parse().ok());
    let code = code.filter(|_| repair.action == Action::RemoveKey)?;
    let model = edit.tree.root_mut();
    let is_named = |model: &Node<'_>, operator: &Node<'_>| {
        // An older interpreter sees only the short code.
        code_of(model, operator).is_some_and(|own| code == own || code == own.min(LAST_SHORT_CODE))
    };
    let index = model.items("subgraphs").iter().position(|subgraph| {
        subgraph.items("operators").iter().any(|operator| is_named(model, operator))
    })?;
    let mut graph = Graph { model, index };
    let named: Vec<_> = graph.operators().iter().map(|it| is_named(graph.model, it)).collect();
    graph.retain_operators(|at| !named[at])
}
