//! Putting what a shard kept into the store, and announcing it in the shard's log.

use super::{
    Batch, Job, Shared,
    shared::{CHUNK, Item, input_key},
};
use crate::WorkflowError;
use crucible_engine::Shelf;
use crucible_evidence::{
    Admission, Sha256,
    store::{self, StoreError},
};
use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

const LARGEST_BATCH: usize = 1024;

pub struct Publisher<'a> {
    shared: &'a Shared,
    job: &'a Job,
    shard: u16,
    /// The campaign's.
    folder: &'a Path,
    batches: u64,
    logged: HashSet<Item>,
    /// Known to be in the store, whoever put them there.
    stored: HashSet<Item>,
    /// Crashes come first.
    pending: BTreeMap<Item, PathBuf>,
}

impl<'a> Publisher<'a> {
    /// Goes on where the shard's log ends.
    pub fn resume(
        shared: &'a Shared,
        job: &'a Job,
        shard: u16,
        folder: &'a Path,
    ) -> Result<Self, WorkflowError> {
        let log = shared.log(shard)?;
        shared.confirm(job)?;
        let batches = log.len() as u64;
        let logged: HashSet<_> = log.into_iter().flat_map(Batch::items).collect();
        let (stored, pending) = (logged.clone(), BTreeMap::new());
        Ok(Self { shared, job, shard, folder, batches, logged, stored, pending })
    }

    pub fn logged(&self, shelf: Shelf) -> impl Iterator<Item = Sha256> {
        self.logged.iter().filter(move |item| item.0 == shelf).map(|item| item.1)
    }

    /// Another shard announced it. Gives whether it is new to this one.
    pub fn hear_of(&mut self, item: Item) -> bool {
        self.stored.insert(item) && !self.pending.contains_key(&item)
    }

    pub fn add(&mut self, item @ (shelf, input): Item) {
        self.add_file(item, self.folder.join(input_key(shelf.folder(), input)));
    }

    /// Adds whatever the log lacks, such as what was kept just before a kill.
    pub fn add_all(&mut self, shelf: Shelf) -> Result<(), StoreError> {
        for file in store::files_below_if_any(&self.folder.join(shelf.folder()))? {
            let named = file.file_name().and_then(|name| name.to_str()?.parse().ok());
            if named.is_none_or(|input| !self.logged.contains(&(shelf, input))) {
                let input = Sha256::of_file(&file).map_err(StoreError::reading(&file))?;
                self.add_file((shelf, input), file);
            }
        }
        Ok(())
    }

    fn add_file(&mut self, item: Item, file: PathBuf) {
        if !self.logged.contains(&item) {
            self.pending.insert(item, file);
        }
    }

    pub fn holds_a_crash(&self) -> bool {
        self.pending.first_key_value().is_some_and(|((shelf, _), _)| *shelf == Shelf::Crashes)
    }

    /// Sends one batch, and gives how many inputs the store lacked. After an error, all of it is
    /// still pending.
    pub fn send_batch(&mut self) -> Result<Option<u64>, WorkflowError> {
        if self.pending.is_empty() {
            return Ok(None);
        }
        self.shared.confirm(self.job)?;
        let items: Vec<Item> = self.pending.keys().take(LARGEST_BATCH).copied().collect();
        let lacking: Vec<_> = items.iter().filter(|item| !self.stored.contains(item)).collect();
        for chunk in lacking.chunks(CHUNK) {
            self.upload(chunk)?;
        }
        let sent = lacking.len() as u64;
        let batch = Batch::of(items.iter().copied());
        self.shared.put_record(Batch::key(self.shard, self.batches), &batch)?;
        self.shared.confirm(self.job)?;
        self.batches += 1;
        for item in items {
            self.pending.remove(&item);
            self.logged.insert(item);
            self.stored.insert(item);
        }
        Ok(Some(sent))
    }

    /// As in a campaign's folder, a crash is never there without its admission. A file that is
    /// gone or damaged here holds no other up: it is announced, and `collect` counts it as lost.
    fn upload(&self, items: &[&Item]) -> Result<(), WorkflowError> {
        let (mut admissions, mut inputs) = (Vec::new(), Vec::new());
        for &&(shelf, input) in items {
            let (binary, file) = (self.job.harness.binary, &self.pending[&(shelf, input)]);
            let admission = (shelf == Shelf::Crashes)
                .then(|| Admission::load_from(self.folder, input, binary))
                .filter(|loaded| !matches!(loaded, Err(StoreError::Damaged { .. })));
            if let Some(admission) = admission.transpose()?.flatten() {
                let place = Admission::place(input, binary);
                let bytes = store::record_bytes(place.as_ref(), &admission)?;
                admissions.push((place, bytes));
            }
            if file.try_exists().map_err(StoreError::reading(file))? {
                let bytes = Some(store::read(file)?).filter(|bytes| Sha256::of(bytes) == input);
                inputs.extend(bytes.map(|bytes| (input_key(shelf.folder(), input), bytes)));
            }
        }
        self.shared.remote.put(admissions)?;
        Ok(self.shared.remote.put(inputs)?)
    }
}
