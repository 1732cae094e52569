//! `rpc run`: the controls, then each sequence on a server of its own.

pub use super::bank::Checked;

use super::{Build, Subject, bank::Bank, build::read_sequence};
use crate::{Status, WorkflowError};
use crucible_evidence::{
    Observation, Sha256,
    campaign::{Control, ControlResult},
    findings::TriageRecord,
    store,
};
use crucible_rpc::{Played, Server, checks};
use serde::Serialize;
use std::path::{Path, PathBuf};

const ADMITTED_BY: &str = "rpc run";
const FILE_NAME: &str = "receipt.json";
const SCOPE: &str = "These results are about this build alone. What a server keeps for each \
    connection is no security boundary unless its makers say so.";

pub struct Run<'a> {
    pub subject: &'a Subject,
    /// Played in the place of the built-in checks.
    pub sequences: &'a [PathBuf],
    /// `None` builds the stock server with zeroing, from the subject's source or the pin.
    pub zeroing_server: Option<&'a Path>,
    pub out: Option<&'a Path>,
}

#[derive(Serialize)]
pub struct Controls {
    pub round_trip: ControlResult,
    pub zero_on_allocation: ControlResult,
    pub details: Vec<Control>,
}

#[derive(Serialize)]
pub struct Receipt {
    pub server: Build,
    /// From the handshake.
    pub protocol: Option<String>,
    pub controls: Controls,
    /// What was played, controls aside.
    pub strategies: Vec<String>,
    /// With the round trip first.
    pub checks: Vec<Checked>,
    pub scope: &'static str,
    pub report: PathBuf,
    #[serde(skip)]
    pub triage: TriageRecord,
}

pub(super) fn control(name: &str, passed: &str, played: &Played) -> Control {
    let (result, detail) = match (played.observed.observation, &played.stopped) {
        (Observation::Clean, _) => (ControlResult::Passed, passed.into()),
        (other, why) => (
            ControlResult::Failed,
            format!("{other}: {}", why.as_ref().unwrap_or(&played.observed.reason)),
        ),
    };
    Control { name: name.into(), result, detail }
}

pub(super) fn round_trip(
    bank: &mut Bank<'_>,
    admitted_by: &str,
) -> Result<(Checked, Control), WorkflowError> {
    let checked = bank.play(checks::ROUND_TRIP.0, checks::ROUND_TRIP.1, admitted_by)?;
    let control = control("what is set comes back", "byte for byte", &checked.played);
    Ok((checked, control))
}

/// After a failed control nothing more is played, and the receipt says so.
pub fn run(job: &Run<'_>, status: &dyn Status) -> Result<Receipt, WorkflowError> {
    let (subject, sequences) = (job.subject, sequences(job)?);
    // A run of other sequences, or on another build, must not replace this one's findings.
    let texts = sequences.iter().map(|it| it.text.clone());
    let binaries =
        [&subject.build.record.binary].into_iter().chain(subject.build.libraries.values());
    let key = Sha256::of_parts(texts.chain(binaries.map(Sha256::to_string))).short();
    let out = job.out.map_or_else(|| format!("crucible-out/rpc-run-{key}").into(), Path::to_owned);
    let _lock = store::lock(&out)?;
    let mut bank = Bank::new(subject, &out);

    status.step("running the controls");
    let (first, round_trip) = round_trip(&mut bank, ADMITTED_BY)?;
    let is_needed = round_trip.result == ControlResult::Passed
        && sequences.iter().any(|it| it.looks_for_residue);
    let zeroing = zero_on_allocation(job, is_needed, status)?;
    let (protocol, mut checks) = (first.played.transcript.version.clone(), vec![first]);
    let (results, details) = ([round_trip.result, zeroing.result], vec![round_trip, zeroing]);
    for Named { name, text, .. } in
        sequences.iter().filter(|_| !results.contains(&ControlResult::Failed))
    {
        status.step(&format!("playing {name}"));
        checks.push(bank.play(name, text, ADMITTED_BY)?);
    }
    let (triage, report) = bank.finish(details.clone())?;
    let receipt = Receipt {
        server: subject.build.clone(),
        protocol,
        controls: Controls { round_trip: results[0], zero_on_allocation: results[1], details },
        strategies: checks[1..].iter().map(|checked| checked.name.clone()).collect(),
        checks,
        scope: SCOPE,
        report,
        triage,
    };
    store::write_record(&out.join(FILE_NAME), &receipt)?;
    Ok(receipt)
}

struct Named {
    name: String,
    text: String,
    looks_for_residue: bool,
}

/// Each is read before anything is launched.
fn sequences(job: &Run<'_>) -> Result<Vec<Named>, WorkflowError> {
    let named = |name: String, text: String, origin: &dyn std::fmt::Display| {
        let parsed = job.subject.server.read(&text);
        let parsed =
            parsed.map_err(|cause| WorkflowError::Refused(format!("{origin}: {cause}")))?;
        Ok(Named { name, text, looks_for_residue: parsed.looks_for_residue() })
    };
    if job.sequences.is_empty() {
        let built_in = checks::STRATEGIES.into_iter().chain([checks::ALLOCATION_REUSE]);
        return built_in.map(|(name, text)| named(name.into(), text.into(), &name)).collect();
    }
    // Numbered, so that files of one name stay apart, and none that was handed in is overwritten.
    let file = |(number, path): (usize, &PathBuf)| {
        let stem = path.file_stem().unwrap_or_default().display();
        named(format!("{number}-{stem}"), read_sequence(path)?, &path.display())
    };
    (1..).zip(job.sequences).map(file).collect()
}

fn zero_on_allocation(
    job: &Run<'_>,
    is_needed: bool,
    status: &dyn Status,
) -> Result<Control, WorkflowError> {
    const NAME: &str = "a server that zeroes on allocation shows no marker";
    if !is_needed {
        let detail = "no sequence that looks for the marker was played".into();
        return Ok(Control { name: NAME.into(), result: ControlResult::NotApplicable, detail });
    }
    let binary = match job.zeroing_server {
        Some(binary) => binary.to_owned(),
        None => Server::build_zeroing(job.subject.choice.source.as_deref(), &|it| status.step(it))?,
    };
    let server = Server::open(&binary, None, job.subject.server.launching)?;
    let played = server.play_text(checks::ALLOCATION_REUSE.1, ADMITTED_BY)?;
    let passed =
        format!("server {} gave out the marker's memory again", server.program.digest.short());
    Ok(control(NAME, &passed, &played))
}
