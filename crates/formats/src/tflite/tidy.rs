//! Keeping a graph's indices right while operators come and go.

use std::ops::Range;

use super::graph::{Graph, data_of, item};
use crate::flatbuffers::{Buffer, Cut, Node};
use crate::shared::splice::{divisions, halvings};
use crate::tree::Tree;

const OPERANDS: [&str; 3] = ["inputs", "outputs", "intermediates"];

/// Which items of a list something refers to.
struct Used(Vec<bool>);

impl Used {
    fn among(len: usize, indices: impl IntoIterator<Item = i64>) -> Self {
        let mut used = vec![false; len];
        for index in indices {
            if let Some(flag) = usize::try_from(index).ok().and_then(|index| used.get_mut(index)) {
                *flag = true;
            }
        }
        Self(used)
    }

    /// Removes the other items. Gives each old index's new one, or `None` if nothing was removed.
    fn keep_in(&self, owner: &mut Node<'_>, list: &str) -> Option<Renumbering> {
        self.0.contains(&false).then_some(())?;
        let mut flags = self.0.iter();
        owner.items_mut(list)?.retain(|_| flags.next() == Some(&true));
        let mut next = 0..;
        Some(Renumbering(self.0.iter().map(|&used| used.then(|| next.next())?).collect()))
    }
}

struct Renumbering(Vec<Option<i64>>);

impl Renumbering {
    /// An index that was out of range stays as it is.
    fn of(&self, old: i64) -> Option<i64> {
        usize::try_from(old).ok().and_then(|old| self.0.get(old)).copied().unwrap_or(Some(old))
    }

    /// Renumbers a field. Those that it refers to must have been kept.
    fn apply(&self, table: &mut Node<'_>, field: &str) {
        let new: Vec<_> = table.ints(field).map(|old| self.of(old).unwrap_or(0)).collect();
        if !table.ints(field).eq(new.iter().copied()) {
            table.set_ints(field, new);
        }
    }
}

/// The tables of a list, which is not made if it is absent.
fn each<'t, 'a>(owner: &'t mut Node<'a>, list: &str) -> &'t mut [Node<'a>] {
    let is_present = owner.get(list).is_some();
    is_present.then(|| owner.items_mut(list)).flatten().map_or(&mut [], Vec::as_mut_slice)
}

impl Graph<'_, '_> {
    /// Drops what no operator uses. What is read but never written becomes the subgraph's inputs,
    /// and what is written but never read its outputs.
    pub fn tidy(&mut self) -> Option<()> {
        self.drop_unused_tensors()?;
        let through = |list| {
            let indices = self.operators().iter().flat_map(|operator| operator.ints(list));
            Used::among(self.tensors().len(), indices).0
        };
        let (read, written) = (through("inputs"), through("outputs"));
        let is_fed = |tensor| !self.is_constant(tensor) && Node::int(tensor, "is_variable") == 0;
        let all = || 0..self.tensors().len();
        let inputs = all().filter(|&at| read[at] && !written[at] && is_fed(&self.tensors()[at]));
        let inputs: Vec<_> = inputs.map(|at| at as i64).collect();
        let outputs: Vec<_> =
            all().filter(|&at| written[at] && !read[at]).map(|at| at as i64).collect();
        self.node()?.set_ints("inputs", inputs)?;
        self.node()?.set_ints("outputs", outputs)?;
        drop_unused_buffers(self.model);
        drop_unused_codes(self.model);
        Some(())
    }

    fn drop_unused_tensors(&mut self) -> Option<()> {
        let operands = self.operators().iter().flat_map(|it| OPERANDS.map(|list| it.ints(list)));
        let used = Used::among(self.tensors().len(), operands.flatten());
        let Some(new) = used.keep_in(self.node()?, "tensors") else { return Some(()) };
        for operator in each(self.node()?, "operators") {
            OPERANDS.iter().for_each(|list| new.apply(operator, list));
        }
        let index = self.index as i64;
        let signatures = each(self.model, "signature_defs").iter_mut();
        for signature in signatures.filter(|it| it.int("subgraph_index") == index) {
            for side in ["inputs", "outputs"] {
                let Some(maps) = signature.items_mut(side) else { continue };
                maps.retain(|map| new.of(map.int("tensor_index")).is_some());
                maps.iter_mut().for_each(|map| new.apply(map, "tensor_index"));
            }
        }
        Some(())
    }

    pub fn retain_operators(&mut self, mut keeps: impl FnMut(usize) -> bool) -> Option<()> {
        let mut indices = 0..;
        self.node()?.items_mut("operators")?.retain(|_| indices.next().is_some_and(&mut keeps));
        self.tidy()
    }
}

pub fn drop_unused_buffers(model: &mut Node<'_>) {
    let tensors = model.items("subgraphs").iter().flat_map(|it| it.items("tensors"));
    let named = tensors.chain(model.items("metadata")).map(|it| it.int("buffer"));
    let indices = named.chain(model.ints("metadata_buffer")).chain([0]);
    let used = Used::among(model.items("buffers").len(), indices);
    let Some(new) = used.keep_in(model, "buffers") else { return };
    for subgraph in each(model, "subgraphs") {
        each(subgraph, "tensors").iter_mut().for_each(|tensor| new.apply(tensor, "buffer"));
    }
    each(model, "metadata").iter_mut().for_each(|entry| new.apply(entry, "buffer"));
    new.apply(model, "metadata_buffer");
}

/// An interpreter refuses a code that it has no kernel for, even if no operator uses it.
pub fn drop_unused_codes(model: &mut Node<'_>) {
    let operators = model.items("subgraphs").iter().flat_map(|it| it.items("operators"));
    let indices = operators.map(|operator| operator.int("opcode_index"));
    let used = Used::among(model.items("operator_codes").len(), indices);
    let Some(new) = used.keep_in(model, "operator_codes") else { return };
    for subgraph in each(model, "subgraphs") {
        each(subgraph, "operators").iter_mut().for_each(|it| new.apply(it, "opcode_index"));
    }
}

fn remove_operators(model: &mut Node<'_>, index: usize, run: Range<usize>) -> Option<()> {
    Graph { model, index }.retain_operators(|at| !run.contains(&at))
}

/// Runs of operators, with all that only they use.
pub fn cuts(buffer: &Buffer<'_>) -> Vec<Cut> {
    let subgraphs = buffer.root().items("subgraphs").iter().enumerate().take(4);
    let runs = |(index, subgraph): (usize, &Node<'_>)| {
        let runs = divisions(subgraph.items("operators").len(), 16);
        runs.map(move |run| Cut::Own(remove_operators, index, run))
    };
    subgraphs.flat_map(runs).collect()
}

/// Keeps as many of the first subgraph's operators as fit, those with the smallest constants.
pub fn cut_down(buffer: &Buffer<'_>, max_len: usize) -> Option<Vec<u8>> {
    let model = buffer.root();
    let subgraph = model.items("subgraphs").first()?;
    let constants = |operator: &Node<'_>| -> usize {
        let inputs = operator.ints("inputs").filter_map(|at| item(subgraph, "tensors", at));
        inputs.map(|tensor| data_of(model, tensor).len()).sum()
    };
    let weights: Vec<_> = subgraph.items("operators").iter().map(constants).zip(0..).collect();
    let mut sorted: Vec<(usize, usize)> = weights.clone();
    sorted.sort_unstable();
    halvings(weights.len()).find_map(|kept| {
        let mut smaller = buffer.clone();
        smaller.tail = &[];
        let mut graph = Graph { model: smaller.root_mut(), index: 0 };
        graph.retain_operators(|at| weights[at] <= sorted[kept - 1])?;
        let mut bytes = Vec::new();
        smaller.write_within(max_len, &mut bytes).ok().map(|()| bytes)
    })
}
