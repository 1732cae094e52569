//! `shards/N/shard.json`: what a shard says of itself. Only that shard writes it.

use super::{Job, shared::shard_key};
use crucible_evidence::{
    Sha256,
    campaign::{CampaignRecord, Progress},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    time::SystemTime,
};

/// What the exchange has cost a shard, over all its runs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cost {
    /// CPU time spent on the store.
    pub transfer_seconds: f64,
    /// The time in which workers ran other shards' inputs.
    pub import_seconds: f64,
    pub sent: u64,
    pub received: u64,
    pub rounds: u64,
}

impl Cost {
    pub fn seconds(&self) -> f64 {
        self.transfer_seconds + self.import_seconds
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Running,
    /// It had its whole time, and all that it kept is in the store.
    Done,
    Stopped(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShardRecord {
    pub job: Sha256,
    pub binary: Sha256,
    pub stage: Stage,
    #[serde(with = "humantime_serde")]
    pub updated: SystemTime,
    /// With only the last point of its timeline.
    pub campaign: Option<CampaignRecord>,
    /// The hash of a trial's conditions.
    pub design: Option<Sha256>,
    pub crashes: BTreeSet<Sha256>,
    /// How many batches of each neighbour's log it has run.
    pub cursors: BTreeMap<u16, u64>,
    pub exchange: Cost,
}

impl ShardRecord {
    pub fn key(shard: u16) -> String {
        shard_key(shard, "shard.json")
    }

    pub fn new(job: &Job) -> Self {
        Self {
            job: job.id(),
            binary: job.harness.binary,
            stage: Stage::Running,
            updated: SystemTime::now(),
            campaign: None,
            design: None,
            crashes: BTreeSet::new(),
            cursors: BTreeMap::new(),
            exchange: Cost::default(),
        }
    }

    pub fn totals(&self) -> Progress {
        self.campaign.as_ref().map(CampaignRecord::totals).unwrap_or_default()
    }
}
