//! Tensor data that lies in another file.

use super::schema::{entry, tensor};
use super::tensors::Tensor;
use crate::protobuf::message::Message;
use crate::protobuf::tree::Tree;
use crate::shared::text::printable;

const LOCATION: &str = "location";

/// The same tensor, with its data at an offset and a length in that file.
pub fn moved_out<'a>(held: &Message<'a>, location: &'a str, range: [u64; 2]) -> Message<'a> {
    let [offset, length] = range.map(|number| number.to_string().into_bytes());
    let entries = [(LOCATION, location.into()), ("offset", offset), ("length", length)]
        .map(|(key, value)| Message::of(entry::KEY, key).with(entry::VALUE, value));
    let header = Tensor::read(held).header(held.text(tensor::NAME));
    header.with_all(tensor::EXTERNAL, entries).with(tensor::LOCATION, 1)
}

/// By the rules of Windows as well as those of Unix.
fn leaves_the_folder(path: &[u8]) -> bool {
    let is_separator = |byte: &u8| matches!(byte, b'/' | b'\\');
    path.first().is_some_and(is_separator)
        || path.get(1) == Some(&b':')
        || path.split(is_separator).any(|part| part == b"..")
}

pub fn problems(tree: &Tree<'_>) -> Vec<String> {
    let mut problems = Vec::new();
    tree.walk(|site| {
        let held = site.field.value.message().filter(|_| site.holds("Tensor"));
        let entries = held.into_iter().flat_map(|held| held.children(tensor::EXTERNAL));
        let locations = entries.filter(|it| it.text(entry::KEY) == LOCATION.as_bytes());
        let outside = locations.map(|it| it.text(entry::VALUE)).filter(|it| leaves_the_folder(it));
        problems.extend(outside.map(|path| {
            format!("the external data at \"{}\" is outside the model's folder", printable(path))
        }));
    });
    problems
}
