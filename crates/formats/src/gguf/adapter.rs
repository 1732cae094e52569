//! LoRA adapters: a pair of low-rank matrices for each tensor of a base model that they adapt.

use super::geometry::{Geometry, standard_terms};
use super::tensor::{Tensor, layer_name};
use super::tree::Tree;
use super::value::Value;
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;

pub const GENERAL_TYPE: &[u8] = b"general.type";
pub const ADAPTER_TYPE: &[u8] = b"adapter.type";
pub const FIRST_SUFFIX: &[u8] = b".lora_a";
const SECOND_SUFFIX: &[u8] = b".lora_b";

impl Tree<'_> {
    pub fn is_adapter(&self) -> bool {
        self.get(GENERAL_TYPE).and_then(Value::string) == Some(b"adapter")
    }

    /// Adapts the base model's tensor with this role. Its sizes are taken from this file's keys.
    pub fn add_pair(&mut self, layer: u64, role: &str, rank: u64) -> Option<()> {
        let geometry = Geometry::of(self);
        let [input, output] = standard_terms(role.as_bytes())
            .map(|term| term.map_or(geometry.embedding, |term| term(&geometry)));
        let weight = format!("{role}.weight").into_bytes();
        let (base, shapes) = match role {
            // The embedding is looked up by rows, so its pair is stored the other way round.
            "token_embd" => (weight, [[rank, output], [rank, input]]),
            "output" => (weight, [[input, rank], [rank, output]]),
            _ => (layer_name(layer, &weight), [[input, rank], [rank, output]]),
        };
        let experts = role.ends_with("_exps").then_some(geometry.experts);
        let half = |suffix: &[u8], shape: [u64; 2]| {
            let (name, shape): (_, Shape) =
                ([&base, suffix].concat(), shape.into_iter().chain(experts).collect());
            TensorType::F32.size(&shape).filter(|&size| size > 0 && self.accepts_tensor(&name))?;
            Some(Tensor::new(name, shape, TensorType::F32))
        };
        let (first, second) = (half(FIRST_SUFFIX, shapes[0])?, half(SECOND_SUFFIX, shapes[1])?);
        self.add_tensor(first)?;
        self.add_tensor(second)
    }

    /// The index of the second matrix of the pair that the tensor at `first` begins.
    pub fn partner(&self, first: usize) -> Option<usize> {
        let base = self.tensors[first].name.strip_suffix(FIRST_SUFFIX)?;
        self.tensors.iter().position(|tensor| tensor.name.strip_suffix(SECOND_SUFFIX) == Some(base))
    }
}
