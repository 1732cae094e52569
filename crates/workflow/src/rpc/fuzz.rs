//! `rpc fuzz`: a campaign on a harness, then each finding on the server over a real socket.

use super::{
    Build, Subject,
    bank::{Bank, Checked},
    build::read_sequence,
    run::round_trip,
};
use crate::{
    Search, Status, WorkflowError,
    fuzz::{Fuzz, Fuzzed},
};
use crucible_evidence::{
    Category, Exact, Observed, Stable,
    findings::Finding,
    store::{self, StoreError},
};
use crucible_harness::controls::require_passed;
use crucible_rpc::{
    Profile, RpcError,
    fuzz::{Dialect, seed_script},
};
use serde::Serialize;
use std::path::{Path, PathBuf};

const ADMITTED_BY: &str = "rpc fuzz";
/// Within the campaign's folder. It holds the server's own findings and report.
const FOLDER: &str = "server";
const FILE_NAME: &str = "replays.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OnServer {
    /// The server showed the same Stable identity.
    Reproduced,
    DifferentFault,
    NotReproduced,
    Unknown,
}

/// One Exact identity of the harness, on the server.
#[derive(Serialize)]
pub struct Replay {
    pub stable: Stable,
    pub exact: Exact,
    pub verdict: OnServer,
    /// `None` if the input makes no sequence that the client can play.
    pub played: Option<Checked>,
}

#[derive(Serialize)]
pub struct Replays {
    pub server: Build,
    pub replays: Vec<Replay>,
    pub server_report: PathBuf,
}

#[derive(Serialize)]
pub struct RpcFuzzed {
    #[serde(flatten)]
    pub fuzzed: Fuzzed,
    #[serde(flatten)]
    pub on_server: Replays,
}

pub fn fuzz(
    job: &Fuzz<'_>,
    subject: &Subject,
    status: &dyn Status,
) -> Result<RpcFuzzed, WorkflowError> {
    let dialect =
        job.target.settings.format.as_deref().and_then(Dialect::named).ok_or_else(|| {
            WorkflowError::Refused(format!(
                "{} is no RPC harness; `crucible fuzz` runs it",
                job.target.name
            ))
        })?;
    let profile = Profile::derive(&job.target.binary)?;
    if profile.commands != subject.server.profile.commands
        || profile.tensor != subject.server.profile.tensor
    {
        let why =
            "the harness and the server differ in their wire layouts; build both from one source";
        return Err(WorkflowError::Refused(why.into()));
    }
    let out = job.out.join(FOLDER);
    let _lock = store::lock(&out)?;
    let mut bank = Bank::new(subject, &out);
    let controls = vec![round_trip(&mut bank, ADMITTED_BY)?.1];
    require_passed(&controls)?;

    let converted = tempfile::tempdir().map_err(StoreError::writing(&std::env::temp_dir()))?;
    let seeds = job
        .search
        .seeds
        .map(|seeds| convert(seeds, converted.path(), dialect, &profile))
        .transpose()?;
    let fuzzed =
        crate::fuzz::fuzz(&Fuzz { search: Search { seeds, ..job.search }, ..*job }, status)?;

    let mut replays = Vec::new();
    for finding in &fuzzed.triage.findings {
        for variant in &finding.variants {
            status.step(&format!("replaying on the server: {}", variant.exact));
            let input =
                store::read(&variant.minimized.as_ref().unwrap_or(&variant.reproducer).path)?;
            let text = dialect.read(&input).map(|(script, _)| script.to_text(&profile));
            let played =
                match bank.play(variant.exact.as_str(), &text.unwrap_or_default(), ADMITTED_BY) {
                    Err(WorkflowError::Rpc(RpcError::Sequence { .. } | RpcError::Refused(_))) => {
                        None
                    }
                    played => Some(played?),
                };
            let verdict = played
                .as_ref()
                .map_or(OnServer::Unknown, |it| verdict(finding, &it.played.observed));
            replays.push(Replay {
                stable: finding.stable.clone(),
                exact: variant.exact.clone(),
                verdict,
                played,
            });
        }
    }
    let on_server =
        Replays { server: subject.build.clone(), replays, server_report: bank.finish(controls)?.1 };
    store::write_record(&out.join(FILE_NAME), &on_server)?;
    Ok(RpcFuzzed { fuzzed, on_server })
}

fn verdict(finding: &Finding, observed: &Observed) -> OnServer {
    match observed.finding() {
        Some(fault) if fault.stable == finding.stable => OnServer::Reproduced,
        // The server meets its limits in other ways than a harness, often without a stack.
        Some(fault) if fault.class.category() == Category::ResourceExhaustion => OnServer::Unknown,
        Some(_) => OnServer::DifferentFault,
        None if observed.observation.is_inconclusive() => OnServer::Unknown,
        None => OnServer::NotReproduced,
    }
}

/// Copies the seeds, with each `.seq` file in the harness's own form.
fn convert<'i>(
    seeds: &'i Path,
    into: &'i Path,
    dialect: Dialect,
    profile: &Profile,
) -> Result<&'i Path, WorkflowError> {
    let files = store::files_below(seeds)?;
    let is_text =
        |file: &PathBuf| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("seq"));
    if !files.iter().any(is_text) {
        return Ok(seeds);
    }
    for file in &files {
        let refuse = |cause| WorkflowError::Refused(format!("{}: {cause}", file.display()));
        let bytes = match is_text(file) {
            true => dialect.write(&seed_script(profile, &read_sequence(file)?).map_err(refuse)?),
            false => store::read(file)?,
        };
        store::write_input(into, &bytes)?;
    }
    Ok(into)
}
