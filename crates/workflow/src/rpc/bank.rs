//! Keeping played sequences as the records that `report`, `decide` and `regress` read.

use super::Subject;
use crate::{WorkflowError, reports};
use crucible_evidence::{
    Sha256,
    campaign::Control,
    findings::{self, Finding, OtherInput, TriageRecord, Variant},
    store,
};
use crucible_rpc::Played;
use crucible_triage::{
    decisions::Decisions,
    keep_reproducer,
    regress::{AdmissionManifest, Entry},
};
use serde::Serialize;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// One sequence on a server of its own.
#[derive(Serialize)]
pub struct Checked {
    pub name: String,
    pub sequence: PathBuf,
    #[serde(flatten)]
    pub played: Played,
}

pub struct Bank<'a> {
    subject: &'a Subject,
    out: &'a Path,
    record: TriageRecord,
    entries: BTreeMap<Sha256, Entry>,
}

impl<'a> Bank<'a> {
    pub fn new(subject: &'a Subject, out: &'a Path) -> Self {
        let record = TriageRecord::new(subject.build.record.clone(), subject.choice.source.clone());
        Self { subject, out, record, entries: BTreeMap::new() }
    }

    /// Plays a sequence, and keeps it with its evidence.
    pub fn play(
        &mut self,
        name: &str,
        text: &str,
        admitted_by: &str,
    ) -> Result<Checked, WorkflowError> {
        let played = self.subject.server.play_text(text, admitted_by)?;
        let Played { admission, execution, observed, stopped, .. } = &played;
        let sequence = self.out.join("sequences").join(name).with_added_extension("seq");
        store::write(&sequence, text)?;
        admission.save_in(self.out)?;
        Entry::bank(self.out, execution, observed, None)?.join(&mut self.entries);
        self.record.counts.add(observed.observation);
        let (path, observation) = (sequence.clone(), observed.observation);
        if let Some(fault) = observed.finding() {
            let findings = &mut self.record.findings;
            let at =
                findings.iter().position(|it| it.stable == fault.stable).unwrap_or_else(|| {
                    findings.push(Finding::new(fault, observation, self.subject.build.record.tier));
                    findings.len() - 1
                });
            findings[at].inputs.push(path);
            if !findings[at].exact.contains(&fault.exact) {
                let reproducer = keep_reproducer(self.out, text.as_bytes())?;
                let command = self.subject.reproduce_command(&reproducer.path);
                findings[at].add_variant(Variant::new(fault, &execution.text, reproducer, command));
            }
        } else {
            let reason = stopped.as_ref().unwrap_or(&observed.reason).clone();
            self.record.other_inputs.push(OtherInput { path, observation, reason });
        }
        Ok(Checked { name: name.into(), sequence, played })
    }

    /// Also gives the report's path.
    pub fn finish(
        mut self,
        controls: Vec<Control>,
    ) -> Result<(TriageRecord, PathBuf), WorkflowError> {
        self.record.controls = controls;
        self.record.sort();
        Decisions::load(self.out)?.apply(&mut self.record);
        AdmissionManifest { entries: self.entries.into_values().collect() }.save(self.out)?;
        store::write_record(&self.out.join(findings::FILE_NAME), &self.record)?;
        Ok((self.record, reports::refresh(self.out)?))
    }
}
