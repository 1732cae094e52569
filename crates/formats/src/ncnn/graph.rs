//! The layers of a network, and the blobs that join them.

use foldhash::HashSet;

use super::parse::MAGIC;
use crate::shared::splice::replaced;
use crate::shared::syntax::{Outline, Syntax};

#[derive(Clone, Default)]
pub struct Layer {
    pub kind: Vec<u8>,
    pub name: Vec<u8>,
    pub inputs: Vec<Vec<u8>>,
    pub outputs: Vec<Vec<u8>>,
    /// As written.
    pub parameters: Vec<u8>,
}

/// The layers that could be read.
pub fn layers(text: &[u8], outline: &Outline) -> Vec<Layer> {
    let read = |index| {
        let mut layer = Layer::default();
        for node in outline.children(index).map(|child| &outline.nodes[child]) {
            let part = &text[node.span()];
            match node.kind {
                "type" => layer.kind = part.into(),
                "name" => layer.name = part.into(),
                "input" => layer.inputs.push(part.into()),
                "output" => layer.outputs.push(part.into()),
                "parameters" => layer.parameters = part.trim_ascii().into(),
                _ => {}
            }
        }
        layer
    };
    outline.all("layer").map(read).collect()
}

/// A whole file, with true counts.
pub fn write(layers: &[Layer]) -> Vec<u8> {
    let blobs: usize = layers.iter().map(|layer| layer.outputs.len()).sum();
    let mut text = format!("{MAGIC}\n{} {blobs}\n", layers.len()).into_bytes();
    for Layer { kind, name, inputs, outputs, parameters } in layers {
        let counts = format!("{} {}", inputs.len(), outputs.len()).into_bytes();
        let fields = [name, &counts].into_iter().chain(inputs).chain(outputs).chain([parameters]);
        text.extend(kind);
        for field in fields.filter(|field| !field.is_empty()) {
            text.push(b' ');
            text.extend(field);
        }
        text.push(b'\n');
    }
    text
}

/// The file with its true number of layers in the header.
pub fn recounted(syntax: &Syntax<'_>) -> Option<Vec<u8>> {
    let outline = syntax.outline();
    let stated = outline.nodes[outline.all("count").next()?].span();
    Some(replaced(syntax.text_of(0), stated, outline.all("layer").count().to_string().as_bytes()))
}

/// Holds the header's counts and the blobs' names against the layers.
pub fn check(text: &[u8], outline: &Outline) -> Result<(), (usize, &'static str)> {
    let mut blobs = HashSet::default();
    for node in &outline.nodes {
        let name = &text[node.span()];
        match node.kind {
            "input" if !blobs.contains(name) => {
                return Err((node.start, "no earlier layer gives this blob"));
            }
            "output" if !blobs.insert(name) => return Err((node.start, "the blob is given twice")),
            _ => {}
        }
    }
    let mut counts = outline.all("count").map(|count| &outline.nodes[count]);
    let mut compare = |what, is_right: &dyn Fn(usize) -> bool| {
        let node = counts.next().ok_or((0, what))?;
        let stated = String::from_utf8_lossy(&text[node.span()]).parse::<i32>();
        stated.is_ok_and(|it| it > 0 && is_right(it as usize)).ok_or((node.start, what))
    };
    compare("wrong number of layers", &|stated| stated == outline.all("layer").count())?;
    // Converters that fuse layers may leave the count too high.
    compare("too few blobs are stated", &|stated| stated >= blobs.len())
}
