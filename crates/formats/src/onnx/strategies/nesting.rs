//! Moving nodes into subgraphs and functions.

use super::nodes::Placed;
use crate::Rng;
use crate::onnx::attributes::attribute_of;
use crate::onnx::graph::{Name, fresh_name, import, names, new_graph, node as new_node, supply};
use crate::onnx::operators::Operand;
use crate::onnx::schema::{attribute, function, graph, model, node, value};
use crate::onnx::tensors::typed;
use crate::protobuf::message::Message;
use crate::protobuf::tree::Edit;

const LOCAL_DOMAIN: &str = "local";

/// Gives the node that takes the place of one that it wraps.
type Wrap<'a> = fn(&mut Message<'a>, &mut Rng, &Message<'a>) -> Option<Message<'a>>;

/// Adds the node to a body, under new output names, which become the body's outputs.
fn computing<'a>(body: Message<'a>, rng: &mut Rng, inner: &Message<'a>) -> Message<'a> {
    let outputs: Vec<_> = inner.texts(node::OUTPUT).map(|_| fresh_name(rng)).collect();
    let mut inner = inner.clone();
    inner.remove(node::OUTPUT);
    body.with(graph::NODE, inner.with_all(node::OUTPUT, outputs.clone()))
        .with_all(graph::OUTPUT, outputs.into_iter().map(|name| Message::of(value::NAME, name)))
}

pub fn branch<'a>(
    model: &mut Message<'a>,
    rng: &mut Rng,
    inner: &Message<'a>,
) -> Option<Message<'a>> {
    let condition = supply(model, rng, &Operand::read("b[]"))?;
    let branches = ["then_branch", "else_branch"]
        .map(|name| attribute_of(name, attribute::GRAPH, [computing(new_graph(rng), rng, inner)]));
    Some(
        new_node("If", &[condition], &names(inner, node::OUTPUT))
            .with_all(node::ATTRIBUTE, branches),
    )
}

fn repeat<'a>(model: &mut Message<'a>, rng: &mut Rng, inner: &Message<'a>) -> Option<Message<'a>> {
    let (mut body, mut inputs, mut last) = (new_graph(rng), Vec::new(), Name::new());
    for operand in ["l[]", "b[]"].map(Operand::read) {
        inputs.push(supply(model, rng, &operand)?);
        last = fresh_name(rng);
        body.push(graph::INPUT, typed(&last, operand.to_type()));
    }
    let body = computing(body.with(graph::OUTPUT, Message::of(value::NAME, last)), rng, inner);
    let body = attribute_of("body", attribute::GRAPH, [body]);
    Some(new_node("Loop", &inputs, &names(inner, node::OUTPUT)).with(node::ATTRIBUTE, body))
}

fn call_of<'a>(name: Name, inputs: &[Name], outputs: &[Name]) -> Message<'a> {
    let mut call = new_node("", inputs, outputs).with(node::DOMAIN, LOCAL_DOMAIN);
    call.set(node::OPERATOR, name);
    call
}

pub fn move_to_function<'a>(
    model: &mut Message<'a>,
    rng: &mut Rng,
    inner: &Message<'a>,
) -> Option<Message<'a>> {
    import(model, LOCAL_DOMAIN, 1);
    let [inputs, outputs] = [node::INPUT, node::OUTPUT].map(|side| {
        let mut names = names(inner, side);
        names.retain(|name| !name.is_empty());
        names.sort();
        names.dedup();
        names
    });
    let name = fresh_name(rng);
    let (mut call, mut inner) = (call_of(name.clone(), &inputs, &outputs), inner.clone());
    let mut new = Message::of(function::NAME, name)
        .with_all(function::INPUT, inputs)
        .with_all(function::OUTPUT, outputs)
        .with_all(function::OPSET, model.children(model::OPSET).cloned())
        .with(function::DOMAIN, LOCAL_DOMAIN);
    for held in inner.children_mut(node::ATTRIBUTE) {
        let (name, code) = (held.text(attribute::NAME).to_vec(), held.integer(attribute::TYPE)?);
        let reference = Message::of(attribute::NAME, name.clone())
            .with(attribute::TYPE, code)
            .with(attribute::REFERENCE, name.clone());
        match rng.u8(..3) {
            0 => new.push(function::DEFAULT, std::mem::replace(held, reference)),
            1 => {
                new.push(function::ATTRIBUTE, name);
                call.push(node::ATTRIBUTE, std::mem::replace(held, reference));
            }
            _ => {}
        }
    }
    model.push(model::FUNCTION, new.with(function::NODE, inner));
    Some(call)
}

fn wrap<'a>(edit: &mut Edit<'a>, wrap: Wrap<'a>) -> Option<()> {
    let mut placed = Placed::choose(edit)?;
    // Whatever this adds to the model comes last, so the node stays where it is.
    placed.node = wrap(&mut edit.tree.root, edit.rng, &placed.node)?;
    placed.store(edit, None)
}

pub fn subgraph(edit: &mut Edit<'_>) -> Option<()> {
    if edit.rng.bool() { wrap(edit, branch) } else { wrap(edit, repeat) }
}

pub fn function(edit: &mut Edit<'_>) -> Option<()> {
    wrap(edit, move_to_function)
}

pub fn call(edit: &mut Edit<'_>) -> Option<()> {
    let ((path, caller), (_, callee)) =
        (edit.message_of("Function")?, edit.message_of("Function")?);
    let count = callee.texts(function::INPUT).count();
    let inputs = vec![caller.text(function::INPUT).to_vec(); count.min(16)];
    let outputs: Vec<_> = callee.texts(function::OUTPUT).map(|_| fresh_name(edit.rng)).collect();
    let call = call_of(callee.text(function::NAME).to_vec(), &inputs, &outputs);
    edit.put(&path, caller.with(function::NODE, call))
}
