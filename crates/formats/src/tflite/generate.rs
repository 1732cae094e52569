//! Small models that run.

use super::DIALECT;
use super::build::choices;
use super::graph::{Graph, add_buffer, empty_model};
use super::schema::SCHEMA;
use super::tensor::TensorType;
use crate::flatbuffers::Buffer;
use crate::tree::Tree;
use crate::{Rng, Seed};

type Build = fn(&mut Graph<'_, 'static>, &mut Rng) -> Option<()>;

/// The first model that `build` finishes: sizes are drawn at random, and may come out too large.
fn seed(name: &'static str, build: Build) -> Seed {
    let attempt = |number| {
        let mut model = empty_model()?;
        build(&mut Graph { model: &mut model, index: 0 }, &mut Rng::with_seed(number))?;
        Some(Buffer::new(&DIALECT, &SCHEMA, model).to_bytes())
    };
    Seed { name, bytes: (1..64).find_map(attempt).expect("the recipes fit together") }
}

/// Each operator by its first recipe, joined to the one before where it can be.
fn chain(graph: &mut Graph<'_, '_>, rng: &mut Rng, kind: TensorType, names: &str) -> Option<()> {
    names.split(' ').try_for_each(|name| {
        graph.build(rng, choices().find(|choice| choice.1 == name)?, kind, true)
    })
}

pub fn starter_seeds() -> Vec<Seed> {
    vec![
        seed("tiny-float", |graph, rng| chain(graph, rng, TensorType::F32, "PAD RESHAPE ADD")),
        seed("tiny-quantized", |graph, rng| chain(graph, rng, TensorType::U8, "TRANSPOSE MUL")),
        seed("tiny-indices", |graph, rng| {
            chain(graph, rng, TensorType::I32, "GATHER CONCATENATION")
        }),
    ]
}

pub fn other_seeds() -> Vec<Seed> {
    const CLASSIFIER: &str =
        "CONV_2D DEPTHWISE_CONV_2D MAX_POOL_2D RESHAPE FULLY_CONNECTED SOFTMAX";
    vec![
        seed("classifier", |graph, rng| chain(graph, rng, TensorType::F32, CLASSIFIER)),
        seed("classifier-int8", |graph, rng| chain(graph, rng, TensorType::I8, CLASSIFIER)),
        seed("recurrent", |graph, rng| chain(graph, rng, TensorType::F32, "RNN LSTM")),
        seed("control-flow", |graph, rng| {
            graph.build_control_flow(rng, false)?;
            graph.build_control_flow(rng, true)
        }),
        seed("signature", |graph, rng| {
            chain(graph, rng, TensorType::F32, "SUB")?;
            graph.add_signature(b"serving_default")?;
            graph.model.set_bytes("description", &b"One subtraction"[..])?;
            let buffer = add_buffer(graph.model, &b"1.5.0"[..])?;
            let entry = graph.model.push_table("metadata")?;
            entry.set_bytes("name", &b"min_runtime_version"[..])?;
            entry.set_int("buffer", buffer)
        }),
    ]
}
