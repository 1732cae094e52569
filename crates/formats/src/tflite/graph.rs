//! One subgraph of a model, with the tables that it shares with the others.

use std::borrow::Cow;

use super::names::builtin;
use super::schema::SCHEMA;
use super::tensor::{NewTensor, quantize};
use crate::flatbuffers::Node;

/// The greatest operator code that the older, one-byte field holds.
pub const LAST_SHORT_CODE: i64 = 127;

pub fn empty_model() -> Option<Node<'static>> {
    let mut model = Node::table(Some(SCHEMA.root_kind()), Vec::new());
    model.set_int("version", 3)?;
    model.entry("operator_codes")?;
    model.push_table("buffers")?;
    Graph::add(&mut model)?;
    Some(model)
}

/// The item at an index that the file states.
pub fn item<'t, 'a>(owner: &'t Node<'a>, list: &str, index: i64) -> Option<&'t Node<'a>> {
    owner.items(list).get(usize::try_from(index).ok()?)
}

/// A constant's bytes. Other tensors have none.
pub fn data_of<'t>(model: &'t Node<'_>, tensor: &Node<'_>) -> &'t [u8] {
    item(model, "buffers", tensor.int("buffer")).map_or(&[], |buffer| buffer.bytes("data"))
}

pub fn code_of(model: &Node<'_>, operator: &Node<'_>) -> Option<i64> {
    let code = item(model, "operator_codes", operator.int("opcode_index"))?;
    Some(code.int("builtin_code").max(code.int("deprecated_builtin_code")))
}

pub fn add_buffer<'a>(model: &mut Node<'a>, data: impl Into<Cow<'a, [u8]>>) -> Option<i64> {
    // Buffer 0 stands for no data.
    if model.items("buffers").is_empty() {
        model.push_table("buffers")?;
    }
    model.push_table("buffers")?.set_bytes("data", data)?;
    Some(model.items("buffers").len() as i64 - 1)
}

pub struct Graph<'m, 'a> {
    pub model: &'m mut Node<'a>,
    pub index: usize,
}

impl<'m, 'a> Graph<'m, 'a> {
    /// A new, empty subgraph.
    pub fn add(model: &'m mut Node<'a>) -> Option<Self> {
        let index = model.items("subgraphs").len();
        let subgraph = model.push_table("subgraphs")?;
        subgraph.entry("tensors")?;
        subgraph.entry("operators")?;
        subgraph.set_ints("inputs", [])?;
        subgraph.set_ints("outputs", [])?;
        Some(Self { model, index })
    }

    fn items(&self, list: &str) -> &[Node<'a>] {
        self.model.items("subgraphs").get(self.index).map_or(&[], |it| it.items(list))
    }

    pub fn tensors(&self) -> &[Node<'a>] {
        self.items("tensors")
    }

    pub fn operators(&self) -> &[Node<'a>] {
        self.items("operators")
    }

    pub fn node(&mut self) -> Option<&mut Node<'a>> {
        self.model.item_mut("subgraphs", self.index)
    }

    pub fn tensor(&mut self, index: usize) -> Option<&mut Node<'a>> {
        self.node()?.item_mut("tensors", index)
    }

    pub fn operator(&mut self, index: usize) -> Option<&mut Node<'a>> {
        self.node()?.item_mut("operators", index)
    }

    pub fn is_constant(&self, tensor: &Node<'_>) -> bool {
        !data_of(self.model, tensor).is_empty()
    }

    pub fn add_tensor(&mut self, new: NewTensor) -> Option<i64> {
        let index = self.tensors().len();
        let tensor = self.node()?.push_table("tensors")?;
        tensor.set_ints("shape", new.shape.iter().copied())?;
        tensor.set_int("type", new.kind.0)?;
        if new.is_variable {
            tensor.set_int("is_variable", 1)?;
        }
        if let Some((scale, zero_point)) = new.quantization {
            let channels = new.channel_axis.map_or(1, |axis| new.shape[axis] as usize);
            quantize(tensor, scale, zero_point, channels)?;
        }
        if let Some(axis) = new.channel_axis {
            tensor.entry("quantization")?.set_int("quantized_dimension", axis as i64)?;
        }
        if let Some(data) = new.data {
            self.set_data(index, data)?;
        }
        Some(index as i64)
    }

    /// Gives the tensor a buffer of its own. The old one stays until the graph is tidied.
    pub fn set_data(&mut self, tensor: usize, data: impl Into<Cow<'a, [u8]>>) -> Option<()> {
        let buffer = add_buffer(self.model, data)?;
        self.tensor(tensor)?.set_int("buffer", buffer)
    }

    /// The index of a new entry among the operator codes.
    pub fn add_code(&mut self, code: i64, custom: Option<&'a [u8]>) -> Option<i64> {
        let index = self.model.items("operator_codes").len();
        let entry = self.model.push_table("operator_codes")?;
        entry.set_int("deprecated_builtin_code", code.min(LAST_SHORT_CODE))?;
        entry.set_int("builtin_code", code)?;
        if builtin("BROADCAST_TO") == Some(code) {
            // It has no version 1.
            entry.set_int("version", 2)?;
        }
        if let Some(name) = custom {
            entry.set_bytes("custom_code", name)?;
        }
        Some(index as i64)
    }

    pub fn add_operator(
        &mut self,
        code: i64,
        inputs: Vec<i64>,
        outputs: Vec<i64>,
    ) -> Option<&mut Node<'a>> {
        let opcode_index = self.add_code(code, None)?;
        let operator = self.node()?.push_table("operators")?;
        operator.set_int("opcode_index", opcode_index)?;
        operator.set_ints("inputs", inputs)?;
        operator.set_ints("outputs", outputs)?;
        Some(operator)
    }
}
