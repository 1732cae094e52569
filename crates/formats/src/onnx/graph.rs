//! Building graphs in which each name is defined once, and before it is used.

use super::attributes::from_choice;
use super::operators::{CALLS, Call, Operand};
use super::schema::{graph, model, node, opset, tensor, value};
use super::tensors::typed;
use crate::Rng;
use crate::protobuf::message::Message;
use crate::shared::{one_in, pick};

pub type Name = Vec<u8>;

/// Random, because no one graph knows the names of those around it.
pub fn fresh_name(rng: &mut Rng) -> Name {
    (0..4).map(|_| rng.alphabetic() as u8).collect()
}

pub fn new_graph<'a>(rng: &mut Rng) -> Message<'a> {
    Message::of(graph::NAME, fresh_name(rng))
}

pub fn new_model<'a>(rng: &mut Rng, ir_version: u64, opset: u64) -> Message<'a> {
    let mut model = Message::of(model::IR_VERSION, ir_version).with(model::GRAPH, new_graph(rng));
    import(&mut model, "", opset);
    model
}

pub fn node<'a>(operator: &'a str, inputs: &[Name], outputs: &[Name]) -> Message<'a> {
    Message::default()
        .with_all(node::INPUT, inputs.iter().cloned())
        .with_all(node::OUTPUT, outputs.iter().cloned())
        .with(node::OPERATOR, operator)
}

pub fn names(message: &Message<'_>, number: u32) -> Vec<Name> {
    message.texts(number).map(Vec::from).collect()
}

pub fn opset_of(model: &Message<'_>, domain: &[u8]) -> Option<u64> {
    let mut imports = model.children(model::OPSET);
    imports.rfind(|import| import.text(opset::DOMAIN) == domain)?.integer(opset::VERSION)
}

/// Imports the domain, unless the model does already, and gives the opset that it has.
pub fn import<'a>(model: &mut Message<'a>, domain: &'a str, version: u64) -> u64 {
    opset_of(model, domain.as_bytes()).unwrap_or_else(|| {
        model.push(model::OPSET, Message::of(opset::DOMAIN, domain).with(opset::VERSION, version));
        version
    })
}

/// The calls that suit a node's operator at this opset.
pub fn calls_for(operator: &[u8], opset: u64) -> impl Iterator<Item = &'static Call> {
    CALLS.iter().filter(move |call| call.opsets.contains(&opset) && call.is_of(operator))
}

/// The values that a graph defines for a node at this position.
pub fn defined_before<'t>(graph: &'t Message<'_>, position: usize) -> Vec<&'t [u8]> {
    let nodes = graph.fields().iter().take(position).filter(|field| field.number == graph::NODE);
    let outputs = nodes.filter_map(|it| it.value.message()).flat_map(|it| it.texts(node::OUTPUT));
    (graph.children(graph::INPUT).map(|input| input.text(value::NAME)))
        .chain(graph.children(graph::INITIALIZER).map(|it| it.text(tensor::NAME)))
        .chain(outputs)
        .collect()
}

/// Adds an input or an initializer to the main graph, where subgraphs see it too.
pub fn supply(model: &mut Message<'_>, rng: &mut Rng, operand: &Operand) -> Option<Name> {
    let (name, main) = (fresh_name(rng), model.child_mut(model::GRAPH));
    match operand.tensor.values.is_empty() {
        true => main.push(graph::INPUT, typed(&name, operand.to_type())),
        false => main.push(graph::INITIALIZER, operand.tensor.to_message(&name, rng.bool())?),
    }
    Some(name)
}

/// A node for the caller to place. It takes `first` as its first input, and new values for the rest.
pub fn instantiate<'a>(
    model: &mut Message<'a>,
    rng: &mut Rng,
    (operator, call): (&'static str, &'static Call),
    mut first: Option<Name>,
) -> Option<Message<'a>> {
    let opset = import(model, call.domain, rng.u64(call.opsets.clone()));
    let mut inputs = Vec::new();
    for input in &call.inputs {
        if input.is_optional && one_in(rng, 3) {
            break;
        }
        inputs.push(match (first.take(), &input.operand) {
            (Some(first), _) => first,
            (None, Some(operand)) => supply(model, rng, operand)?,
            (None, None) => Name::new(),
        });
    }
    let outputs: Vec<_> = (0..rng.u64(call.outputs.clone())).map(|_| fresh_name(rng)).collect();
    let mut new = node(operator, &inputs, &outputs);
    for attribute in call.attributes_at(opset) {
        if attribute.is_required || one_in(rng, 3) {
            let choice = pick(rng, &attribute.choices);
            new.push(node::ATTRIBUTE, from_choice(rng, attribute.name, choice)?);
        }
    }
    if !call.domain.is_empty() {
        new.push(node::DOMAIN, call.domain);
    }
    Some(new)
}
