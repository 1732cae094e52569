//! The ways to make a sequence smaller: runs of steps, then a graph's parts, then data.

use super::Dialect;
use crate::{Profile, Script, graph::Graph, profile::Tail, view::View};
use std::ops::Range;

enum Cut {
    Steps(Range<usize>),
    Node { step: usize, index: usize },
    Tensor { step: usize, index: usize },
    Data { step: usize, size: usize },
}

pub struct Cuts<'s> {
    profile: &'s Profile,
    dialect: Dialect,
    script: &'s Script,
    left: std::vec::IntoIter<Cut>,
}

impl<'s> Cuts<'s> {
    pub fn of(script: &'s Script, profile: &'s Profile, dialect: Dialect) -> Self {
        let (count, mut cuts) = (script.steps.len(), Vec::new());
        for run in (0..=count.max(1).ilog2()).rev().map(|power| 1 << power) {
            // From the end, because no earlier step needs a later one.
            let ends = (1..=count).rev().step_by(run);
            cuts.extend(ends.map(|end| Cut::Steps(end.saturating_sub(run)..end)));
        }
        for (step, content) in script.steps.iter().enumerate() {
            let Some(view) = View::of(profile, content) else { continue };
            if let Some(nodes) = &view.nodes {
                cuts.extend((0..nodes.count).rev().map(|index| Cut::Node { step, index }));
                cuts.extend((0..view.tensors.len()).rev().map(|index| Cut::Tensor { step, index }));
            }
            let (fixed, size) = (view.command.request.size, content.message.bytes.len());
            if view.command.tail == Tail::Data && size > fixed {
                cuts.extend([fixed, fixed.midpoint(size)].map(|size| Cut::Data { step, size }));
            }
        }
        Self { profile, dialect, script, left: cuts.into_iter() }
    }
}

impl Iterator for Cuts<'_> {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<Vec<u8>> {
        let mut steps = self.script.steps.clone();
        match self.left.nth(skipped)? {
            Cut::Steps(run) => drop(steps.drain(run)),
            Cut::Data { step, size } => steps[step].message.resize(size),
            cut @ (Cut::Node { step, index } | Cut::Tensor { step, index }) => {
                let mut graph = Graph::of(self.profile, &steps[step])?;
                match cut {
                    Cut::Node { .. } => _ = graph.nodes.remove(index),
                    _ => _ = graph.tensors.remove(index),
                }
                steps[step].message = graph.message(self.profile);
            }
        }
        Some(self.dialect.write(&Script { steps }))
    }
}
