//! The private folder that is kept between runs, the published one, and what may go into which.

use super::{
    IdKey,
    ledger::{self, Entry, Ledger},
};
use crate::{WorkflowError, reports};
use crucible_evidence::{
    campaign::Control,
    findings::{self, Finding, Status, TriageRecord},
    store::{self, StoreError},
};
use crucible_harness::{HarnessError, Target};
use crucible_process::ProcessError;
use crucible_report::{Format, check::Check};
use crucible_triage::decisions::{Decisions, Ruling};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

const SUMMARY: &str = "summary.md";
const SARIF: &str = "crucible.sarif";
const DETAILS: &str = "crucible-details";
const ERROR_LOG: &str = "error.log";

/// Who reads the log and the published folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Public,
    Team,
}

pub struct Folders {
    pub(super) state: PathBuf,
    pub(super) audience: Audience,
    pub(super) ledger: Ledger,
    pub(super) key: IdKey,
    out: PathBuf,
    _lock: store::Lock,
}

impl Folders {
    /// The error is fit for the audience.
    pub fn open(state: &Path, out: &Path, audience: Audience) -> Result<Self, WorkflowError> {
        Self::claim(state, out, audience).map_err(|error| {
            let (Ok(message) | Err(message)) = told_to(audience, &error);
            WorkflowError::Usage(message)
        })
    }

    fn claim(state: &Path, out: &Path, audience: Audience) -> Result<Self, WorkflowError> {
        let real = |folder: &Path| {
            let made = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
            made.map_err(|cause| {
                WorkflowError::Usage(format!("cannot write {}: {cause}", folder.display()))
            })
        };
        let (real_state, real_out) = (real(state)?, real(out)?);
        if real_state.starts_with(&real_out) || real_out.starts_with(&real_state) {
            let why = "--out is published and --state is private, so neither may lie in the other";
            return Err(WorkflowError::Usage(why.into()));
        }
        // However this run ends, an earlier one's result must not pass for its own.
        write_check(out, &Check::unfinished("the run did not reach its end."))?;
        let details = out.join(DETAILS);
        if details.exists() {
            fs::remove_dir_all(&details).map_err(StoreError::writing(&details))?;
        }
        let path = state.join(ledger::FILE_NAME);
        if !path.exists() && !store::files_below(state)?.is_empty() {
            return Err(WorkflowError::Usage(format!(
                "{} holds files and no {}: --state needs a folder of its own, and --known takes \
                 the findings of `fuzz` or `triage`",
                state.display(),
                ledger::FILE_NAME
            )));
        }
        let _lock = store::lock(state)?;
        let ledger = store::read_optional_record(&path)?.map_or_else(Ledger::new, Ok)?;
        let key = IdKey::from_environment(ledger.key)?;
        let folders = Self { state: state.into(), out: out.into(), audience, ledger, key, _lock };
        folders.save()?;
        store::write(&state.join(".gitignore"), "*\n")?;
        store::write(&state.join(ERROR_LOG), "")?;
        Ok(folders)
    }

    pub(super) fn save(&self) -> Result<(), StoreError> {
        store::write_record(&self.state.join(ledger::FILE_NAME), &self.ledger)
    }

    /// Writes both folders' reports on the faults that the build shows. Returns what may be printed.
    pub(super) fn publish(
        &self,
        check: Check,
        present: &[&Entry],
        target: &Target,
        controls: &[Control],
    ) -> Result<Check, WorkflowError> {
        store::write(&self.state.join(SUMMARY), check.markdown())?;
        self.write_findings(&self.state, present, target, controls)?;
        if self.audience == Audience::Public {
            let check = check.without_details();
            write_check(&self.out, &check)?;
            return Ok(check);
        }
        let details = self.out.join(DETAILS);
        let mut open = present.to_vec();
        open.retain(|entry| entry.ruling != Some(Ruling::Dismissed));
        self.write_findings(&details, &open, target, controls)?;
        write_check(&self.out, &check)?;
        if check.is_complete() {
            store::write(&self.out.join(SARIF), reports::render(&details, Format::Sarif)?)?;
        }
        Ok(check)
    }

    /// Makes `folder` one that `report`, `decide` and `--known` can read.
    fn write_findings(
        &self,
        folder: &Path,
        entries: &[&Entry],
        target: &Target,
        controls: &[Control],
    ) -> Result<(), WorkflowError> {
        let root = target.build.as_ref().map(|build| build.source_root.clone());
        let mut record = TriageRecord::new(target.record(), root);
        let mut findings = BTreeMap::<_, Finding>::new();
        for entry in entries {
            let mut sighting = entry.sighting.clone();
            sighting.copy(&self.state, folder, target)?;
            record.counts.add(sighting.finding.observation);
            let finding =
                findings.entry(sighting.finding.stable.clone()).or_insert(sighting.finding);
            finding.inputs.push(sighting.variant.reproducer.path.clone());
            finding.add_variant(sighting.variant);
        }
        (record.controls, record.findings) = (controls.into(), findings.into_values().collect());
        Decisions::load(&self.state)?.apply(&mut record);
        let open = entries.iter().filter(|entry| entry.ruling != Some(Ruling::Dismissed));
        let open: BTreeSet<_> = open.map(|entry| &entry.sighting.finding.stable).collect();
        for finding in &mut record.findings {
            let is_open = open.contains(&finding.stable);
            finding.status = if is_open { Status::Open } else { Status::Dismissed };
        }
        record.sort();
        store::write_record(&folder.join(findings::FILE_NAME), &record)?;
        reports::refresh(folder).map(drop)
    }

    /// Keeps the whole error in private, and publishes and returns what the audience may know of it.
    pub fn give_up(&self, error: &WorkflowError) -> String {
        let log = self.state.join(ERROR_LOG);
        let logged = store::write(&log, format!("{error}\n"));
        let message = told_to(self.audience, error).unwrap_or_else(|kind| match logged {
            Ok(()) => format!("{kind} It is in {}.", log.display()),
            Err(_) => kind,
        });
        // If this fails too, the files still say that the run did not end.
        let _ = write_check(&self.out, &Check::unfinished(&message));
        message
    }
}

fn write_check(out: &Path, check: &Check) -> Result<(), WorkflowError> {
    store::write(&out.join(SUMMARY), check.markdown())?;
    store::write(&out.join("junit.xml"), check.junit()?)?;
    Ok(store::write(&out.join(SARIF), check.sarif())?)
}

/// The message, or just its kind. Only errors that are known to quote no target, compiler or record
/// are let through, so one that is added later is withheld.
fn told_to(audience: Audience, error: &WorkflowError) -> Result<String, String> {
    use {HarnessError as H, WorkflowError as W};
    let kind = match error {
        _ if audience == Audience::Team => return Ok(error.to_string()),
        W::Usage(_)
        | W::Store(StoreError::Newer { .. } | StoreError::Busy(_))
        | W::Harness(
            H::Unknown { .. }
            | H::Unavailable { .. }
            | H::Settings { .. }
            | H::Missing { .. }
            | H::NotASourceTree(_)
            | H::SourceForFile(_)
            | H::NotAHarness { .. }
            | H::NoCache
            | H::NoMutator(_)
            | H::Process(ProcessError::NoSandbox { .. }),
        ) => return Ok(error.to_string()),
        W::Harness(H::Controls(_)) => "the harness failed its controls".into(),
        W::Harness(_) => "the harness could not be built or run".into(),
        W::Store(StoreError::Damaged { .. }) => "a stored record is damaged".into(),
        W::Store(StoreError::Read { cause, .. } | StoreError::Write { cause, .. }) => {
            format!("a file could not be read or written: {}", cause.kind())
        }
        _ => "fuzzing or triage failed".into(),
    };
    Err(format!(
        "{kind}. The message is withheld without --details, since it may describe a fault."
    ))
}
