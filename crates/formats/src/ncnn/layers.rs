//! Edits of the graph, which keep the counts true and the blobs joined.

use super::LANGUAGE;
use super::graph::{self, Layer};
use crate::shared::pick_index;
use crate::shared::syntax::{Edit, Syntax, adopt, generate};
use crate::tree::KEEPS;

fn layers_of(syntax: &Syntax<'_>) -> Vec<Layer> {
    graph::layers(syntax.text_of(0), syntax.outline())
}

/// Writes the file anew from the layers as `change` leaves them.
fn reshape<'a>(
    edit: &mut Edit<'a>,
    change: impl Fn(&mut Edit<'a>, &mut Vec<Layer>) -> Option<()>,
) -> Option<()> {
    edit.draw(|edit| {
        let mut layers = layers_of(&edit.tree);
        change(edit, &mut layers)?;
        adopt(edit, graph::write(&layers), KEEPS)
    })
}

fn is_unary(layer: &Layer) -> bool {
    layer.inputs.len() == 1 && layer.outputs.len() == 1
}

fn rewire(layers: &mut [Layer], from: &[u8], to: &[u8]) {
    let inputs = layers.iter_mut().flat_map(|layer| &mut layer.inputs);
    inputs.filter(|input| *input == from).for_each(|input| *input = to.into());
}

/// A layer without blobs, from a production that gives a type and its parameters.
fn generated(edit: &mut Edit<'_>, production: &'static str) -> Option<Layer> {
    let mut kind = generate(edit, production)?;
    let len = kind.iter().position(|&byte| byte == b' ').unwrap_or(kind.len());
    let parameters = kind.split_off(len).trim_ascii().into();
    Some(Layer { kind, parameters, name: generate(edit, "fresh-name")?, ..Layer::default() })
}

/// Leads a blob through the `added` layers. Each reads all that the one before it gives.
fn interpose(
    edit: &mut Edit<'_>,
    layers: &mut Vec<Layer>,
    added: Vec<(Layer, usize)>,
) -> Option<()> {
    let source = pick_index(edit.rng, layers, |layer| !layer.outputs.is_empty())?;
    let blob = edit.rng.choice(&layers[source].outputs)?.clone();
    let mut later = layers.split_off(source + 1);
    let mut inputs = vec![blob.clone()];
    for (layer, outputs) in added {
        let outputs: Vec<_> =
            (0..outputs).map(|_| generate(edit, "fresh-name")).collect::<Option<_>>()?;
        layers.push(Layer { inputs, outputs: outputs.clone(), ..layer });
        inputs = outputs;
    }
    rewire(&mut later, &blob, inputs.first()?);
    layers.extend(later);
    Some(())
}

pub fn insert(edit: &mut Edit<'_>) -> Option<()> {
    reshape(edit, |edit, layers| {
        let layer = generated(edit, "unary")?;
        interpose(edit, layers, vec![(layer, 1)])
    })
}

pub fn branch(edit: &mut Edit<'_>) -> Option<()> {
    reshape(edit, |edit, layers| {
        let (fork, join) = (generated(edit, "fork")?, generated(edit, "join")?);
        interpose(edit, layers, vec![(fork, 2), (join, 1)])
    })
}

pub fn cross_over(edit: &mut Edit<'_>) -> Option<()> {
    let donated = layers_of(&Syntax::new(&LANGUAGE, edit.donor?.into()));
    reshape(edit, |edit, layers| {
        let layer = donated[pick_index(edit.rng, &donated, is_unary)?].clone();
        let name = generate(edit, "fresh-name")?;
        interpose(edit, layers, vec![(Layer { name, ..layer }, 1)])
    })
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    reshape(edit, |edit, layers| {
        let index = pick_index(edit.rng, layers, |layer| !layer.inputs.is_empty())?;
        bypass(layers, index);
        Some(())
    })
}

/// Removes a layer. Those that read from it read its first input instead.
fn bypass(layers: &mut Vec<Layer>, index: usize) {
    let Layer { inputs, outputs, .. } = layers.remove(index);
    let removed: foldhash::HashSet<_> = outputs.iter().collect();
    let readers = layers.iter_mut().flat_map(|layer| &mut layer.inputs);
    readers
        .filter(|input| removed.contains(&**input))
        .for_each(|input| input.clone_from(&inputs[0]));
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    reshape(edit, |edit, layers| {
        let index = edit.rng.choice(0..layers.len())?;
        let layer = &mut layers[index];
        let production = match (layer.inputs.len(), layer.outputs.len()) {
            (0, 1) => "source",
            (1, 1) => "unary",
            (1, 2) => "fork",
            (2, 1) => "join",
            _ => return None,
        };
        Layer { kind: layer.kind, parameters: layer.parameters, .. } = generated(edit, production)?;
        Some(())
    })
}
