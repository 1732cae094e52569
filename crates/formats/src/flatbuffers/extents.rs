//! The size of a discovered vector's elements, which the buffer does not state.
//!
//! Objects do not overlap, and only padding lies between them. So a guessed vector that overlaps
//! another object was a number, and a true one reaches about as far as the next object.

use std::ops::Range;

use super::data::{Data, Element, Form, Scalar};
use super::discover::element_at;
use super::node::Node;
use super::source::Source;

/// What schemas ask of bulk data.
const BULK_ALIGNMENT: usize = 16;

/// The length and the bytes that a guessed vector takes at the least.
fn guessed(source: &Source<'_>, node: &Node<'_>) -> Option<Range<usize>> {
    let data = node.data().filter(|data| data.form == Form::Vector && node.fault.is_none())?;
    let start = source.follow(node.at).ok()?;
    Some(start..start + 4 + data.bytes.len())
}

fn collect(source: &Source<'_>, node: &Node<'_>, guesses: &mut Vec<Range<usize>>) {
    guesses.extend(guessed(source, node));
    node.children().iter().for_each(|child| collect(source, child, guesses));
}

pub fn measure<'a>(source: &mut Source<'a>, mut certain: Vec<Range<usize>>, root: &mut Node<'a>) {
    let mut guesses = Vec::new();
    collect(source, root, &mut guesses);
    guesses.sort_unstable_by_key(|range| range.start);
    certain.sort_unstable_by_key(|range| range.start);
    let mut certain = certain.into_iter().peekable();
    // Each confirmed vector, as far as the next object.
    let (mut rooms, mut taken) = (Vec::<Range<usize>>::new(), 0);
    for guess in guesses {
        while let Some(before) = certain.next_if(|range| range.start <= guess.start) {
            taken = taken.max(before.end);
        }
        let next = certain.peek().map_or(source.bytes.len(), |range| range.start);
        if guess.start >= taken && guess.end <= next {
            if let Some(previous) = rooms.last_mut() {
                previous.end = previous.end.min(guess.start);
            }
            rooms.push(guess.start..next);
            taken = guess.end;
        }
    }
    fit(source, &rooms, root);
}

/// What was taken for an offset, as a number.
fn as_number<'a>(source: &Source<'a>, field: &Node<'a>) -> Node<'a> {
    let bytes = source.bytes[field.at..field.at + 4].into();
    let number = Data { form: Form::Inline, element: Element::of(Scalar::Signed(4)), bytes };
    Node::from(number).placed(field.slot.into(), field.at)
}

fn fit<'a>(source: &mut Source<'a>, rooms: &[Range<usize>], node: &mut Node<'a>) {
    let Some(least) = guessed(source, node) else {
        return node.children_mut().into_iter().flatten().for_each(|it| fit(source, rooms, it));
    };
    let Ok(index) = rooms.binary_search_by_key(&least.start, |room| room.start) else {
        return *node = as_number(source, node);
    };
    let (first, length) = (least.start + 4, least.len() - 4);
    let room = rooms[index].end - first;
    // Too wide an element only carries some padding along. Too narrow a one would lose data.
    let widest = room.checked_div(length).unwrap_or(1);
    let leaves_padding = |size: &usize| {
        let rest = &source.bytes[first + length * size..first + room];
        *size > 0 && rest.len() < BULK_ALIGNMENT && rest.iter().all(|&byte| byte == 0)
    };
    let likely = [1 << widest.ilog2().min(3), widest / 4 * 4];
    // One letter looks like one integer. As an integer, an edit would cost it its terminator.
    let is_letter =
        matches!(source.bytes[first..first + room], [b'a'..=b'z' | b'A'..=b'Z', 0, 0, 0]);
    let size =
        if is_letter { 1 } else { likely.into_iter().find(leaves_padding).unwrap_or(widest) };
    let range = first..first + length * size;
    let is_text = size == 1 && room > length && source.is_terminated(&range);
    let mut element = element_at(if length == 0 { 1 } else { first }, size);
    if range.len() >= BULK_ALIGNMENT && first.is_multiple_of(BULK_ALIGNMENT) {
        element.align = BULK_ALIGNMENT as u8;
    }
    let form = if is_text { Form::Text } else { Form::Vector };
    let bytes = source.bytes;
    let read = source.spend(&range).map(|()| Data { form, element, bytes: bytes[range].into() });
    *node =
        source.settle(read.map(Node::from), "a field", node.at).placed(node.slot.into(), node.at);
}
