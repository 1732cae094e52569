//! A pull request's check: replay what is known, fuzz, and fail for what is new or has returned.

mod folders;
mod id;
mod ledger;
mod search;
mod sighting;

pub use folders::{Audience, Folders};
pub use id::IdKey;

use crate::{Search, Status, WorkflowError, fuzz::Fuzzed, seeds::Seeds};
use crucible_evidence::{
    campaign::{Control, ControlResult},
    findings::{self, TriageRecord},
    store,
};
use crucible_harness::{Replayer, Target};
use crucible_report::check::{Check, Measured, Row, Standing};
use crucible_triage::{
    Verdict,
    decisions::{Decisions, Ruling},
};
use ledger::Entry;
use serde::Serialize;
use sighting::{Identity, Replayed, Sighting};
use std::{collections::BTreeMap, path::Path};

const CAMPAIGN: &str = "campaign";
/// The next run clears the campaign's crashes.
const UNJUDGED: &str = "unjudged";

pub struct Ci<'a> {
    pub target: &'a Target,
    pub base: Option<&'a Target>,
    /// An output folder of `fuzz` or `triage`.
    pub known: Option<&'a Path>,
    pub accept: &'a [String],
    pub forget: &'a [String],
    /// With no time, findings are only replayed.
    pub search: Search<'a>,
}

#[derive(Serialize)]
pub struct Checked {
    pub verdict: Verdict,
    #[serde(flatten)]
    pub check: Check,
}

/// What this run's build showed.
#[derive(Default)]
struct Shown {
    seen: BTreeMap<Identity, Sighting>,
    /// What each earlier finding's reproducer did.
    replays: BTreeMap<Identity, Replayed>,
}

/// An error may describe a fault: pass it through [`Folders::give_up`].
pub fn ci(
    job: &Ci<'_>,
    folders: &mut Folders,
    status: &dyn Status,
) -> Result<Checked, WorkflowError> {
    let (state, campaign) = (folders.state.clone(), folders.state.join(CAMPAIGN));
    let seeds = Seeds::gather(job.target, None, job.search.seeds, job.search.max_len, status)
        .map_err(|cause| WorkflowError::Usage(cause.to_string()))?;
    if seeds.format.is_none() {
        status.note("no format is known, so only bytes are mutated; --format names one");
    }
    if let Some(known) = job.known {
        import(known, job.target, folders)?;
    }
    folders.ledger.apply(&Decisions::load(&state)?);
    if job.search.time.is_zero() && folders.ledger.entries.is_empty() {
        return Err(WorkflowError::Usage("there is nothing to replay, and --time is 0".into()));
    }

    status.step("checking the harness, and fuzzing from the kept corpus");
    let counts_only = search::CountsOnly(status);
    let told: &dyn Status = if folders.audience == Audience::Team { status } else { &counts_only };
    let fuzzed =
        (!job.search.time.is_zero()).then(|| search::run(job, &campaign, told)).transpose()?;
    let controls = match &fuzzed {
        Some(fuzzed) => fuzzed.campaign.controls.clone(),
        None => seeds.run_controls(job.target)?,
    };
    let mut measured = measure(&controls, fuzzed.as_ref());

    status.step(&format!("replaying the earlier findings: {}", folders.ledger.entries.len()));
    let mut shown = replay(job.target, folders)?;
    for mut sighting in fuzzed.iter().flat_map(|fuzzed| Sighting::all_in(&fuzzed.triage)) {
        if let std::collections::btree_map::Entry::Vacant(unseen) =
            shown.seen.entry(sighting.identity())
        {
            sighting.copy(&campaign, &state, job.target)?;
            unseen.insert(sighting);
        }
    }
    let is_clean =
        |identity: &Identity| matches!(shown.replays.get(identity), Some(Replayed::Clean));
    folders.ledger.update(&shown.seen, is_clean);
    folders.ledger.entries.retain(|entry| {
        shown.doubt(&entry.sighting.identity()).is_none()
            || !job.forget.contains(&folders.key.id(entry))
    });
    folders.save()?;
    if let Some(fuzzed) = &fuzzed {
        let others = fuzzed.triage.other_inputs.iter();
        for input in others.filter(|input| input.observation.is_inconclusive()) {
            store::write_input(&state.join(UNJUDGED), &store::read(&input.path)?)?;
        }
        search::mark_judged(&campaign)?;
        if measured.executions == 0 {
            return Err(WorkflowError::Usage("no input ran in this time; raise --time".into()));
        }
    }

    let (mut base, mut rows, mut present) = (job.base.map(Replayer::new), Vec::new(), Vec::new());
    for entry in &folders.ledger.entries {
        let (id, identity) = (folders.key.id(entry), entry.sighting.identity());
        let mut standing = shown.standing(entry, job.accept.contains(&id));
        if let Some(base) = base.as_mut().filter(|_| standing.fails())
            && let Replayed::Shows(there) = entry.sighting.replay(&state, base)?
            && (there.identity() == identity || there.variant.exact == entry.sighting.variant.exact)
        {
            standing = Standing::InBase;
        }
        let lacks_line =
            standing.is_open() && entry.sighting.goes_by_line() && identity.1.is_none();
        measured.without_source_line += usize::from(lacks_line);
        present.extend(shown.seen.contains_key(&identity).then_some(entry));
        rows.push(Row {
            standing,
            id,
            reason: shown.doubt(&identity),
            detail: Some(describe(entry)),
        });
    }
    let check = folders.publish(Check::new(measured, rows), &present, job.target, &controls)?;
    let verdict = match (check.is_complete(), check.fails()) {
        (false, _) => Verdict::CannotTell,
        (true, true) => Verdict::Fails,
        (true, false) => Verdict::Holds,
    };
    Ok(Checked { verdict, check })
}

fn import(known: &Path, target: &Target, folders: &mut Folders) -> Result<(), WorkflowError> {
    let path = known.join(findings::FILE_NAME);
    if !path.exists() {
        return Err(WorkflowError::Usage(format!(
            "--known takes an output folder of `fuzz` or `triage`, and {} holds no {}",
            known.display(),
            findings::FILE_NAME
        )));
    }
    for mut sighting in Sighting::all_in(&store::read_record::<TriageRecord>(&path)?) {
        sighting.copy(known, &folders.state, target)?;
        folders.ledger.import(&sighting);
    }
    Ok(())
}

fn replay(target: &Target, folders: &Folders) -> Result<Shown, WorkflowError> {
    let (mut build, mut shown) = (Replayer::new(target), Shown::default());
    for Entry { sighting, .. } in &folders.ledger.entries {
        let replayed = sighting.replay(&folders.state, &mut build)?;
        // A fault keeps its own reproducer, even if that of another shows it too.
        if let Replayed::Shows(seen) = &replayed
            && (seen.identity() == sighting.identity()
                || !shown.seen.contains_key(&seen.identity()))
        {
            shown.seen.insert(seen.identity(), Sighting::clone(seen));
        }
        shown.replays.insert(sighting.identity(), replayed);
    }
    Ok(shown)
}

impl Shown {
    /// Why nothing can be said of a finding.
    fn doubt(&self, identity: &Identity) -> Option<&'static str> {
        match self.replays.get(identity) {
            Some(Replayed::CannotTell(why)) if !self.seen.contains_key(identity) => Some(why),
            _ => None,
        }
    }

    fn standing(&self, entry: &Entry, accepted: bool) -> Standing {
        let identity = entry.sighting.identity();
        match self.seen.contains_key(&identity) {
            _ if entry.ruling == Some(Ruling::Dismissed) => Standing::Dismissed,
            true if accepted || entry.ruling.is_some() => Standing::Known,
            true if entry.returns > 0 => Standing::Returned,
            true => Standing::New,
            false if self.doubt(&identity).is_some() => Standing::NotReplayed,
            false if matches!(self.replays.get(&identity), Some(Replayed::Clean)) => {
                Standing::Fixed
            }
            false => Standing::Masked,
        }
    }
}

fn measure(controls: &[Control], fuzzed: Option<&Fuzzed>) -> Measured {
    let passed = controls.iter().filter(|it| it.result == ControlResult::Passed).count();
    let totals = fuzzed.map(|it| it.campaign.totals()).unwrap_or_default();
    Measured {
        controls_passed: passed,
        controls_not_applicable: controls.len() - passed,
        seconds: totals.seconds,
        executions: totals.executions,
        set_aside: totals.set_aside,
        crash_files: fuzzed.map(|it| it.triage.counts.clone()).unwrap_or_default(),
        without_source_line: 0,
    }
}

fn describe(entry: &Entry) -> String {
    let Sighting { finding, variant, .. } = &entry.sighting;
    let place = variant.site.location().map(|place| format!(" at {place}")).unwrap_or_default();
    format!(
        "{} in {}{place} ({}); {}",
        finding.class, variant.site.function, finding.stable, variant.reproduce_command
    )
}
