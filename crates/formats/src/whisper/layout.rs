//! The tensors that the hyperparameters call for, and edits that keep the two agreeing.

use foldhash::HashMap;

use super::header::{Half, Header};
use super::model::{Model, Tensor};
use crate::shared::ggml_type::TensorType;
use crate::shared::shape::Shape;
use crate::tree::Tree as _;

/// Twice as many as the largest published model has in either half.
pub const MOST_LAYERS: u32 = 64;
/// The encoder does not use this tensor, so `whisper/audio` plays its bytes as samples.
pub const AUDIO_TENSOR: &str = "decoder.positional_embedding";

struct Layout {
    tensors: Vec<Tensor<'static>>,
    matrices: TensorType,
}

impl Layout {
    fn add(&mut self, name: String, shape: &[u64], kind: TensorType) {
        self.tensors.push(Tensor::new(name.into_bytes(), Shape::new(shape), kind));
    }

    fn norm(&mut self, name: &str, state: u64) {
        self.add(format!("{name}.weight"), &[state], TensorType::F32);
        self.add(format!("{name}.bias"), &[state], TensorType::F32);
    }

    fn linear(&mut self, name: &str, input: u64, output: u64) {
        self.add(format!("{name}.weight"), &[input, output], self.matrices);
        if !name.ends_with("key") {
            self.add(format!("{name}.bias"), &[output], TensorType::F32);
        }
    }

    fn convolution(&mut self, name: &str, input: u64, output: u64) {
        let kernel = if self.matrices == TensorType::F32 { self.matrices } else { TensorType::F16 };
        self.add(format!("{name}.weight"), &[3, input, output], kernel);
        self.add(format!("{name}.bias"), &[1, output], TensorType::F32);
    }

    fn half(&mut self, name: &str, half: Half, attentions: &[&str]) {
        let state = half.state.into();
        for layer in (0..half.layers).map(|layer| format!("{name}.blocks.{layer}")) {
            for attention in attentions {
                self.norm(&format!("{layer}.{attention}_ln"), state);
                for part in ["query", "key", "value", "out"] {
                    self.linear(&format!("{layer}.{attention}.{part}"), state, state);
                }
            }
            self.norm(&format!("{layer}.mlp_ln"), state);
            self.linear(&format!("{layer}.mlp.0"), state, 4 * state);
            self.linear(&format!("{layer}.mlp.2"), 4 * state, state);
        }
        let positions = [state, half.context.into()];
        self.add(format!("{name}.positional_embedding"), &positions, TensorType::F32);
    }
}

/// Every tensor of a model with this header, if they can all be stored.
pub fn layout(header: &Header) -> Option<Vec<Tensor<'static>>> {
    let Header { audio, text, .. } = *header;
    (audio.layers.max(text.layers) <= MOST_LAYERS).then_some(())?;
    let mut layout = Layout { tensors: Vec::new(), matrices: header.matrix_type()? };
    layout.convolution("encoder.conv1", header.mels.into(), audio.state.into());
    layout.convolution("encoder.conv2", audio.state.into(), audio.state.into());
    layout.norm("encoder.ln_post", audio.state.into());
    layout.half("encoder", audio, &["attn"]);
    let embedding = [text.state.into(), header.vocabulary.into()];
    layout.add("decoder.token_embedding.weight".into(), &embedding, layout.matrices);
    layout.norm("decoder.ln", text.state.into());
    layout.half("decoder", text, &["attn", "cross_attn"]);
    layout.tensors.iter().all(|tensor| tensor.size().is_some()).then_some(layout.tensors)
}

impl<'a> Model<'a> {
    /// The tensors that `header` calls for, with the data of those that this model has.
    pub fn tensors_for(&self, header: &Header) -> Option<Vec<Tensor<'a>>> {
        let held: HashMap<_, _> = self.tensors.iter().map(|it| (&*it.name, it)).collect();
        let mut tensors: Vec<Tensor<'a>> = layout(header)?;
        for tensor in &mut tensors {
            if let Some(old) = held.get(&*tensor.name).filter(|old| old.kind == tensor.kind) {
                tensor.data = old.data.clone();
            }
        }
        Some(tensors)
    }

    /// Changes the header with all that depends on it. A model without tensors stays so.
    pub fn set_header(&mut self, new: Header) -> Option<()> {
        if !self.tensors.is_empty() {
            self.tensors = self.tensors_for(&new)?;
        }
        if new.mels != self.header.mels {
            self.filters.set_dimension(1, new.mels.into());
        }
        self.tokens.truncate(new.vocabulary as usize);
        self.header = new;
        Some(())
    }

    pub fn fits(&self, max_len: usize) -> bool {
        self.file_len() <= max_len as u64
    }

    /// The loader takes a file without tensors, and runs on weights that it never filled. That is
    /// the only way to the types whose blocks make even one layer too large to fuzz.
    pub fn shed_tensors_beyond(&mut self, max_len: usize) {
        if !self.fits(max_len) {
            self.tensors.clear();
        }
    }
}
