//! The thread beside a shard's campaign. Crashes leave at once, and the rest in rounds.

use super::{
    Job, Shared, Work,
    follow::Follower,
    mailbox::Mailbox,
    publish::Publisher,
    record::{ShardRecord, Stage},
};
use crate::{Status, WorkflowError};
use crucible_engine::Shelf;
use crucible_evidence::{
    campaign::{self, CampaignRecord},
    store,
};
use std::{
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, Instant, SystemTime},
};

const TICK: Duration = Duration::from_millis(50);
pub const LONGEST_ROUND: Duration = Duration::from_secs(30);

pub struct Exchange<'a> {
    pub shared: &'a Shared,
    pub job: &'a Job,
    pub shard: u16,
    /// The campaign's.
    pub folder: &'a Path,
    pub mailbox: &'a Mailbox,
    pub publisher: Publisher<'a>,
    pub follower: Follower,
    pub record: ShardRecord,
}

impl Exchange<'_> {
    /// Exchanges until `work` ends. While the store is away, the work goes on without it.
    pub fn beside<T>(&mut self, status: &dyn Status, work: impl FnOnce() -> T) -> T {
        let interval = (self.job.time / 20).clamp(Duration::from_secs(1), LONGEST_ROUND);
        self.mailbox.start_clock();
        let (working, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let (mut next_round, mut is_away) = (Instant::now(), false);
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    let is_round = Instant::now() >= next_round;
                    if is_away && !is_round {
                        continue;
                    }
                    let done = self.mailbox.transfer(|| self.step(is_round));
                    match &done {
                        Err(cause) if !is_away => status.note(&format!(
                            "the exchange failed, and is tried again while fuzzing goes on: {cause}"
                        )),
                        Ok(()) if is_away => status.note("the exchange works again"),
                        _ => {}
                    }
                    is_away = done.is_err();
                    if is_round {
                        next_round = Instant::now() + interval;
                    }
                }
            });
            let _working = working;
            work()
        })
    }

    fn step(&mut self, is_round: bool) -> Result<(), WorkflowError> {
        let kept = std::mem::take(&mut *self.mailbox.outbox.lock());
        kept.into_iter().for_each(|item| self.publisher.add(item));
        if is_round {
            self.mailbox.cost.lock().rounds += 1;
            self.follower.is_behind = true;
            // A trial's engine may be another fuzzer, which tells nobody what it keeps.
            if matches!(self.job.work, Work::Experiment(_)) {
                self.publisher.add_all(Shelf::Crashes)?;
            }
            self.report(Stage::Running)?;
        } else if self.publisher.holds_a_crash() {
            self.send()?;
        }
        if !self.mailbox.inbox.lock().is_empty() || !self.mailbox.may_import() {
            return Ok(());
        }
        if !self.follower.has_backlog() {
            // All that was announced so far has been run, so a resumed shard may start from here.
            self.record.cursors.clone_from(&self.follower.cursors);
            if self.follower.is_behind {
                self.follower.look(self.shared, |item| self.publisher.hear_of(item))?;
            }
        }
        let inputs = self.follower.fetch(self.shared)?;
        let fitting = inputs.into_iter().filter(|input| input.len() <= self.job.max_len);
        self.mailbox.inbox.lock().extend(fitting);
        Ok(())
    }

    fn send(&mut self) -> Result<(), WorkflowError> {
        while let Some(sent) = self.publisher.send_batch()? {
            self.mailbox.cost.lock().sent += sent;
        }
        Ok(())
    }

    /// Sends all that is pending, and then the shard's record.
    pub fn report(&mut self, stage: Stage) -> Result<(), WorkflowError> {
        self.send()?;
        let campaign = self.folder.join(campaign::FILE_NAME);
        if let Some(campaign) = store::read_optional_record::<CampaignRecord>(&campaign)? {
            let timeline = vec![campaign.totals()];
            self.record.campaign = Some(CampaignRecord { timeline, ..campaign });
        }
        self.record.crashes = self.publisher.logged(Shelf::Crashes).collect();
        (self.record.stage, self.record.updated) = (stage, SystemTime::now());
        self.record.exchange = *self.mailbox.cost.lock();
        self.shared.confirm(self.job)?;
        self.shared.put_record(ShardRecord::key(self.shard), &self.record)?;
        self.shared.confirm(self.job)
    }
}
