//! Strategies that add subgraphs, signatures and metadata.

use super::graph;
use crate::flatbuffers::Edit;
use crate::shared::text::edited;
use crate::tflite::graph::add_buffer;

const METADATA: &[&str] =
    &["min_runtime_version", "reduced_precision_support", "model_control_dependencies"];

pub fn control_flow(edit: &mut Edit<'_>) -> Option<()> {
    let (mut graph, rng) = graph(edit)?;
    let is_loop = rng.bool();
    graph.build_control_flow(rng, is_loop)
}

pub fn signature(edit: &mut Edit<'_>) -> Option<()> {
    let key = edit.word(&["serving_default", "prefill", "decode"], 4);
    graph(edit)?.0.add_signature(key)
}

pub fn metadata(edit: &mut Edit<'_>) -> Option<()> {
    let (name, data) = (edit.word(METADATA, 3), edited(edit.rng, b"1.14.0"));
    let model = edit.tree.root_mut();
    let buffer = add_buffer(model, data)?;
    let entry = model.push_table("metadata")?;
    entry.set_bytes("name", name)?;
    entry.set_int("buffer", buffer)
}
