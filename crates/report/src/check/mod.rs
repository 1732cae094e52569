//! The result of `ci`. It is made to be published: only `Row::detail` can say what a fault is.

mod exports;

use crucible_evidence::ObservationCounts;
use serde::Serialize;
use std::collections::BTreeMap;

/// Where a finding stands after a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    New,
    Returned,
    NotReplayed,
    InBase,
    Known,
    Masked,
    Fixed,
    Dismissed,
}

impl Standing {
    const ALL: [Self; 8] = [
        Self::New,
        Self::Returned,
        Self::NotReplayed,
        Self::InBase,
        Self::Known,
        Self::Masked,
        Self::Fixed,
        Self::Dismissed,
    ];

    pub fn fails(self) -> bool {
        matches!(self, Self::New | Self::Returned)
    }

    /// The build shows the fault, and the team has not dismissed it.
    pub fn is_open(self) -> bool {
        self.fails() || matches!(self, Self::InBase | Self::Known)
    }

    fn label(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Returned => "returned",
            Self::NotReplayed => "could not be replayed",
            Self::InBase => "in the base too",
            Self::Known => "known",
            Self::Masked => "masked by another fault",
            Self::Fixed => "fixed",
            Self::Dismissed => "dismissed",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Row {
    pub standing: Standing,
    pub id: String,
    /// Why it could not be replayed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Measured {
    pub controls_passed: usize,
    pub controls_not_applicable: usize,
    pub seconds: f64,
    pub executions: u64,
    /// Executions that were cut short as slow or large.
    pub set_aside: u64,
    /// What the campaign's crash files showed in a fresh process.
    pub crash_files: ObservationCounts,
    /// Open findings that go by their function alone, since their source could not be read.
    pub without_source_line: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Check {
    /// Why the run has no result.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(flatten)]
    measured: Measured,
    counts: BTreeMap<Standing, usize>,
    findings: Vec<Row>,
}

impl Check {
    /// Rows are sorted by id, so that their order says nothing of classes or names.
    pub fn new(measured: Measured, mut findings: Vec<Row>) -> Self {
        let count = |standing| findings.iter().filter(|row| row.standing == standing).count();
        let counts = Standing::ALL.map(|standing| (standing, count(standing))).into();
        findings.retain(|row| row.standing != Standing::Dismissed);
        findings.sort();
        Self { error: None, measured, counts, findings }
    }

    pub fn unfinished(why: &str) -> Self {
        Self { error: Some(why.into()), ..Self::default() }
    }

    pub fn without_details(mut self) -> Self {
        self.findings.iter_mut().for_each(|row| row.detail = None);
        self
    }

    pub fn is_complete(&self) -> bool {
        self.error.is_none() && self.rows(Standing::NotReplayed).next().is_none()
    }

    pub fn fails(&self) -> bool {
        self.findings.iter().any(|row| row.standing.fails())
    }

    fn rows(&self, standing: Standing) -> impl Iterator<Item = &Row> {
        self.findings.iter().filter(move |row| row.standing == standing)
    }

    fn headline(&self) -> String {
        let counts = self.counts.iter().filter(|(_, count)| **count > 0);
        let counts: Vec<_> = counts.map(|(it, count)| format!("{count} {}", it.label())).collect();
        let counts = if counts.is_empty() { "no findings".into() } else { counts.join(", ") };
        let unjudged = self.measured.crash_files.iter().filter(|(seen, _)| seen.is_inconclusive());
        let counts = match unjudged.map(|(_, count)| count).sum::<u64>() {
            0 => counts,
            unjudged => format!("{counts}; crash files that could not be judged: {unjudged}"),
        };
        match &self.error {
            Some(error) => format!("Cannot tell: {error}"),
            None if !self.is_complete() => format!("Cannot tell: {counts}."),
            None if self.fails() => format!("Failed: {counts}."),
            None => format!("Passed: {counts}."),
        }
    }

    /// What ran, what it leaves open, and what to do next.
    fn remarks(&self) -> Vec<String> {
        if self.error.is_some() {
            return Vec::new();
        }
        let it = &self.measured;
        let mut remarks = vec![format!(
            "Controls: {} passed, {} not applicable.",
            it.controls_passed, it.controls_not_applicable
        )];
        let unjudged = it.crash_files.iter().filter(|(seen, _)| !seen.needs_human_triage());
        let unjudged = unjudged.filter(|(seen, count)| *count > 0 || seen.is_inconclusive());
        let unjudged: Vec<_> = unjudged.map(|(seen, count)| format!("{count} {seen}")).collect();
        remarks.push(match it.executions {
            0 => "Nothing was fuzzed.".into(),
            executions => format!(
                "Fuzzing: {:.0} s, {executions} executions, {} of them cut short and not judged. \
                 Crash files that are in no finding: {}.",
                it.seconds,
                it.set_aside,
                unjudged.join(", ")
            ),
        });
        if it.without_source_line > 0 {
            remarks.push(format!(
                "Findings without a source line: {}. A second fault in their function would pass for them.",
                it.without_source_line
            ));
        }
        if self.fails() {
            remarks.push(
                "The state folder's summary.md says what each id is. Fix the fault, or add its id \
                 to `accept` under [ci] in crucible.toml."
                    .into(),
            );
        }
        remarks
    }

    /// For a terminal.
    pub fn lines(&self) -> Vec<String> {
        let rows = self.findings.iter().filter(|row| row.standing != Standing::Fixed);
        rows.map(Row::text).chain(self.remarks()).chain([self.headline()]).collect()
    }
}

impl Row {
    fn text(&self) -> String {
        let parts =
            [Some(&*self.id), Some(self.standing.label()), self.reason, self.detail.as_deref()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    }
}
