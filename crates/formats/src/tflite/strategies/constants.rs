//! Strategies on the data of constants.

use super::{MAX_TOGETHER, graph};
use crate::Rng;
use crate::flatbuffers::strategies::values::{boundary_bits, near_bits};
use crate::flatbuffers::{Data, Edit, Element, Form, Node, Scalar};
use crate::shared::{one_in, pick_index};
use crate::tflite::graph::{Graph, data_of};
use crate::tflite::names::builtin;
use crate::tflite::tensor::{TensorType, shape_of};
use crate::tflite::tidy::drop_unused_buffers;

fn numbers(bytes: &[u8], scalar: Scalar) -> Data<'_> {
    Data { form: Form::Vector, element: Element::of(scalar), bytes: bytes.into() }
}

/// Gives a constant that was of type `old` the data that its shape and type now ask for. Integers
/// keep their values, since they are often axes or sizes.
pub fn refill(graph: &mut Graph<'_, '_>, rng: &mut Rng, at: usize, old: TensorType) -> Option<()> {
    let tensor = &graph.tensors()[at];
    let held = numbers(data_of(graph.model, tensor), old.scalar());
    if held.bytes.is_empty() {
        return Some(());
    }
    let kept = if matches!(old.scalar(), Scalar::Signed(_)) { 16 } else { 0 };
    let values: Vec<_> = held.cells().take(kept).map(|bits| bits as i64).collect();
    let data = TensorType::of(tensor).data(rng, &shape_of(tensor), &values)?;
    graph.set_data(at, data)
}

fn constant(graph: &Graph<'_, '_>, rng: &mut Rng) -> Option<usize> {
    // Axes, sizes and indices steer a kernel. Weights seldom do.
    let steers = |it: &Node<'_>| matches!(TensorType::of(it).scalar(), Scalar::Signed(4..));
    let first = pick_index(rng, graph.tensors(), |it| steers(it) && graph.is_constant(it));
    (first.filter(|_| !one_in(rng, 3)))
        .or_else(|| pick_index(rng, graph.tensors(), |it| graph.is_constant(it)))
}

pub fn value(edit: &mut Edit<'_>) -> Option<()> {
    let (graph, rng) = graph(edit)?;
    let tensor = &graph.tensors()[constant(&graph, rng)?];
    let scalar = TensorType::of(tensor).scalar();
    let mut data = numbers(data_of(graph.model, tensor), scalar);
    let at = rng.choice(0..data.cell_count())?;
    let bits = match one_in(rng, 6) {
        true => boundary_bits(rng, scalar),
        false => near_bits(rng, scalar, data.cell(at)?),
    };
    data.set_cell(at, bits)?;
    let (bytes, buffer) = (data.bytes.into_owned(), tensor.int("buffer") as usize);
    graph.model.item_mut("buffers", buffer)?.set_bytes("data", bytes)
}

pub fn toggle(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let inputs: Vec<_> = graph.node()?.ints("inputs").collect();
    match rng.choice(inputs).filter(|_| rng.bool()) {
        Some(input) => {
            let tensor = graph.tensors().get(input as usize)?;
            let data = TensorType::of(tensor).data(rng, &shape_of(tensor), &[])?;
            graph.set_data(input as usize, data)?;
        }
        None => _ = graph.tensor(constant(&graph, rng)?)?.unset("buffer"),
    }
    graph.tidy()
}

/// Kernels take another path when a shape or an axis is not a constant. This keeps its value.
pub fn compute(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let at = constant(&graph, rng)?;
    let copy = graph.tensors()[at].clone();
    let (shape, source) = (shape_of(&copy), graph.tensors().len() as i64);
    graph.tensor(at)?.unset("buffer");
    graph.node()?.items_mut("tensors")?.push(copy);
    // A shape of one zero asks for a scalar.
    let sizes = if shape.is_empty() { vec![0] } else { shape };
    let operator = graph.add_operator(builtin("RESHAPE")?, vec![source], vec![at as i64])?;
    operator.set_member("builtin_options", "Reshape")?.set_ints("new_shape", sizes)?;
    graph.node()?.items_mut("operators")?.rotate_right(1);
    Some(())
}

pub fn refill_all(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    for at in 0..graph.tensors().len().min(MAX_TOGETHER) {
        // One that is too large to make anew stays as it is.
        let kind = TensorType::of(&graph.tensors()[at]);
        refill(&mut graph, rng, at, kind);
    }
    drop_unused_buffers(graph.model);
    Some(())
}
