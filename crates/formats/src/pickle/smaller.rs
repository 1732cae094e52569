//! Cuts that shorten a pickle.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::opcodes::{self as op, Effect, Kind};
use super::{Graph, Splice};
use crate::shared::splice::divisions;

pub enum Cut {
    Entries(usize, Range<usize>),
    /// Puts the plainest value of its kind, or else `None`, in a node's place.
    Blank(usize),
    /// Puts a container's last item in its place.
    Unwrap(usize),
    Ops(Range<usize>),
    /// Drops the frames, and the memo keys that are never read.
    Bookkeeping,
}

impl Graph<'_> {
    /// The nodes that `measure` finds largest.
    fn largest(&self, count: usize, measure: impl Fn(usize) -> usize) -> Vec<usize> {
        let mut nodes: Vec<_> = (0..self.nodes.len()).filter(|&node| measure(node) > 0).collect();
        nodes.sort_by_cached_key(|&node| Reverse(measure(node)));
        nodes.truncate(count);
        nodes
    }

    pub fn cuts(&self) -> Vec<Cut> {
        let mut cuts = vec![Cut::Bookkeeping];
        let span = |node: usize| self.nodes[node].ops.len() + self.maker(node).argument.len() - 1;
        let container =
            |node: usize| if self.nodes[node].items.is_empty() { 0 } else { span(node) };
        for node in self.largest(4, container) {
            cuts.push(Cut::Unwrap(node));
            cuts.extend(divisions(self.entries(node), 8).map(|run| Cut::Entries(node, run)));
        }
        cuts.extend(self.largest(16, span).into_iter().map(Cut::Blank));
        cuts.extend(self.discarded.iter().rev().take(8).cloned().map(Cut::Ops));
        cuts
    }

    pub fn after(&self, cut: &Cut) -> Option<Vec<u8>> {
        let shorter = match *cut {
            Cut::Entries(node, ref run) => self.without(node, run.clone()),
            Cut::Blank(node) => match self.nodes[node].kind {
                Kind::Text | Kind::Bytes => self.with_string(node, b""),
                _ => self.spliced([self.replacing(node, vec![op::NONE])]),
            },
            Cut::Unwrap(node) => {
                let (outer, last) = (&self.nodes[node].ops, self.nodes[node].items.last()?);
                let inner = &self.nodes[last.node].ops;
                let around = [outer.start..inner.start, inner.end..outer.end];
                self.spliced(around.map(|ops| Splice::replace(ops, Vec::new())))
            }
            Cut::Ops(ref ops) => self.spliced([Splice::replace(ops.clone(), Vec::new())]),
            Cut::Bookkeeping => {
                let read: HashSet<_> = self.links.values().map(|link| link.source_op).collect();
                let is_idle = |at: &usize| {
                    matches!(self.ops[*at].effect, Effect::Put | Effect::Frame)
                        && !read.contains(at)
                };
                let idle = (0..self.ops.len()).filter(is_idle);
                self.spliced(idle.map(|at| Splice::over(at, Vec::new())))
            }
        };
        self.admit(shorter?, true)
    }
}
