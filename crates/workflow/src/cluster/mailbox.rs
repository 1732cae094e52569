//! Where a shard's workers and its exchange meet, and the cap on what importing may cost.

use super::{Cost, shared::Item};
use crucible_engine::{Peers, Shelf};
use crucible_evidence::Sha256;
use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

/// Nothing is imported while the exchange has had more than this part of the shard's time.
const SHARE: f64 = 0.04;

pub struct Mailbox {
    pub inbox: Mutex<VecDeque<Vec<u8>>>,
    pub outbox: Mutex<Vec<Item>>,
    pub cost: Mutex<Cost>,
    /// What earlier runs had spent.
    before: f64,
    started: Mutex<Instant>,
    workers: f64,
}

impl Mailbox {
    pub fn new(earlier: Cost, workers: usize) -> Self {
        Self {
            inbox: Mutex::default(),
            outbox: Mutex::default(),
            cost: Mutex::new(earlier),
            before: earlier.seconds(),
            started: Mutex::new(Instant::now()),
            workers: workers as f64,
        }
    }

    /// The time spent on building, or on waiting for the store, earns no imports.
    pub fn start_clock(&self) {
        *self.started.lock() = Instant::now();
    }

    pub fn may_import(&self) -> bool {
        let spent = self.cost.lock().seconds() - self.before;
        spent < SHARE * self.workers * self.started.lock().elapsed().as_secs_f64()
    }

    /// Adds this thread's CPU time in `work` to the cost. Waiting for the store holds no worker up.
    pub fn transfer<T>(&self, work: impl FnOnce() -> T) -> T {
        let used = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        let (before, result) = (used(), work());
        self.cost.lock().transfer_seconds += (used() - before).as_secs_f64();
        result
    }
}

impl Peers for Mailbox {
    fn kept(&self, shelf: Shelf, input: Sha256) {
        self.outbox.lock().push((shelf, input));
    }

    fn next(&self) -> Option<Vec<u8>> {
        self.may_import().then(|| self.inbox.lock().pop_front())?
    }

    fn tried(&self, time: Duration) {
        let mut cost = self.cost.lock();
        cost.import_seconds += time.as_secs_f64();
        cost.received += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn importing_stops_at_its_share_of_this_run() {
        let mailbox = Mailbox::new(Cost { import_seconds: 1e6, ..Cost::default() }, 1);
        mailbox.inbox.lock().extend([vec![1], vec![2]]);
        assert_eq!(mailbox.next(), Some(vec![1]));
        mailbox.tried(Duration::from_secs(3600));
        assert_eq!(mailbox.next(), None);
    }
}
