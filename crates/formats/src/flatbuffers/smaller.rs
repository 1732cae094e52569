//! The cuts that shorten any buffer.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use super::buffer::Buffer;
use super::node::Node;
use crate::shared::splice::{divisions, replaced};

const MAX_CUTS: usize = 300;

#[derive(Clone)]
pub enum Cut {
    /// Lays the buffer out anew, without its tail.
    Unreached,
    /// Removes some of the children or elements of the node at a path.
    Run(Vec<usize>, Range<usize>),
    /// Lets a format remove a run of things from the part with this index.
    Own(fn(&mut Node<'_>, usize, Range<usize>) -> Option<()>, usize, Range<usize>),
}

impl Cut {
    pub fn make(&self, buffer: &mut Buffer<'_>) -> Option<()> {
        let root = buffer.root_mut();
        match self {
            Self::Unreached => buffer.tail = &[],
            Self::Own(remove, index, run) => remove(root, *index, run.clone())?,
            Self::Run(path, run) => {
                let node = root.descend_mut(path)?;
                let Some(data) = node.data_mut() else {
                    return node.children_mut().map(|children| drop(children.drain(run.clone())));
                };
                let (start, end) = (run.start * data.element.size, run.end * data.element.size);
                data.bytes = match data.bytes {
                    Cow::Borrowed(bytes) if start == 0 => bytes[end..].into(),
                    Cow::Borrowed(bytes) if end == bytes.len() => bytes[..start].into(),
                    _ => replaced(&data.bytes, start..end, &[]).into(),
                };
            }
        }
        Some(())
    }
}

/// The cuts that remove the most.
pub fn cuts(buffer: &Buffer<'_>) -> Vec<Cut> {
    let mut cuts = Vec::new();
    let keep_biggest = |cuts: &mut Vec<(usize, Cut)>| {
        cuts.sort_by_key(|(saved, _)| Reverse(*saved));
        cuts.truncate(MAX_CUTS);
    };
    buffer.root().walk(|path, site| {
        let node = site.node;
        if let (true, Some((&index, table))) = (site.is_field(), path.split_last())
            && !site.declared().is_some_and(|slot| slot.required)
        {
            cuts.push((node.least_len(), Cut::Run(table.into(), index..index + 1)));
        }
        for run in divisions(node.length().unwrap_or(0), if node.is_list() { 16 } else { 2 }) {
            let saved = match node.data() {
                Some(data) => run.len() * data.element.size,
                None => node.children()[run.clone()].iter().map(Node::least_len).sum(),
            };
            cuts.push((saved, Cut::Run(path.into(), run)));
        }
        if cuts.len() > 4 * MAX_CUTS {
            keep_biggest(&mut cuts);
        }
    });
    keep_biggest(&mut cuts);
    cuts.into_iter().map(|(_, cut)| cut).chain([Cut::Unreached]).collect()
}
