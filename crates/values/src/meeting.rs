//! Where the chunks of two files meet. Each file has a thread that reads and hashes it, and the
//! thread that is ahead does the comparing, so neither waits while there is work.

use crate::{
    Unreadable,
    file::Reading,
    numbers::{Comparison, Tally},
};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::{BTreeMap, VecDeque};

/// How many chunks one thread may be ahead.
const LEAD: usize = 16;
/// How many tensors keep their picture: of those that match, and of those that do not.
const PICTURES: [usize; 2] = [8, 24];

pub struct Chunk {
    pub pair: usize,
    /// The position of its first element.
    pub start: u64,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
struct State {
    waiting: [VecDeque<Chunk>; 2],
    spare: [Vec<Vec<u8>>; 2],
    is_abandoned: bool,
    taken: u64,
    /// Tallies are merged in the order of their chunks, so that sums never depend on timing.
    merged: u64,
    early: BTreeMap<u64, (usize, Tally)>,
    tallies: Vec<Tally>,
    pictures: [usize; 2],
}

impl State {
    fn record(&mut self, turn: u64, pair: usize, tally: Tally) {
        self.early.insert(turn, (pair, tally));
        while let Some((pair, tally)) = self.early.remove(&self.merged) {
            self.reach(pair + 1);
            self.tallies[pair].merge(tally);
            self.merged += 1;
        }
    }

    /// Starts tallies until there are `count`, which completes the one that was the last.
    fn reach(&mut self, count: usize) {
        let is_complete = self.tallies.len() < count;
        if let Some(last) = self.tallies.last_mut().filter(|it| is_complete && it.picture.is_some())
        {
            let kind = usize::from(last.has_mismatch());
            self.pictures[kind] += 1;
            last.picture.take_if(|_| self.pictures[kind] > PICTURES[kind]);
        }
        self.tallies.resize_with(count, Tally::default);
    }
}

struct Meeting<'a> {
    comparisons: &'a [Comparison<'a>],
    lead: usize,
    state: Mutex<State>,
    changed: Condvar,
}

/// One file's place at the meeting.
pub struct Seat<'a> {
    meeting: &'a Meeting<'a>,
    side: usize,
}

/// Runs `feed` for each side, and gives what it returned and a tally for each comparison. Without
/// `threads`, the whole first file waits in memory for the second.
pub fn meet<T: Send>(
    comparisons: &[Comparison<'_>],
    threads: bool,
    feed: impl Fn(usize, &Seat<'_>) -> Reading<T> + Sync,
) -> ([Reading<T>; 2], Vec<Tally>) {
    let lead = if threads { LEAD } else { usize::MAX };
    let meeting = Meeting { comparisons, lead, state: Mutex::default(), changed: Condvar::new() };
    let attend = |side| {
        let seat = Seat { meeting: &meeting, side };
        let fed = feed(side, &seat).inspect_err(|_| seat.abandon())?;
        if threads || side == 1 {
            seat.work_until(meeting.state.lock(), |own, _| own == 0)?;
        }
        Ok(fed)
    };
    let results = match threads {
        false => [0, 1].map(attend),
        true => std::thread::scope(|scope| {
            let second = scope.spawn(|| attend(1));
            [attend(0), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))]
        }),
    };
    let mut state = meeting.state.into_inner();
    state.reach(comparisons.len() + 1);
    state.tallies.pop();
    (results, state.tallies)
}

impl Seat<'_> {
    pub fn buffer(&self, len: usize) -> Vec<u8> {
        let mut bytes = self.meeting.state.lock().spare[self.side].pop().unwrap_or_default();
        bytes.resize(len, 0);
        bytes
    }

    /// Fails once the other file has turned out to be unreadable.
    pub fn check(&self) -> Reading<()> {
        if self.meeting.state.lock().is_abandoned { Err(Unreadable::Abandoned) } else { Ok(()) }
    }

    pub fn deliver(&self, chunk: Chunk) -> Reading<()> {
        let mut state = self.meeting.state.lock();
        state.waiting[self.side].push_back(chunk);
        self.meeting.changed.notify_all();
        self.work_until(state, |own, other| own < self.meeting.lead && (other == 0 || own <= other))
    }

    /// Compares, or waits for the other side, until the two counts of waiting chunks allow leaving.
    fn work_until(
        &self,
        mut state: MutexGuard<'_, State>,
        may_leave: impl Fn(usize, usize) -> bool,
    ) -> Reading<()> {
        loop {
            let [own, other] = [self.side, 1 - self.side].map(|side| state.waiting[side].len());
            if state.is_abandoned {
                return Err(Unreadable::Abandoned);
            }
            if may_leave(own, other) {
                return Ok(());
            }
            let ready = (other > 0).then(|| state.waiting.each_mut().map(VecDeque::pop_front));
            let Some([Some(left), Some(right)]) = ready else {
                self.meeting.changed.wait(&mut state);
                continue;
            };
            let turn = state.taken;
            state.taken += 1;
            self.meeting.changed.notify_all();
            let comparison = &self.meeting.comparisons[left.pair];
            let tally = MutexGuard::unlocked(&mut state, || {
                comparison.tally(left.start, [&left.bytes, &right.bytes])
            });
            state.record(turn, left.pair, tally);
            state.spare[0].push(left.bytes);
            state.spare[1].push(right.bytes);
        }
    }

    fn abandon(&self) {
        self.meeting.state.lock().is_abandoned = true;
        self.meeting.changed.notify_all();
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        // Otherwise the other thread would wait for ever.
        if std::thread::panicking() {
            self.abandon();
        }
    }
}
