//! Strategies on tensors' shapes, types and quantization.

use super::constants::refill;
use super::{MAX_TOGETHER, graph};
use crate::Rng;
use crate::flatbuffers::Edit;
use crate::shared::floats::plausible;
use crate::shared::integers::{near, small};
use crate::shared::shape::Shape;
use crate::shared::{one_in, pick, pick_index};
use crate::tflite::graph::Graph;
use crate::tflite::tensor::{SCALE, TensorType, quantize, shape_of};
use crate::tflite::tidy::drop_unused_buffers;

/// The most channels or rows that an edit describes one by one.
const MAX_LISTED: i64 = 64;

fn other_size(rng: &mut Rng, size: i64) -> i64 {
    (if rng.bool() { near(rng, size as u64) } else { small(rng) }) as i64
}

fn other_type(rng: &mut Rng) -> TensorType {
    let codes = if one_in(rng, 8) { TensorType::CODES } else { TensorType::LETTERS.len() as i64 };
    TensorType(rng.i64(0..codes))
}

fn set_shape(graph: &mut Graph<'_, '_>, rng: &mut Rng, at: usize, shape: Vec<i64>) -> Option<()> {
    let tensor = graph.tensor(at)?;
    tensor.unset("shape_signature");
    tensor.set_ints("shape", shape)?;
    refill(graph, rng, at, TensorType::of(&graph.tensors()[at]))
}

fn set_type(graph: &mut Graph<'_, '_>, rng: &mut Rng, at: usize, kind: TensorType) -> Option<()> {
    let tensor = graph.tensor(at)?;
    let old = TensorType::of(tensor);
    tensor.set_int("type", kind.0)?;
    if kind.is_quantized() {
        let scale = if kind == TensorType::I16 { SCALE / 256.0 } else { SCALE };
        quantize(tensor, scale, kind.zero_point(), 1)?;
    } else {
        tensor.unset("quantization");
    }
    refill(graph, rng, at, old)
}

pub fn reshape(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let at = rng.choice(0..graph.tensors().len())?;
    let mut shape = shape_of(&graph.tensors()[at]);
    match (rng.u8(..6), rng.choice(0..shape.len())) {
        (0, _) | (_, None) => shape.insert(rng.usize(..=shape.len()), rng.i64(1..=2)),
        (1, Some(axis)) => _ = shape.remove(axis),
        (2, Some(_)) => rng.shuffle(&mut shape),
        (_, Some(axis)) => shape[axis] = other_size(rng, shape[axis]),
    }
    set_shape(&mut graph, rng, at, shape)?;
    drop_unused_buffers(graph.model);
    Some(())
}

pub fn dimension(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let shape = shape_of(rng.choice(graph.tensors())?);
    let old = rng.choice(shape)?;
    let new = other_size(rng, old);
    for at in 0..graph.tensors().len().min(MAX_TOGETHER) {
        let shape = shape_of(&graph.tensors()[at]);
        if shape.contains(&old) {
            let shape = shape.iter().map(|&size| if size == old { new } else { size }).collect();
            set_shape(&mut graph, rng, at, shape)?;
        }
    }
    drop_unused_buffers(graph.model);
    Some(())
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let (at, kind) = (rng.choice(0..graph.tensors().len())?, other_type(rng));
    set_type(&mut graph, rng, at, kind)?;
    drop_unused_buffers(graph.model);
    Some(())
}

pub fn retype_all(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let old = TensorType::of(rng.choice(graph.tensors())?);
    // Indices come in two widths.
    let new = if old == TensorType::I32 && rng.bool() { TensorType::I64 } else { other_type(rng) };
    for at in 0..graph.tensors().len().min(MAX_TOGETHER) {
        if TensorType::of(&graph.tensors()[at]) == old {
            set_type(&mut graph, rng, at, new)?;
        }
    }
    drop_unused_buffers(graph.model);
    Some(())
}

pub fn shape_overflow(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let tensor = graph.tensor(rng.choice(0..graph.tensors().len())?)?;
    let row = pick(rng, &[1, 4, 1 << 20]);
    let shape = Shape::overflowing(rng, row, TensorType::of(tensor).scalar().width().into());
    // A size has 31 bits, so a larger one is spread over two axes.
    let sizes = shape.iter().flat_map(|&size| match size >> 31 {
        0 => vec![size],
        _ => vec![size.div_ceil(1 << 30).min(i32::MAX as u64), 1 << 30],
    });
    tensor.set_ints("shape", sizes.map(|size| size as i64))
}

pub fn dynamic(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let tensor = graph.tensor(rng.choice(0..graph.tensors().len())?)?;
    let sizes = shape_of(tensor).into_iter().map(|size| if rng.bool() { -1 } else { size });
    tensor.set_ints("shape_signature", sizes)
}

/// Lists every element, so that the data stays as it is.
pub fn sparse(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let at = pick_index(rng, graph.tensors(), |tensor| graph.is_constant(tensor))?;
    let tensor = graph.tensor(at)?;
    let shape = shape_of(tensor);
    let (&columns, dense) = shape.split_last()?;
    let rows = dense.iter().try_fold(1i64, |rows, &size| rows.checked_mul(size))?;
    if [rows, columns, dense.len() as i64 + 1].iter().any(|it| !(1..=MAX_LISTED).contains(it)) {
        return None;
    }
    tensor.unset("sparsity");
    let sparsity = tensor.entry("sparsity")?;
    sparsity.set_ints("traversal_order", 0..shape.len() as i64)?;
    for &size in dense {
        sparsity.push_table("dim_metadata")?.set_int("dense_size", size)?;
    }
    let last = sparsity.push_table("dim_metadata")?;
    let width = pick(rng, &["Int32Vector", "Uint16Vector", "Uint8Vector"]);
    last.set_int("format", 1)?;
    let segments = (0..=rows).map(|row| row * columns);
    last.set_member("array_segments", width)?.set_ints("values", segments)?;
    let indices = (0..rows * columns).map(|at| at % columns);
    last.set_member("array_indices", width)?.set_ints("values", indices)
}

pub fn quantization(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let is_quantized = |at: &usize| graph.tensors()[*at].get("quantization").is_some();
    let drawn: Vec<_> = (0..3).filter_map(|_| rng.choice(0..graph.tensors().len())).collect();
    let at = drawn.iter().copied().find(is_quantized).or(drawn.first().copied())?;
    let tensor = graph.tensor(at)?;
    let shape = shape_of(tensor);
    let axis = rng.choice(0..shape.len()).filter(|_| one_in(rng, 3));
    let channels = axis.map_or(1, |axis| shape[axis].clamp(1, MAX_LISTED));
    let scale = if one_in(rng, 3) { plausible(rng) } else { SCALE * 2f64.powi(rng.i32(-8..8)) };
    let usual = TensorType::of(tensor).zero_point();
    let zero_point = pick(rng, &[usual, usual, usual, usual - 128, usual + 127, 1]);
    quantize(tensor, scale, zero_point, channels as usize)?;
    tensor.entry("quantization")?.set_int("quantized_dimension", axis.unwrap_or(0) as i64)
}
