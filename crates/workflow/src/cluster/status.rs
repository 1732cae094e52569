//! `cluster status`: the shards' records side by side, and whether they make a whole result.

use super::{
    Cost, Job, Shared,
    exchange::LONGEST_ROUND,
    record::{ShardRecord, Stage},
};
use crate::WorkflowError;
use crucible_evidence::{Sha256, campaign::Progress};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// A running shard that has written nothing for this many rounds is likely gone.
const SILENT_ROUNDS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    OtherBinary,
    OtherConditions,
    Damaged,
    Stopped,
    Silent,
    Missing,
    Running,
    Done,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::OtherBinary => "with another binary",
            Self::OtherConditions => "under other conditions",
            Self::Damaged => "damaged",
            Self::Stopped => "stopped",
            Self::Silent => "silent",
            Self::Missing => "missing",
            Self::Running => "running",
            Self::Done => "done",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub index: u16,
    pub state: State,
    pub reason: Option<String>,
    pub totals: Progress,
    pub exchange: Cost,
    #[serde(skip)]
    pub(super) record: Option<ShardRecord>,
}

#[derive(Debug, Serialize)]
pub struct Overview {
    pub job: Sha256,
    pub complete: bool,
    /// Sums, but for the time, edges, outcomes and corpus: those are the most that one shard had.
    pub totals: Progress,
    /// The distinct crash inputs that the shards say they sent.
    pub crash_files: usize,
    pub shards: Vec<Row>,
}

impl Row {
    fn without_record(index: u16, state: State, reason: Option<String>) -> Self {
        let (totals, exchange) = Default::default();
        Self { index, state, reason, totals, exchange, record: None }
    }

    pub(super) fn of(job: &Job, index: u16, record: &ShardRecord) -> Self {
        if record.job != job.id() {
            let reason = "its record belongs to another job".into();
            return Self::without_record(index, State::Damaged, Some(reason));
        }
        let ran = record.campaign.iter().map(|campaign| campaign.harness.binary);
        if let Some(other) = ran.chain([record.binary]).find(|it| *it != job.harness.binary) {
            let reason = format!("it had {other}, and the job is for {}", job.harness.binary);
            return Self::without_record(index, State::OtherBinary, Some(reason));
        }
        let is_late = record.updated.elapsed().is_ok_and(|it| it > LONGEST_ROUND * SILENT_ROUNDS);
        let (state, reason) = match &record.stage {
            Stage::Done => (State::Done, None),
            Stage::Running if is_late => (State::Silent, None),
            Stage::Running => (State::Running, None),
            Stage::Stopped(reason) => (State::Stopped, Some(reason.clone())),
        };
        let (totals, exchange) = (record.totals(), record.exchange);
        Self { index, state, reason, totals, exchange, record: Some(record.clone()) }
    }

    pub(super) fn how_to_run_anew(&self) -> String {
        format!(
            "to run it anew, remove shards/{0} from the store and shard-{0} from its work folder",
            self.index
        )
    }

    fn design(&self) -> Option<Sha256> {
        self.record.as_ref().filter(|_| self.state == State::Done)?.design
    }
}

impl Overview {
    /// Such as `3 done, 1 missing`.
    pub fn census(&self) -> String {
        let mut counts = BTreeMap::<State, usize>::new();
        self.shards.iter().for_each(|row| *counts.entry(row.state).or_default() += 1);
        let parts = counts.iter().rev().map(|(state, count)| format!("{count} {}", state.name()));
        parts.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn crashes(&self) -> BTreeSet<Sha256> {
        let records = self.shards.iter().filter_map(|row| row.record.as_ref());
        records.flat_map(|record| record.crashes.iter().copied()).collect()
    }
}

pub fn overview(shared: &Shared, job: &Job) -> Result<Overview, WorkflowError> {
    let row = |(stored, index): (Option<Result<ShardRecord, _>>, u16)| match stored {
        Some(Ok(record)) => Row::of(job, index, &record),
        Some(Err(cause)) => Row::without_record(index, State::Damaged, Some(format!("{cause}"))),
        None => Row::without_record(index, State::Missing, None),
    };
    let records = shared.shards(0..job.shards())?.into_iter();
    let mut shards: Vec<Row> = records.zip(0..job.shards()).map(row).collect();
    set_apart_other_conditions(&mut shards);
    let mut overview = Overview {
        job: job.id(),
        complete: !shards.is_empty() && shards.iter().all(|row| row.state == State::Done),
        totals: shards.iter().map(|row| row.totals).fold(Progress::default(), side_by_side),
        crash_files: 0,
        shards,
    };
    overview.crash_files = overview.crashes().len();
    Ok(overview)
}

/// Trials only compare under one design. That of most of them counts.
fn set_apart_other_conditions(shards: &mut [Row]) {
    let mut counts = BTreeMap::<Sha256, usize>::new();
    shards.iter().filter_map(Row::design).for_each(|it| *counts.entry(it).or_default() += 1);
    let usual = counts.into_iter().max_by_key(|(_, count)| *count).map(|(design, _)| design);
    for row in shards.iter_mut().filter(|row| row.design().is_some() && row.design() != usual) {
        row.state = State::OtherConditions;
        let why = "its processor, isolation or judge differs from most trials'";
        row.reason = Some(format!("{why}; {}", row.how_to_run_anew()));
    }
}

fn side_by_side(one: Progress, other: Progress) -> Progress {
    Progress {
        seconds: one.seconds.max(other.seconds),
        executions: one.executions.saturating_add(other.executions),
        edges: one.edges.max(other.edges),
        outcomes: one.outcomes.max(other.outcomes),
        corpus: one.corpus.max(other.corpus),
        crashes: one.crashes.saturating_add(other.crashes),
        set_aside: one.set_aside.saturating_add(other.set_aside),
    }
}
