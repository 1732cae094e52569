//! The cuts that shorten a tree.

use std::collections::VecDeque;
use std::ops::Range;

use super::escape::escaped;
use super::node::{Node, Path, Value};
use crate::shared::splice::divisions;

const MOST_CUTS: usize = 400;
const MOST_PARTS: usize = 16;

pub enum Cut {
    Items(Path, Range<usize>),
    /// The node takes the place of the list that it is in.
    Hoist(Path),
    /// A string loses its second half, and a word becomes 0.
    Shorten(Path),
    Space,
    /// The bytes around the root, which its file holds.
    Surroundings,
}

/// Breadth first, since the cuts near the root are the big ones.
pub fn cuts(root: &Node<'_>) -> Vec<Cut> {
    let mut cuts = vec![Cut::Space, Cut::Surroundings];
    let mut waiting = VecDeque::from([(Path::new(), root)]);
    while let Some((path, node)) = waiting.pop_front().filter(|_| cuts.len() < MOST_CUTS) {
        let items = node.value.items();
        cuts.extend(divisions(items.len(), MOST_PARTS).map(|run| Cut::Items(path.clone(), run)));
        let children = items.iter().enumerate().take(MOST_CUTS);
        waiting.extend(children.map(|(index, item)| ([&path[..], &[index]].concat(), item)));
        cuts.extend((!node.value.is_list()).then(|| Cut::Shorten(path.clone())));
        cuts.push(Cut::Hoist(path));
    }
    cuts
}

/// Keeps the first `most` items of every list.
pub fn shorten_lists(node: &mut Node<'_>, most: usize) {
    if let Some(items) = node.value.items_mut() {
        items.truncate(most);
        items.iter_mut().for_each(|item| shorten_lists(item, most));
    }
}

fn drop_space(node: &mut Node<'_>) {
    (node.before, node.after) = (&[], &[]);
    if let Some(key) = &mut node.key {
        key.colon = b":";
    }
    if let Value::List(list) = &mut node.value {
        list.blank = &[];
    }
    node.value.items_mut().into_iter().flatten().for_each(drop_space);
}

impl Cut {
    pub fn make(&self, root: &mut Node<'_>) -> Option<()> {
        match self {
            Self::Items(path, run) => {
                drop(root.at_mut(path)?.value.items_mut()?.drain(run.clone()))
            }
            Self::Hoist(path) => {
                let value = root.at(path)?.value.clone();
                root.at_mut(path.split_last()?.1)?.value = value;
            }
            Self::Shorten(path) => {
                let value = &mut root.at_mut(path)?.value;
                *value = match value.text() {
                    Some(text) => Value::String(escaped(&text[..text.len() / 2]).into()),
                    None => Value::literal("0"),
                };
            }
            Self::Space => drop_space(root),
            Self::Surroundings => {}
        }
        Some(())
    }
}
