//! The gates that hold a folder of findings to its own evidence. None executes or admits anything.

mod claims;
mod evidence;
mod hashes;

use crate::WorkflowError;
use crucible_evidence::{
    findings::{self, TriageRecord},
    store,
};
use crucible_triage::Verdict;
use serde::Serialize;
use std::{collections::HashSet, path::Path};

const SHOWN_PROBLEMS: usize = 10;

/// What a gate looked at, and what was wrong.
#[derive(Debug, Default)]
pub struct Tally {
    checked: usize,
    problems: Vec<(Verdict, String)>,
}

impl Tally {
    pub fn check(&mut self, holds: bool, problem: impl FnOnce() -> String) {
        self.add(if holds { Verdict::Holds } else { Verdict::Fails }, problem);
    }

    pub fn add(&mut self, verdict: Verdict, problem: impl FnOnce() -> String) {
        self.checked += 1;
        self.problems.extend((verdict != Verdict::Holds).then(|| (verdict, problem())));
    }
}

#[derive(Debug, Serialize)]
pub struct Gate {
    pub number: u8,
    pub name: &'static str,
    pub verdict: Verdict,
    pub checked: usize,
    pub problems: Vec<String>,
}

impl Gate {
    /// A gate that ends in an error, or that had nothing to look at, could not run.
    pub fn run<E: ToString>(
        number: u8,
        name: &'static str,
        work: impl FnOnce(&mut Tally) -> Result<(), E>,
    ) -> Self {
        let mut tally = Tally::default();
        match work(&mut tally) {
            Err(cause) => tally.problems.push((Verdict::CannotTell, cause.to_string())),
            Ok(()) if tally.checked == 0 => {
                tally.problems.push((Verdict::CannotTell, "there is nothing to check".into()));
            }
            Ok(()) => {}
        }
        let mut told = HashSet::new();
        tally.problems.retain(|(_, problem)| told.insert(problem.clone()));
        let (verdicts, problems): (Vec<_>, _) = tally.problems.into_iter().unzip();
        let verdict = verdicts.into_iter().max().unwrap_or(Verdict::Holds);
        Self { number, name, verdict, checked: tally.checked, problems }
    }

    pub fn lines(&self) -> Vec<String> {
        let word = match self.verdict {
            Verdict::Holds => "ok",
            Verdict::AwaitsDecision => "WAITING",
            Verdict::Fails => "FAILED",
            Verdict::CannotTell => "NOT RUN",
        };
        let mut lines =
            vec![format!("{word:<8}{:>2} {} ({} checked)", self.number, self.name, self.checked)];
        lines.extend(self.problems.iter().take(SHOWN_PROBLEMS).map(|it| format!("{:11}{it}", "")));
        if self.problems.len() > SHOWN_PROBLEMS {
            lines.push(format!("{:11}and {} more", "", self.problems.len() - SHOWN_PROBLEMS));
        }
        lines
    }
}

pub struct EvidenceGate {
    pub number: u8,
    pub name: &'static str,
    pub check: fn(&Path, &mut Tally) -> Result<(), WorkflowError>,
}

impl EvidenceGate {
    pub fn run(&self, folder: &Path) -> Gate {
        Gate::run(self.number, self.name, |tally| {
            (self.check)(folder, tally)?;
            // Only a folder with no finding, and no input left unjudged, may hold nothing else.
            if tally.checked == 0 {
                let TriageRecord { findings, other_inputs, .. } = findings_in(folder)?;
                let all_judged = other_inputs.iter().all(|it| !it.observation.is_inconclusive());
                tally.checked = (findings.is_empty() && all_judged).into();
            }
            Ok::<_, WorkflowError>(())
        })
    }
}

/// They keep their numbers among the project's own gates.
pub const EVIDENCE: [EvidenceGate; 7] = [
    EvidenceGate { number: 2, name: "records parse", check: evidence::records_parse },
    EvidenceGate { number: 3, name: "files match their hashes", check: hashes::files_match },
    EvidenceGate { number: 4, name: "the named evidence is there", check: evidence::is_there },
    EvidenceGate { number: 5, name: "today's analysis agrees", check: evidence::regresses },
    EvidenceGate {
        number: 7,
        name: "the catalogue is current",
        check: claims::catalogue_is_current,
    },
    EvidenceGate { number: 8, name: "the chart is current", check: claims::chart_is_current },
    EvidenceGate {
        number: 9,
        name: "nothing is claimed without ground",
        check: claims::have_ground,
    },
];

pub fn verdict(gates: &[Gate]) -> Verdict {
    gates.iter().map(|gate| gate.verdict).max().unwrap_or(Verdict::CannotTell)
}

pub fn conclusion(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Holds => "Every gate holds.",
        Verdict::AwaitsDecision => "Some findings await a decision: see `crucible decide`.",
        Verdict::Fails => "A gate failed.",
        Verdict::CannotTell => "INCOMPLETE: a gate could not run.",
    }
}

fn findings_in(folder: &Path) -> Result<TriageRecord, WorkflowError> {
    Ok(store::read_record(&folder.join(findings::FILE_NAME))?)
}
