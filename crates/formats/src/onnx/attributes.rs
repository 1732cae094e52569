//! Attributes, from the notation of `operators.txt`.

use super::graph::{fresh_name, new_graph, node};
use super::operators::{Operand, list};
use super::schema::{attribute, graph, node as node_field, value};
use super::tensors::{FLOAT, Tensor, typed};
use crate::Rng;
use crate::protobuf::message::{Message, Value};

/// The field that holds the value, for each code of an attribute's type from 1.
const FIELDS: [u32; 14] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 22, 23, 14, 15];

pub fn attribute_of<'a>(
    name: &'a str,
    field: u32,
    values: impl IntoIterator<Item: Into<Value<'a>>>,
) -> Message<'a> {
    let code = FIELDS.iter().take_while(|&&other| other != field).count() as u64 + 1;
    Message::of(attribute::NAME, name).with_all(field, values).with(attribute::TYPE, code)
}

/// `INPUT+INPUT>0,1`: each output is that input, or a constant where there is none.
fn body<'a>(rng: &mut Rng, text: &str) -> Option<Message<'a>> {
    let (inputs, outputs) = text.split_once('>')?;
    let (mut body, mut names) = (new_graph(rng), Vec::new());
    for input in inputs.split('+').filter(|input| !input.is_empty()) {
        names.push(fresh_name(rng));
        body.push(graph::INPUT, typed(names.last()?, Operand::read(input).to_type()));
    }
    for source in list::<usize>(outputs) {
        let output = [fresh_name(rng)];
        let producer = match names.get(source..=source) {
            Some(input) => node("Identity", input, &output),
            None => {
                let constant = Tensor::new(FLOAT, &[2, 3]).to_message(b"", true)?;
                let constant = attribute_of("value", attribute::TENSOR, [constant]);
                node("Constant", &[], &output).with(node_field::ATTRIBUTE, constant)
            }
        };
        body.push(graph::NODE, producer);
        body.push(graph::OUTPUT, Message::of(value::NAME, output[0].clone()));
    }
    Some(body)
}

pub fn from_choice<'a>(rng: &mut Rng, name: &'a str, choice: &'a str) -> Option<Message<'a>> {
    let one = |field, message: Message<'a>| attribute_of(name, field, [message]);
    let tensor = |text| Operand::read(text).tensor;
    Some(match choice.split_once(':') {
        Some(("tensor", text)) => one(attribute::TENSOR, tensor(text).to_message(b"", rng.bool())?),
        Some(("sparse", text)) => one(attribute::SPARSE, tensor(text).to_sparse(b"", rng.bool())?),
        Some(("type", text)) => one(attribute::TYPE_PROTO, Operand::read(text).to_type()),
        Some(("graph", text)) => one(attribute::GRAPH, body(rng, text)?),
        Some((_, text)) => attribute_of(name, attribute::STRING, [text]),
        None => plain(name, choice),
    })
}

/// A number, a word, or a list of either in brackets.
fn plain<'a>(name: &'a str, choice: &'a str) -> Message<'a> {
    let items = choice.trim_matches(['[', ']']);
    let field = |single, many| if choice.starts_with('[') { many } else { single };
    if items.contains(char::is_alphabetic) {
        attribute_of(name, field(attribute::STRING, attribute::STRINGS), items.split(','))
    } else if items.contains('.') {
        attribute_of(name, field(attribute::FLOAT, attribute::FLOATS), list::<f32>(items))
    } else {
        let numbers = list::<i64>(items).into_iter().map(i64::cast_unsigned);
        attribute_of(name, field(attribute::INT, attribute::INTS), numbers)
    }
}
