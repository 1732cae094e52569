//! Tensors as a pickle describes them: a call that makes a view of a storage.

use crate::pickle::opcodes::{self as op, Kind};
use crate::pickle::{Graph, Inert, Item, emit};
use crate::shared::floats::FloatLayout;
use crate::shared::shape::Shape;

#[derive(Clone, Debug, PartialEq)]
pub struct Storage {
    pub kind: Inert,
    /// The name of its member, within the pickle's folder.
    pub key: Vec<u8>,
    pub location: Vec<u8>,
    pub elements: u64,
}

impl Storage {
    pub fn new(kind: Inert, key: impl Into<Vec<u8>>, elements: u64) -> Self {
        Self { kind, key: key.into(), location: b"cpu".into(), elements }
    }

    pub fn read(graph: &Graph<'_>, node: usize) -> Option<Self> {
        (graph.value(node).kind == Kind::Persistent).then_some(())?;
        let id = graph.tuple(*graph.value(node).operands.first()?)?;
        let [tag, kind, key, location, elements, ..] = id else { return None };
        let storage = Self {
            kind: graph.inert(kind.node)?,
            key: graph.name(key.node)?.into(),
            location: graph.name(location.node)?.into(),
            elements: graph.integer(elements.node)? as u64,
        };
        (graph.name(tag.node)? == b"storage" && storage.width() > 0).then_some(storage)
    }

    pub fn width(&self) -> u64 {
        Inert::STORAGES.iter().find(|(kind, _)| *kind == self.kind).map_or(0, |(_, width)| *width)
    }

    pub fn len(&self) -> Option<u64> {
        self.elements.checked_mul(self.width())
    }

    pub fn floats(&self) -> Option<FloatLayout> {
        match self.kind {
            Inert::FLOATS => Some(FloatLayout::F32),
            Inert::HALVES => Some(FloatLayout::F16),
            Inert::BFLOATS => Some(FloatLayout::BF16),
            Inert::DOUBLES => Some(FloatLayout::F64),
            _ => None,
        }
    }

    /// The parts of its persistent id.
    pub fn id(&self) -> Vec<Vec<u8>> {
        let [tag, key, location] = [&b"storage"[..], &self.key, &self.location].map(emit::string);
        vec![tag, emit::global(self.kind), key, location, emit::integer(self.elements as i64)]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub rebuild: Inert,
    pub storage: Storage,
    /// In elements, as the strides are. Negative numbers are held wrapped.
    pub offset: u64,
    pub size: Shape,
    pub stride: Shape,
}

fn shape(graph: &Graph<'_>, tuple: &Item) -> Option<Shape> {
    let items = graph.tuple(tuple.node).filter(|items| items.len() <= Shape::MAX_RANK)?;
    items.iter().map(|item| Some(graph.integer(item.node)? as u64)).collect()
}

/// The strides of a tensor whose last axis varies fastest.
pub fn contiguous(size: &Shape) -> Shape {
    let step = |axis: usize| size[axis + 1..].iter().fold(1u64, |n, &it| n.wrapping_mul(it.max(1)));
    (0..size.len()).map(step).collect()
}

impl Tensor {
    /// One that fills a storage of its own.
    pub fn dense(kind: Inert, key: impl Into<Vec<u8>>, size: Shape) -> Self {
        let storage = Storage::new(kind, key, size.elements().unwrap_or(u64::MAX));
        Self { rebuild: Inert::TENSOR_V2, storage, offset: 0, size, stride: contiguous(&size) }
    }

    pub fn read(graph: &Graph<'_>, node: usize) -> Option<Self> {
        (graph.nodes[node].kind == Kind::Call).then_some(())?;
        let called = |rebuild| Some((rebuild, graph.call_of(node, rebuild)?));
        let (rebuild, arguments) = called(Inert::TENSOR_V2).or_else(|| called(Inert::TENSOR))?;
        let [storage, offset, size, stride, ..] = arguments else { return None };
        Some(Self {
            rebuild,
            storage: Storage::read(graph, storage.node)?,
            offset: graph.integer(offset.node)? as u64,
            size: shape(graph, size)?,
            stride: shape(graph, stride)?,
        })
    }

    /// Each tensor with its node.
    pub fn all(graph: &Graph<'_>) -> Vec<(usize, Self)> {
        (0..graph.nodes.len()).filter_map(|node| Some((node, Self::read(graph, node)?))).collect()
    }

    /// How many elements its storage must have, if its numbers make sense.
    pub fn reach(&self) -> Option<u64> {
        let mut numbers = self.size.iter().chain(&*self.stride).chain([&self.offset]);
        let is_natural = numbers.all(|&number| i64::try_from(number).is_ok());
        (is_natural && self.size.len() == self.stride.len()).then_some(())?;
        if i64::try_from(self.size.elements()?).ok()? == 0 {
            return Some(0);
        }
        (self.size.iter().zip(&*self.stride)).try_fold(self.offset + 1, |reach, (size, stride)| {
            reach.checked_add((size - 1).checked_mul(*stride)?)
        })
    }

    pub fn fits(&self) -> bool {
        self.reach().is_some_and(|reach| reach <= self.storage.elements)
    }

    pub fn emit(&self) -> Vec<u8> {
        self.emit_with(&self.storage.id())
    }

    pub fn emit_with(&self, id: &[Vec<u8>]) -> Vec<u8> {
        let mut arguments = vec![
            [emit::tuple(id), vec![op::BINPERSID]].concat(),
            emit::integer(self.offset as i64),
            emit::integers(&self.size),
            emit::integers(&self.stride),
        ];
        if self.rebuild == Inert::TENSOR_V2 {
            arguments.extend(without_gradient());
        }
        emit::call(self.rebuild, &arguments)
    }
}

/// The arguments `requires_grad` and `backward_hooks`.
pub fn without_gradient() -> [Vec<u8>; 2] {
    [emit::flag(false), emit::call(Inert::ORDERED_DICT, &[])]
}
