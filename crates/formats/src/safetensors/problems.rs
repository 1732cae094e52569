//! Why a file is not one that the reference library reads.

use foldhash::HashSet;

use super::file::{File, MAX_HEADER_LEN, METADATA};
use super::tensors::{DTYPE, Entry, OFFSETS, SHAPE};
use crate::json::node::{Node, Value};
use crate::json::syntax::Problems;
use crate::shared::claim::Claim;

fn is_metadata(value: &Value<'_>) -> bool {
    value.word() == Some(b"null")
        || value.is_object() && value.items().iter().all(|item| item.value.is_string())
}

fn repeats_a_field(member: &Node<'_>) -> bool {
    let times = |name: &&str| member.value.items().iter().filter(|it| it.is_named(name)).count();
    [DTYPE, SHAPE, OFFSETS].iter().any(|name| times(name) > 1)
}

fn check_layout(mut entries: Vec<(usize, Entry)>, data_len: u64, problems: &mut Problems<'_>) {
    entries.sort_by_key(|(_, entry)| entry.offsets);
    let mut next = 0;
    for (index, Entry { dtype, shape, offsets: [start, end] }) in entries {
        if start != next {
            problems
                .add(&[index], format!("starts at {start}, and the data before it ends at {next}"));
        }
        match dtype.size(&shape) {
            None => problems.add(&[index], "has a size that overflows or is not whole bytes"),
            Some(size) if end.checked_sub(start) == Some(size) => {}
            Some(size) => {
                problems.add(&[index], format!("takes {size} bytes, not {start} to {end}"))
            }
        }
        next = end;
    }
    if next != data_len {
        problems.list.push(format!("the tensors end at {next}, and the data at {data_len}"));
    }
}

pub fn problems(file: &File<'_>) -> Vec<String> {
    let mut problems = Problems::of(&file.header, file.trailing);
    let stated = file.length.stated(file.header_len().1);
    if file.length != Claim::TRUE || stated > MAX_HEADER_LEN {
        problems.list.insert(0, format!("a header of {stated} bytes is too long"));
    }
    if !file.header.value.is_object() {
        problems.add(&[], "is not an object");
    }
    let (mut names, mut entries) = (HashSet::default(), Vec::new());
    for (index, member) in file.header.value.items().iter().enumerate() {
        if !names.insert(member.name()) {
            problems.add(&[index], "comes twice");
        }
        match Entry::read(member) {
            Some(_) if repeats_a_field(member) => problems.add(&[index], "has a field twice"),
            Some(entry) => entries.push((index, entry)),
            None if !member.is_named(METADATA) => {
                problems.add(&[index], "lacks a known dtype, a shape or a pair of offsets");
            }
            None if is_metadata(&member.value) => {}
            None => problems.add(&[index], "is not an object of strings"),
        }
    }
    check_layout(entries, file.data_len(), &mut problems);
    problems.list
}
