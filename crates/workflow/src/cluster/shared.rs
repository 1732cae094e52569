//! What lies where in a job's store.

use super::{Job, record::ShardRecord};
use crate::WorkflowError;
use crucible_engine::Shelf;
use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use crucible_remote::{Location, Remote};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::path::Path;

const JOB: &str = "job.json";
/// How many objects are in memory at once.
pub(super) const CHUNK: usize = 32;

pub(super) type Item = (Shelf, Sha256);

/// One entry of a shard's log: inputs that it kept. They were in the store before it was written.
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    pub crashes: Vec<Sha256>,
    pub corpus: Vec<Sha256>,
}

impl Batch {
    pub fn key(shard: u16, number: u64) -> String {
        shard_key(shard, &format!("log/{number}.json"))
    }

    pub(super) fn of(items: impl Iterator<Item = Item> + Clone) -> Self {
        let on = |shelf| items.clone().filter(|item| item.0 == shelf).map(|it| it.1).collect();
        Self { crashes: on(Shelf::Crashes), corpus: on(Shelf::Corpus) }
    }

    pub(super) fn items(self) -> impl Iterator<Item = Item> {
        let crashes = self.crashes.into_iter().map(|input| (Shelf::Crashes, input));
        crashes.chain(self.corpus.into_iter().map(|input| (Shelf::Corpus, input)))
    }
}

pub(super) fn shard_key(shard: u16, name: &str) -> String {
    format!("shards/{shard}/{name}")
}

pub(super) fn input_key(folder: &str, input: Sha256) -> String {
    format!("{folder}/{input}")
}

/// `None` for a record that is absent.
type Stored<T> = Option<Result<T, StoreError>>;

pub struct Shared {
    pub location: Location,
    pub remote: Box<dyn Remote>,
}

impl Shared {
    pub fn open(location: Location, machine_credentials: bool) -> Result<Self, WorkflowError> {
        Ok(Self { remote: location.open(machine_credentials)?, location })
    }

    fn records<T: DeserializeOwned>(
        &self,
        keys: &[String],
    ) -> Result<Vec<Stored<T>>, WorkflowError> {
        let parse = |(key, bytes): (&String, Option<Vec<u8>>)| {
            Some(store::parse_record(Path::new(key), &bytes?))
        };
        Ok(keys.iter().zip(self.remote.get(keys)?).map(parse).collect())
    }

    pub fn put_record(&self, key: String, record: &impl Serialize) -> Result<(), WorkflowError> {
        let bytes = store::record_bytes(key.as_ref(), record)?;
        Ok(self.remote.put(vec![(key, bytes)])?)
    }

    pub(super) fn job_if_any(&self) -> Result<Option<Job>, WorkflowError> {
        Ok(self.records(&[JOB.into()])?.pop().flatten().transpose()?)
    }

    pub fn job(&self) -> Result<Job, WorkflowError> {
        self.job_if_any()?.ok_or_else(|| WorkflowError::NoJob(self.location.clone()))
    }

    pub(super) fn put_job(&self, job: &Job) -> Result<(), WorkflowError> {
        self.put_record(JOB.into(), job)
    }

    /// An unmounted folder looks empty and takes writes, so only the job's record shows that the
    /// store is there.
    pub(super) fn confirm(&self, job: &Job) -> Result<(), WorkflowError> {
        if self.job()?.id() == job.id() {
            return Ok(());
        }
        Err(WorkflowError::Refused(format!("{} holds another job now", self.location)))
    }

    pub(super) fn shards(
        &self,
        shards: impl Iterator<Item = u16>,
    ) -> Result<Vec<Stored<ShardRecord>>, WorkflowError> {
        self.records(&shards.map(ShardRecord::key).collect::<Vec<_>>())
    }

    /// A damaged batch is an empty one: it only announces inputs, which `collect` finds without it.
    pub(super) fn batches(
        &self,
        places: impl Iterator<Item = (u16, u64)>,
    ) -> Result<Vec<Option<Batch>>, WorkflowError> {
        let keys: Vec<_> = places.map(|(shard, number)| Batch::key(shard, number)).collect();
        Ok(self.records(&keys)?.into_iter().map(|it| Some(it?.unwrap_or_default())).collect())
    }

    pub(super) fn log(&self, shard: u16) -> Result<Vec<Batch>, WorkflowError> {
        let mut log = Vec::new();
        loop {
            let numbers = (log.len() as u64..).take(CHUNK);
            for batch in self.batches(numbers.map(|number| (shard, number)))? {
                let Some(batch) = batch else { return Ok(log) };
                log.push(batch);
            }
        }
    }

    /// With `None` for an input that is absent, or is not what its name says.
    pub(super) fn inputs(
        &self,
        inputs: &[(&str, Sha256)],
    ) -> Result<Vec<Option<Vec<u8>>>, WorkflowError> {
        let keys: Vec<_> = inputs.iter().map(|(folder, input)| input_key(folder, *input)).collect();
        let found = self.remote.get(&keys)?.into_iter().zip(inputs);
        Ok(found.map(|(bytes, (_, name))| bytes.filter(|it| Sha256::of(it) == *name)).collect())
    }

    pub(super) fn names(&self, folder: &str) -> Result<Vec<Sha256>, WorkflowError> {
        Ok(self.remote.list(folder)?.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// Copies those of a folder's inputs that `into` lacks. Gives the ones that could not be had.
    pub(super) fn download(
        &self,
        folder: &str,
        inputs: impl IntoIterator<Item = Sha256>,
        into: &Path,
    ) -> Result<Vec<Sha256>, WorkflowError> {
        let lacking = inputs.into_iter().filter(|input| !into.join(input.to_string()).exists());
        let lacking: Vec<_> = lacking.map(|input| (folder, input)).collect();
        let mut lost = Vec::new();
        for chunk in lacking.chunks(CHUNK) {
            for (bytes, (_, input)) in self.inputs(chunk)?.into_iter().zip(chunk) {
                match bytes {
                    Some(bytes) => store::write(&into.join(input.to_string()), bytes)?,
                    None => lost.push(*input),
                }
            }
        }
        Ok(lost)
    }
}
