//! From the files that a trial left to its record. No fuzzer's own count of edges is used.

use super::{design, faults, record::Trial, stop_if_interrupted, trial::Finished};
use crate::WorkflowError;
use crucible_engine::{CORPUS, CRASHES};
use crucible_evidence::{
    Sha256,
    experiment::Design,
    store::{self, StoreError},
};
use crucible_formats::Format;
use crucible_harness::{Replayer, Target, coverage::sweep};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

pub struct Judge<'a> {
    pub target: &'a Target,
    /// The target's code with plain libFuzzer.
    pub binary: &'a Path,
    pub format: Option<&'static dyn Format>,
    pub design: &'a Design,
    pub crucible: Sha256,
}

/// A file, and when in the trial it was written.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Find {
    pub ms: u64,
    pub path: PathBuf,
    digest: Sha256,
}

impl Judge<'_> {
    pub fn judge(&self, trial: &Finished) -> Result<Trial, WorkflowError> {
        let corpus = self.finds(trial, CORPUS)?;
        let record = Trial {
            design: design::binding(self.design),
            arm: trial.arm.to_string(),
            number: trial.number,
            seed: trial.seed,
            crucible: self.crucible,
            corpus: Sha256::of_set(corpus.iter().map(|find| find.digest)),
            executions: trial.executions,
            coverage: self.coverage(&corpus)?,
            faults: faults::identify(self.target, &self.finds(trial, CRASHES)?)?,
            field_values: self.field_values(&corpus)?,
        };
        stop_if_interrupted()?;
        Ok(record)
    }

    /// The oldest first. What an engine hands in as it is stopped counts as found at the end.
    fn finds(&self, trial: &Finished, folder: &str) -> Result<Vec<Find>, StoreError> {
        let mut finds = Vec::new();
        for path in store::files_below(&trial.folder.join(folder))? {
            let digest = Sha256::of_file(&path).map_err(StoreError::reading(&path))?;
            let written = path.metadata().and_then(|file| file.modified());
            let age = written.map_err(StoreError::reading(&path))?.duration_since(trial.started);
            let ms = (age.unwrap_or_default().as_millis() as u64).clamp(1, self.design.time_ms);
            finds.push(Find {
                ms: if trial.given.contains(&digest) { 0 } else { ms },
                path,
                digest,
            });
        }
        finds.sort();
        Ok(finds)
    }

    fn coverage(&self, corpus: &[Find]) -> Result<Vec<(u64, u64)>, WorkflowError> {
        let files: Vec<_> = corpus.iter().map(|find| find.path.clone()).collect();
        let edges = sweep(self.target, self.target.launch(self.binary)?, &files)?.edges;
        let mut curve: Vec<_> = corpus.iter().map(|find| find.ms).zip(edges).collect();
        curve.dedup_by_key(|(_, edges)| *edges);
        Ok(curve)
    }

    fn field_values(&self, corpus: &[Find]) -> Result<Vec<BTreeSet<String>>, WorkflowError> {
        let mut by_stage = Vec::<BTreeSet<_>>::new();
        let (Some(format), Some(name)) = (self.format, &self.design.count_field) else {
            return Ok(by_stage);
        };
        let mut replayer = Replayer::new(self.target);
        for find in corpus {
            stop_if_interrupted()?;
            let input = store::read(&find.path)?;
            let Some(value) = field_value(format, &input, name) else { continue };
            let stages =
                replayer.screen(&input, None)?.and_then(|run| run.stages).unwrap_or(0) as usize;
            by_stage.resize(by_stage.len().max(stages), BTreeSet::new());
            by_stage[..stages].iter_mut().for_each(|values| _ = values.insert(value.clone()));
        }
        Ok(by_stage)
    }
}

pub fn field_value(format: &dyn Format, input: &[u8], name: &str) -> Option<String> {
    let fields = format.parse(input).ok()?.fields();
    Some(fields.into_iter().find(|field| field.path == name)?.value)
}
