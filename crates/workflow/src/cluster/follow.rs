//! Reading a few other shards' logs, each from where it was left.

use super::{
    Shared,
    shared::{CHUNK, Item},
};
use crate::WorkflowError;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The shards 1, 2, 4, … places away on either side. Each passes on what it keeps, so an input
/// reaches them all in a few steps, and a shard's cost grows with the logarithm of their number.
pub fn neighbours(shard: u16, shards: u16) -> BTreeSet<u16> {
    let (own, all) = (u32::from(shard), u32::from(shards));
    let steps = (0..16).map(|power| 1 << power).take_while(|step| *step < all);
    steps.flat_map(|step| [own + step, own + all - step]).map(|it| (it % all) as u16).collect()
}

pub struct Follower {
    /// The next batch of each neighbour.
    pub cursors: BTreeMap<u16, u64>,
    wanted: VecDeque<Item>,
    /// Whether the last look found a batch, so that there may be more.
    pub is_behind: bool,
}

impl Follower {
    pub fn new(neighbours: BTreeSet<u16>, earlier: &BTreeMap<u16, u64>) -> Self {
        let cursor = |shard| (shard, earlier.get(&shard).copied().unwrap_or(0));
        let cursors = neighbours.into_iter().map(cursor).collect();
        Self { cursors, wanted: VecDeque::new(), is_behind: true }
    }

    pub fn has_backlog(&self) -> bool {
        !self.wanted.is_empty()
    }

    /// Reads one batch of each neighbour that has one.
    pub fn look(
        &mut self,
        shared: &Shared,
        mut is_new: impl FnMut(Item) -> bool,
    ) -> Result<(), WorkflowError> {
        let batches = shared.batches(self.cursors.iter().map(|(shard, next)| (*shard, *next)))?;
        self.is_behind = batches.iter().any(Option::is_some);
        for (cursor, batch) in self.cursors.values_mut().zip(batches) {
            *cursor += u64::from(batch.is_some());
            self.wanted.extend(batch.unwrap_or_default().items().filter(|item| is_new(*item)));
        }
        Ok(())
    }

    /// The next few inputs, less any that is damaged.
    pub fn fetch(&mut self, shared: &Shared) -> Result<Vec<Vec<u8>>, WorkflowError> {
        let next = self.wanted.iter().take(CHUNK).map(|(shelf, input)| (shelf.folder(), *input));
        let inputs = shared.inputs(&next.collect::<Vec<_>>())?;
        self.wanted.drain(..inputs.len());
        Ok(inputs.into_iter().flatten().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_reaches_every_shard_in_a_few_steps() {
        for (shards, most_neighbours, steps) in [(1, 0, 0), (2, 1, 1), (7, 6, 1), (1000, 20, 5)] {
            let mut reached = BTreeSet::from([shards - 1]);
            for _ in 0..steps {
                reached.extend(reached.clone().into_iter().flat_map(|it| neighbours(it, shards)));
            }
            assert_eq!(reached.len(), usize::from(shards));
            assert!(neighbours(0, shards).len() <= most_neighbours);
            assert!(!neighbours(0, shards).contains(&0));
        }
    }
}
