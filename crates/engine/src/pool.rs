//! What the workers of a campaign share: coverage, the corpus on disk, and the totals.

use crate::{
    CORPUS, EngineError, Plan, Shelf, bank::Bank, outcomes::Outcome, rules::Rules,
    telemetry::Telemetry,
};
use crucible_evidence::{
    campaign::{Feedback, Progress},
    store::{self, StoreError},
};
use crucible_process::forkserver::Edge;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

/// An edge that this many inputs reach says little about any one of them.
pub const COMMON: u16 = 48;

/// A bound for targets whose messages or structures never repeat.
const KINDS: usize = 2048;

/// The largest hit count in the same bucket, so that a longer loop counts as new only now and then.
pub fn ceiling(hits: u8) -> u8 {
    match hits {
        0..=3 => hits,
        4..=7 => 7,
        8..=15 => 15,
        16..=31 => 31,
        32..=127 => 127,
        _ => u8::MAX,
    }
}

/// Why an input is in the corpus.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub file: PathBuf,
    pub new_edges: u32,
    /// In a black-box search, this is worth as much as an edge.
    pub new_outcome: bool,
    /// Its edges that were not common when it was found.
    pub rare_edges: Vec<u32>,
    pub cost: Duration,
    pub stages: Option<u32>,
    pub finder: usize,
    /// The first input with some choice, such as an architecture, that got as far as any.
    pub milestone: bool,
}

libafl_bolts::impl_serdeany!(Profile);

#[derive(Default)]
struct Coverage {
    ceilings: Vec<u8>,
    holders: Vec<u16>,
    edges: u64,
    rejections: foldhash::HashSet<u64>,
    structures: foldhash::HashSet<u64>,
    entries: Vec<Arc<Profile>>,
}

pub struct Pool<'a> {
    pub plan: Plan<'a>,
    pub black_box: bool,
    pub bank: Bank<'a>,
    pub rules: Rules,
    pub telemetry: Mutex<Telemetry>,
    pub executions: AtomicU64,
    pub set_aside: AtomicU64,
    pub started: Instant,
    coverage: Mutex<Coverage>,
    failure: Mutex<Option<EngineError>>,
    failed: AtomicBool,
}

impl<'a> Pool<'a> {
    pub fn new(plan: Plan<'a>) -> Result<Self, EngineError> {
        Ok(Self {
            plan,
            black_box: plan.target.settings.feedback() == Feedback::BlackBox,
            rules: Rules::new(&plan.target.settings.repair, plan.format)?,
            bank: Bank::open(plan.target, plan.folder)?,
            telemetry: Mutex::new(Telemetry::load(plan.folder)?),
            executions: AtomicU64::new(0),
            set_aside: AtomicU64::new(0),
            started: Instant::now(),
            coverage: Mutex::default(),
            failure: Mutex::default(),
            failed: AtomicBool::new(false),
        })
    }

    pub fn is_over(&self) -> bool {
        self.started.elapsed() >= self.plan.time
            || self.failed.load(Relaxed)
            || crucible_process::interrupted()
    }

    /// Ends the campaign, and keeps the first cause. LibAFL gets an error of its own type.
    pub fn fail(&self, cause: impl Into<EngineError>) -> libafl::Error {
        self.failure.lock().get_or_insert(cause.into());
        self.failed.store(true, Relaxed);
        libafl::Error::shutting_down()
    }

    pub fn take_failure(&self) -> Option<EngineError> {
        self.failure.lock().take()
    }

    /// Keeps the input if it reaches an edge, a hit count or an outcome that is new.
    /// `profile` comes without its edges, and `stored` is its file if it is on disk already.
    pub fn offer(
        &self,
        bytes: &[u8],
        edges: &[Edge],
        outcome: Option<Outcome>,
        mut profile: Profile,
        stored: Option<&Path>,
    ) -> Result<Option<Profile>, StoreError> {
        let mut coverage = self.coverage.lock();
        let needed = edges
            .iter()
            .map(|edge| edge.index() + 1)
            .max()
            .unwrap_or(0)
            .max(coverage.ceilings.len());
        coverage.ceilings.resize(needed, 0);
        coverage.holders.resize(needed, 0);
        let new_outcome = outcome.is_some_and(|outcome| {
            let (known, kind) = match outcome {
                Outcome::Rejected(kind) => (&mut coverage.rejections, kind),
                Outcome::Accepted(kind) => (&mut coverage.structures, kind),
            };
            known.len() < KINDS && known.insert(kind)
        });
        profile.new_outcome = new_outcome && self.black_box;
        if !profile.milestone
            && !new_outcome
            && edges.iter().all(|edge| edge.hits() <= coverage.ceilings[edge.index()])
        {
            return Ok(None);
        }
        profile.file = match stored {
            Some(file) => file.into(),
            None => {
                let corpus = self.plan.folder.join(CORPUS);
                let input = store::write_input(&corpus, bytes)?;
                self.plan.tell_peers(Shelf::Corpus, input);
                corpus.join(input.to_string())
            }
        };
        for edge in edges {
            let at = edge.index();
            profile.new_edges += u32::from(coverage.ceilings[at] == 0);
            coverage.ceilings[at] = coverage.ceilings[at].max(ceiling(edge.hits()));
            if coverage.holders[at] < COMMON {
                coverage.holders[at] += 1;
                profile.rare_edges.push(at as u32);
            }
        }
        coverage.edges += u64::from(profile.new_edges);
        coverage.entries.push(Arc::new(profile.clone()));
        Ok(Some(profile))
    }

    pub fn entries_from(&self, first: usize) -> Vec<Arc<Profile>> {
        self.coverage.lock().entries[first..].to_vec()
    }

    /// Gives each input its share of its edges: an edge that n inputs reach is worth 1/n to each.
    pub fn rarities<'e>(&self, rare_edges: impl Iterator<Item = &'e mut Vec<u32>>) -> Vec<f64> {
        let coverage = self.coverage.lock();
        let holders = |edge: &u32| coverage.holders[*edge as usize];
        rare_edges
            .map(|edges| {
                edges.retain(|edge| holders(edge) < COMMON);
                edges.iter().map(|edge| 1.0 / f64::from(holders(edge))).sum()
            })
            .collect()
    }

    pub fn progress(&self) -> Progress {
        let coverage = self.coverage.lock();
        let outcomes = coverage.rejections.len() + coverage.structures.len();
        Progress {
            seconds: self.started.elapsed().as_secs_f64(),
            executions: self.executions.load(Relaxed),
            set_aside: self.set_aside.load(Relaxed),
            edges: coverage.edges,
            outcomes: if self.black_box { outcomes as u64 } else { 0 },
            corpus: coverage.entries.len() as u64,
            crashes: self.bank.crashes_this_run(),
        }
    }

    pub fn save(&self) -> Result<(), StoreError> {
        self.bank.save()?;
        let telemetry = self.telemetry.lock().clone();
        telemetry.save(self.plan.folder)
    }
}
