//! Strategies on compute graphs and their tensors.

use super::{
    edit::{Buffer, Edit},
    recipe::Call,
    shape::{BLOCKS, Shape, Tensor},
};
use crate::{
    graph::Graph,
    message::{Message, Slot},
    script::Step,
};

/// `GGML_TENSOR_FLAG_COMPUTE`: without it, newer versions skip a node.
const COMPUTE: u64 = 16;
const FLOATS: [f32; 12] =
    [0., 1., -1., 0.5, -0.25, 3., 20., -20., 1e-30, 1e30, f32::INFINITY, f32::NAN];
const MOST_DATA: u64 = 1024;

fn any_graph(edit: &mut Edit<'_>) -> Option<(usize, Graph)> {
    let (at, _) = edit.request_where(|view| view.nodes.is_some())?;
    Some((at, Graph::of(edit.profile, &edit.steps[at])?))
}

/// A graph request being added to. Its step is put at `at` when it is done.
struct Builder {
    client: u8,
    at: usize,
    graph: Graph,
}

impl Builder {
    fn new(edit: &Edit<'_>, client: u8, at: usize) -> Option<Self> {
        let head = edit.request(client, "graph_compute")?.message;
        Some(Self { client, at, graph: Graph { head, ..Graph::default() } })
    }

    fn reopen(edit: &mut Edit<'_>) -> Option<Self> {
        let (at, graph) = any_graph(edit)?;
        Some(Self { client: edit.steps.remove(at).client, at, graph })
    }

    /// Gives the tensor a buffer of exactly its size, so that ASan sees any access beyond it.
    fn tensor(&mut self, edit: &mut Edit<'_>, shape: Shape<'_>) -> Option<u64> {
        let (profile, id) = (edit.profile, edit.profile.tensor.slot("id")?);
        let id =
            self.graph.tensors.iter().map(|it| it.get(id)).max().unwrap_or(0).checked_add(1)?;
        let buffer = edit.allocate(self.client, shape.size()?, self.at)?;
        self.at = buffer.ready;
        let mut message = Message::zeroed(profile.tensor.size);
        let mut tensor = Tensor { profile, message: &mut message, start: 0 };
        tensor.set("id", &[id])?;
        tensor.reshape(shape)?;
        buffer.hold(&mut tensor, 0)?;
        self.graph.tensors.push(message);
        Some(id)
    }

    /// With `first`, that tensor is the first source.
    fn call(&mut self, edit: &mut Edit<'_>, call: &Call, first: Option<u64>) -> Option<()> {
        let (profile, mut sources) = (edit.profile, Vec::from_iter(first));
        for shape in call.sources.iter().skip(sources.len()) {
            sources.push(shape.map_or(Some(0), |shape| self.tensor(edit, shape))?);
        }
        let id = self.tensor(edit, call.result)?;
        self.graph.nodes.push(id);
        let mut node = Tensor { profile, message: self.graph.tensors.last_mut()?, start: 0 };
        node.set("op", &[*profile.operations.get(call.operation)?])?;
        node.set("op_params", &call.parameters)?;
        node.set("src", &sources)?;
        // Older versions have no such field. One use lets a node fuse with the next.
        let _ = node.set("use_count", &[1]);
        node.set("flags", &[COMPUTE])
    }

    fn finish(self, edit: &mut Edit<'_>) -> Option<()> {
        let message = self.graph.message(edit.profile);
        edit.steps.insert(self.at, Step { message, ..edit.request(self.client, "graph_compute")? });
        Some(())
    }
}

pub fn fresh(edit: &mut Edit<'_>) -> Option<()> {
    edit.steps = vec![edit.request(0, "hello")?];
    another(edit)
}

pub fn another(edit: &mut Edit<'_>) -> Option<()> {
    let after = edit.step_where(|step| step.command.is_some())?;
    let mut builder = Builder::new(edit, edit.steps[after].client, after + 1)?;
    let call = Call::random(edit.rng)?;
    builder.call(edit, &call, None)?;
    builder.finish(edit)
}

pub fn chain(edit: &mut Edit<'_>) -> Option<()> {
    let mut builder = Builder::reopen(edit)?;
    let (profile, mut last) = (edit.profile, builder.graph.tensors.last()?.clone());
    let last = Tensor { profile, message: &mut last, start: 0 };
    let (result, id) = (last.shape()?, last.get("id", 0)?);
    let result = Shape { kind: &BLOCKS.iter().find(|it| it.0 == result.kind)?.0, ..result };
    let (operation, arity) =
        edit.pick(&[("mul", 2), ("add", 2), ("rms_norm", 1), ("unary", 1), ("cont", 1)])?;
    let call = Call {
        operation,
        result,
        sources: vec![Some(result); arity],
        parameters: vec![edit.rng.u64(..16)],
    };
    builder.call(edit, &call, Some(id))?;
    builder.finish(edit)
}

pub fn data(edit: &mut Edit<'_>) -> Option<()> {
    let (at, view) = edit.request_where(|view| view.nodes.is_some())?;
    let start = edit.pick(&view.tensors)?;
    let tensor = edit.tensor((at, start));
    let (kind, handle) =
        (tensor.shape()?.kind.to_owned(), tensor.message.handle(tensor.slot("buffer", 0)?)?);
    let buffer: Buffer =
        edit.buffers()?.into_iter().rfind(|it| it.handle == handle && it.ready <= at)?;
    let mut step = edit.plausible("set_tensor", buffer)?;
    let wild = edit.rng.bool();
    let mut word = || match kind.as_str() {
        "f32" if wild => FLOATS[edit.rng.usize(..FLOATS.len())].to_bits(),
        "f32" => (edit.rng.f32() * 8. - 4.).to_bits(),
        "i32" => edit.rng.u32(..3).wrapping_sub(wild.into()),
        _ => edit.rng.u32(..),
    };
    let bytes = std::iter::repeat_with(|| word().to_le_bytes()).flatten();
    step.message.bytes.extend(bytes.take(buffer.size.min(MOST_DATA) as usize));
    edit.steps.insert(at, step);
    Some(())
}

/// Changes one dimension in every tensor of a request that has that size, so that they still agree.
pub fn resize(edit: &mut Edit<'_>) -> Option<()> {
    let (at, view) = edit.request_where(|view| !view.tensors.is_empty())?;
    let (start, axis) = (edit.pick(&view.tensors)?, edit.rng.usize(..4));
    let old = edit.tensor((at, start)).get("ne", axis)?;
    let (new, only_one) = (edit.rng.u64(..=old), edit.rng.u8(..4) == 0);
    for &each in view.tensors.iter().filter(|&&each| each == start || !only_one) {
        let mut tensor = edit.tensor((at, each));
        // The strides stay, which makes it a view with gaps.
        let dimensions = tensor.four("ne")?.map(|size| if size == old { new } else { size });
        tensor.set("ne", &dimensions)?;
    }
    Some(())
}

/// Keeps a tensor's shape and size, and stores it with its axes in another order.
pub fn permute(edit: &mut Edit<'_>) -> Option<()> {
    let (place, mut axes) = (edit.any_tensor()?, [0, 1, 2, 3]);
    let first = edit.rng.usize(..2);
    edit.rng.shuffle(&mut axes[first..]);
    let mut tensor = edit.tensor(place);
    let shape = tensor.shape()?;
    tensor.reshape(Shape { dimensions: axes.map(|axis| shape.dimensions[axis]), ..shape })?;
    let (stored, mut strides) = (tensor.four("nb")?, [0; 4]);
    axes.into_iter().zip(stored).for_each(|(axis, stride)| strides[axis] = stride);
    tensor.set("ne", &shape.dimensions)?;
    tensor.set("nb", &strides)
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    let place = edit.any_tensor()?;
    let among = edit.pick(&[3, 8, BLOCKS.len()])?;
    let kind = &edit.rng.choice(&BLOCKS[..among])?.0;
    let mut tensor = edit.tensor(place);
    tensor.reshape(Shape { kind, dimensions: tensor.four("ne")? })
}

pub fn extent(edit: &mut Edit<'_>) -> Option<()> {
    let (place, name, axis) = (edit.any_tensor()?, edit.pick(&["ne", "nb"])?, edit.rng.usize(..4));
    let slot = edit.tensor(place).slot(name, axis)?;
    edit.change(place.0, slot);
    Some(())
}

/// The step and the start of a tensor that has an operation.
fn any_node(edit: &mut Edit<'_>) -> Option<(usize, usize)> {
    let (at, mut view) = edit.request_where(|view| view.nodes.is_some())?;
    view.tensors.retain(|&start| edit.tensor((at, start)).get("op", 0) != Some(0));
    Some((at, edit.pick(&view.tensors)?))
}

pub fn operation(edit: &mut Edit<'_>) -> Option<()> {
    let (place, number) =
        (any_node(edit)?, edit.rng.u64(..edit.profile.operations.len() as u64 + 2));
    edit.tensor(place).set("op", &[number])
}

pub fn parameter(edit: &mut Edit<'_>) -> Option<()> {
    let (place, index) = (any_node(edit)?, edit.rng.usize(..16) >> edit.rng.u32(..4));
    let slot = edit.tensor(place).slot("op_params", index)?;
    let float = edit.pick(&FLOATS)?.to_bits();
    match edit.rng.u8(..4) {
        0 => edit.steps[place.0].message.set(slot, float.into()),
        _ => edit.change(place.0, slot),
    }
    Some(())
}

pub fn rewire(edit: &mut Edit<'_>) -> Option<()> {
    let (at, mut graph) = any_graph(edit)?;
    let (layout, count) = (&edit.profile.tensor, graph.tensors.len());
    let id = layout.slot("id")?;
    let ids: Vec<u64> = graph.tensors.iter().map(|it| it.get(id)).chain([0, u64::MAX]).collect();
    let (target, source) =
        (edit.pick(&ids)?, layout.field("src")?.slots(0).nth(edit.rng.usize(..4))?);
    let index = edit.rng.choice(0..count)?;
    match edit.pick(&[Some(source), Some(source), layout.slot("view_src"), Some(id), None])? {
        Some(slot) => graph.tensors[index].set(slot, target),
        None => graph.nodes.insert(edit.rng.usize(..=graph.nodes.len()), target),
    }
    edit.steps[at].message = graph.message(edit.profile);
    Some(())
}

pub fn count(edit: &mut Edit<'_>) -> Option<()> {
    let (at, view) = edit.request_where(|view| view.nodes.is_some())?;
    let (nodes, width) = (view.nodes?, edit.profile.graph_count_width);
    let offset = edit.pick(&[nodes.offset - width, nodes.offset + nodes.count * nodes.width])?;
    edit.change(at, Slot::plain(offset, width));
    Some(())
}
