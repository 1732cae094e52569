//! One run's campaign, in a folder of which only the corpus outlasts the next run.

use super::Ci;
use crate::{
    Status, WorkflowError,
    fuzz::{Fuzz, Fuzzed, fuzz},
};
use crucible_engine::CORPUS;
use crucible_evidence::{
    campaign::Progress,
    store::{self, StoreError},
};
use std::{fs, io, path::Path};

/// Marks a campaign whose findings are in the ledger. A killed one lacks it, and keeps its crashes.
const JUDGED: &str = ".judged";

/// Passes on numbers, and no words.
pub struct CountsOnly<'a>(pub &'a dyn Status);

impl Status for CountsOnly<'_> {
    fn step(&self, _: &str) {}
    fn note(&self, _: &str) {}
    fn progress(&self, totals: &Progress) {
        self.0.progress(totals);
    }
}

pub fn run(job: &Ci<'_>, out: &Path, status: &dyn Status) -> Result<Fuzzed, WorkflowError> {
    if out.join(JUDGED).exists() {
        keep_only_the_corpus(out).map_err(StoreError::writing(out))?;
    }
    fuzz(&Fuzz { target: job.target, engine: None, search: job.search, out }, status)
}

pub fn mark_judged(out: &Path) -> Result<(), StoreError> {
    store::write(&out.join(JUDGED), "")
}

/// Each build banks the known faults anew, so the folder would otherwise grow with every run.
fn keep_only_the_corpus(out: &Path) -> io::Result<()> {
    for entry in out.read_dir()? {
        let entry = entry?;
        match entry.file_name().to_str() {
            Some(CORPUS | JUDGED) => {}
            _ if entry.file_type()?.is_dir() => fs::remove_dir_all(entry.path())?,
            _ => fs::remove_file(entry.path())?,
        }
    }
    fs::remove_file(out.join(JUDGED))
}
