//! One fault at one source line, as a build showed it.

use crate::{WorkflowError, verify_fix::RUNS};
use crucible_evidence::{
    Admission, Class, Observation, Sha256, Stable,
    findings::{Finding, InputFile, TriageRecord, Variant},
    store::StoreError,
};
use crucible_harness::{Replayer, Target};
use crucible_triage::{keep_reproducer, read_input, reproduce_command, reproducer_path};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// A Stable identity, and the text of the source line.
pub type Identity = (Stable, Option<String>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Sighting {
    /// Without its inputs and variants.
    pub finding: Finding,
    pub variant: Variant,
    /// Those of the build that showed it.
    pub detectors: Vec<String>,
}

pub enum Replayed {
    Shows(Box<Sighting>),
    Clean,
    CannotTell(&'static str),
}

fn intact(folder: &Path, file: &InputFile) -> Option<Vec<u8>> {
    let bytes = read_input(&reproducer_path(folder, file.sha256)).ok()?;
    (Sha256::of(&bytes) == file.sha256).then_some(bytes)
}

fn detectors(target: &Target) -> Vec<String> {
    target.record().detectors.into_iter().map(|detector| detector.name).collect()
}

impl Sighting {
    pub fn all_in(record: &TriageRecord) -> impl Iterator<Item = Self> {
        record.findings.iter().flat_map(move |finding| {
            let (exact, inputs, variants) = Default::default();
            let bare = Finding { exact, inputs, variants, ..finding.clone() };
            finding.variants.iter().map(move |variant| Self {
                finding: Finding { site: variant.site.clone(), ..bare.clone() },
                variant: variant.clone(),
                detectors: record.harness.detectors.iter().map(|it| it.name.clone()).collect(),
            })
        })
    }

    /// The other classes stop at an arbitrary line.
    pub fn goes_by_line(&self) -> bool {
        !matches!(self.finding.class, Class::Timeout | Class::OutOfMemory | Class::StackOverflow)
    }

    /// White space is left out, so that a formatter makes no fault new.
    pub fn identity(&self) -> Identity {
        let source = self.variant.source.as_ref().filter(|_| self.goes_by_line());
        (self.finding.stable.clone(), source.map(|it| it.line_text.split_whitespace().collect()))
    }

    /// Copies its inputs and their admission to another folder, as far as they are there.
    pub fn copy(&mut self, from: &Path, to: &Path, target: &Target) -> Result<(), WorkflowError> {
        let variant = &mut self.variant;
        Admission::load_any(from, variant.reproducer.sha256)?
            .map(|it| it.save_in(to))
            .transpose()?;
        for file in [&mut variant.reproducer].into_iter().chain(&mut variant.minimized) {
            if let Some(bytes) = intact(from, file) {
                let kept = reproducer_path(to, file.sha256);
                if kept.exists() && intact(to, file).is_none() {
                    std::fs::remove_file(&kept).map_err(StoreError::writing(&kept))?;
                }
                *file = keep_reproducer(to, &bytes)?;
            }
        }
        variant.reproduce_command = reproduce_command(target, &variant.reproducer.path);
        Ok(())
    }

    /// Runs its reproducer, which lies in `folder`, until a run is not clean.
    pub fn replay(
        &self,
        folder: &Path,
        build: &mut Replayer<'_>,
    ) -> Result<Replayed, WorkflowError> {
        let (target, file) = (build.target(), &self.variant.reproducer);
        let Some(input) = intact(folder, file) else {
            return Ok(Replayed::CannotTell("its reproducer is missing or damaged"));
        };
        let Some(admission) = Admission::load_any(folder, file.sha256)? else {
            return Ok(Replayed::CannotTell("its reproducer has no admission"));
        };
        for runs in 1..=RUNS as u32 {
            let (_, execution, observed) = build.examine(&input, &admission.admitted_by)?;
            let fault = match observed.finding() {
                Some(fault) => fault,
                None if observed.observation == Observation::Clean => continue,
                None => return Ok(Replayed::CannotTell("its replay is neither clean nor a fault")),
            };
            let file = InputFile::new(reproducer_path(folder, file.sha256), &input);
            let command = reproduce_command(target, &file.path);
            let mut variant = Variant::new(fault, &execution.text, file, command);
            variant.reproduction.runs = runs;
            variant.nearest_valid = self.variant.nearest_valid.clone();
            let finding = Finding::new(fault, observed.observation, target.settings.tier);
            let mut seen = Self { finding, variant, detectors: detectors(target) };
            if seen.identity() == self.identity() {
                seen.variant.minimized = self.variant.minimized.clone();
            }
            return Ok(Replayed::Shows(seen.into()));
        }
        let present = detectors(target);
        Ok(match self.detectors.iter().all(|needed| present.contains(needed)) {
            true => Replayed::Clean,
            false => Replayed::CannotTell("this build lacks a detector that the earlier one had"),
        })
    }
}
