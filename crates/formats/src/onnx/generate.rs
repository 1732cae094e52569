//! Tiny models, each a chain of operators.

use super::external::moved_out;
use super::graph::{calls_for, instantiate, new_model};
use super::schema::{graph, model, node};
use super::strategies::nesting::{branch, move_to_function};
use super::tensors::{FLOAT, INT64, Tensor, typed};
use crate::protobuf::message::{Message, Value};
use crate::{Rng, Seed};

const IR_VERSION: u64 = 10;

/// Each operator takes the first output of the one before, and the last gives the graph's output.
fn chain(opset: u64, operators: &[&'static str], output: (u64, usize)) -> Option<Message<'static>> {
    let mut rng = Rng::with_seed(opset);
    let (mut model, mut last) = (new_model(&mut rng, IR_VERSION, opset), None);
    for &operator in operators {
        let call = calls_for(operator.as_bytes(), opset).next()?;
        let new = instantiate(&mut model, &mut rng, (operator, call), last)?;
        last = Some(new.texts(node::OUTPUT).next()?.to_vec());
        model.child_mut(model::GRAPH).push(graph::NODE, new);
    }
    let (element, rank) = output;
    let mut of_type = Tensor::new(element, &vec![0; rank]).to_type();
    // The sizes are left for shape inference to find.
    for size in of_type.at_mut(&[0, 1])?.fields_mut() {
        size.value = Message::default().into();
    }
    model.child_mut(model::GRAPH).push(graph::OUTPUT, typed(&last?, of_type));
    Some(model)
}

/// A model of one `Gemm`, after `change` has had the node.
fn changed(
    change: fn(&mut Message<'static>, &mut Rng, &Message<'static>) -> Option<Message<'static>>,
) -> Option<Message<'static>> {
    let mut model = chain(21, &["Gemm"], (FLOAT, 2))?;
    let old = model.child(model::GRAPH)?.child(graph::NODE)?.clone();
    let new = change(&mut model, &mut Rng::with_seed(1), &old)?;
    model.child_mut(model::GRAPH).set(graph::NODE, Value::Message(new));
    Some(model)
}

fn seed(name: &'static str, model: Option<Message<'_>>) -> Seed {
    Seed { name, bytes: model.expect("the table has each of these operators").to_bytes() }
}

pub fn starter_seeds() -> Vec<Seed> {
    vec![
        seed(
            "convolution",
            chain(22, &["Conv", "Relu", "GlobalAveragePool", "Flatten"], (FLOAT, 2)),
        ),
        seed("shapes", chain(13, &["Reshape", "Shape", "Gather", "Unsqueeze"], (INT64, 2))),
        seed("branch", changed(branch)),
        seed("function", changed(move_to_function)),
    ]
}

pub fn other_seeds() -> Vec<Seed> {
    let with_unused = |list, held: Option<Message<'static>>| {
        let mut model = chain(18, &["MatMul"], (FLOAT, 2))?;
        model.child_mut(model::GRAPH).push(list, held?);
        Some(model)
    };
    let weight = Tensor::new(FLOAT, &[2, 3]);
    let external = moved_out(&weight.header(b"weight"), "weights.bin", [0, 24]);
    vec![
        seed("sequence", chain(11, &["SequenceConstruct", "SequenceLength"], (INT64, 0))),
        seed("classical", chain(1, &["Scaler", "Binarizer"], (FLOAT, 2))),
        seed("sparse", with_unused(graph::SPARSE, weight.to_sparse(b"weight", true))),
        seed("external-data", with_unused(graph::INITIALIZER, Some(external))),
    ]
}
