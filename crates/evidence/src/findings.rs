//! `findings.json`: what triage found, and what it could not decide.

use crate::{
    Access, Class, CweHint, Exact, Fault, Frame, Observation, ObservationCounts, RatifiedCvss,
    Severity, Sha256, Site, Stable, TextEvidence,
    campaign::{Control, HarnessRecord, Tier},
    log::without_colour,
};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

pub const FILE_NAME: &str = "findings.json";

const SOURCE_EXTENSIONS: &[&str] =
    &["c", "cc", "cpp", "cxx", "cu", "h", "hh", "hpp", "inc", "rs", "py"];
const CONTEXT_LINES: u32 = 3;
const EXCERPT_LINES: usize = 60;
const EXCERPT_OUTPUT_LINES: usize = 8;
const LINE_CHARACTERS: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TriageRecord {
    pub harness: HarnessRecord,
    /// Source locations below this folder are exported relative to it.
    pub source_root: Option<PathBuf>,
    pub controls: Vec<Control>,
    pub counts: ObservationCounts,
    /// One per Stable identity.
    pub findings: Vec<Finding>,
    /// The inputs that are in no finding.
    pub other_inputs: Vec<OtherInput>,
}

impl TriageRecord {
    pub fn new(harness: HarnessRecord, source_root: Option<PathBuf>) -> Self {
        let counts = ObservationCounts::default();
        Self {
            harness,
            source_root,
            controls: Vec::new(),
            counts,
            findings: Vec::new(),
            other_inputs: Vec::new(),
        }
    }

    /// Puts the findings in report order.
    pub fn sort(&mut self) {
        self.findings.sort_by(|a, b| a.report_order().cmp(&b.report_order()));
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtherInput {
    pub path: PathBuf,
    pub observation: Observation,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Open,
    Dismissed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub class: Class,
    pub stable: Stable,
    /// The identities of `variants`, in the same order.
    pub exact: Vec<Exact>,
    pub site: Site,
    pub condition: Option<String>,
    pub observation: Observation,
    pub tier: Option<Tier>,
    pub status: Status,
    pub severity: Severity,
    pub affected_versions: String,
    pub cwe: Option<CweHint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cvss: Option<RatifiedCvss>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advisory: Option<String>,
    /// An earlier tracker's hash, carried unchanged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legacy: Option<String>,
    pub inputs: Vec<PathBuf>,
    pub variants: Vec<Variant>,
}

impl Finding {
    /// An open, unrated finding, as yet without inputs or variants.
    pub fn new(fault: &Fault, observation: Observation, tier: Option<Tier>) -> Self {
        Self {
            class: fault.class,
            stable: fault.stable.clone(),
            exact: Vec::new(),
            site: fault.site.clone(),
            condition: fault.condition.clone(),
            observation,
            tier,
            status: Status::Open,
            severity: Severity::Unrated,
            affected_versions: "unknown".into(),
            cwe: CweHint::of(fault.class),
            cvss: None,
            advisory: None,
            legacy: None,
            inputs: Vec::new(),
            variants: Vec::new(),
        }
    }

    pub fn add_variant(&mut self, variant: Variant) {
        self.exact.push(variant.exact.clone());
        self.variants.push(variant);
    }

    pub fn ratify(&mut self, cvss: RatifiedCvss) {
        self.severity = cvss.severity();
        self.cvss = Some(cvss);
    }

    pub fn report_order(&self) -> (Class, &str, &Stable) {
        (self.class, &self.site.function, &self.stable)
    }
}

/// One Exact identity of a finding, with its own reproducer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    pub exact: Exact,
    pub site: Site,
    pub access: Option<Access>,
    pub message: Option<String>,
    pub reproducer: InputFile,
    pub minimized: Option<InputFile>,
    pub reproduction: Reproduction,
    /// Ready for a shell: whoever fills it in does the quoting.
    pub reproduce_command: String,
    pub nearest_valid: Option<NearestValid>,
    pub source: Option<SourceExcerpt>,
    pub stack: Vec<Frame>,
    pub report_excerpt: String,
}

impl Variant {
    /// A variant that was seen in one run, which printed `text`.
    pub fn new(fault: &Fault, text: &TextEvidence, reproducer: InputFile, command: String) -> Self {
        Self {
            exact: fault.exact.clone(),
            site: fault.site.clone(),
            access: fault.access,
            message: fault.message.clone(),
            reproducer,
            minimized: None,
            reproduction: Reproduction { reproduced: 1, runs: 1 },
            reproduce_command: command,
            nearest_valid: None,
            // Without a report, the site is whatever the target printed, and may name any file.
            source: (!text.report.is_empty())
                .then(|| SourceExcerpt::of_site(&fault.site))
                .flatten(),
            stack: fault.stack.clone(),
            report_excerpt: excerpt(text),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputFile {
    pub path: PathBuf,
    pub sha256: Sha256,
    pub size: u64,
}

impl InputFile {
    pub fn new(path: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        Self { path: path.into(), sha256: Sha256::of(bytes), size: bytes.len() as u64 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reproduction {
    pub reproduced: u32,
    pub runs: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NearestValid {
    pub input: PathBuf,
    pub differences: Vec<FieldDifference>,
}

/// `before` is `None` for a field that was added, and `after` for one that was removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldDifference {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceExcerpt {
    pub line: u32,
    /// The site's own line, trimmed, which stays the same when lines shift.
    pub line_text: String,
    /// The number of the first of `lines`.
    pub first_line: u32,
    pub lines: Vec<String>,
}

impl SourceExcerpt {
    /// The lines of `source` around `line`, if it has such a line.
    pub fn around(source: &str, line: u32) -> Option<Self> {
        let first_line = line.saturating_sub(CONTEXT_LINES).max(1);
        let before = line.checked_sub(first_line)? as usize;
        let from_first = source.lines().skip(first_line as usize - 1);
        let lines: Vec<_> =
            from_first.take(before + 1 + CONTEXT_LINES as usize).map(clip).collect();
        Some(Self { line, line_text: lines.get(before)?.trim().into(), first_line, lines })
    }

    /// Reads the site's file, if it is on this machine. A log can name any path, so only files
    /// with a source extension are opened.
    pub fn of_site(site: &Site) -> Option<Self> {
        let file = PathBuf::from(site.file.as_ref()?);
        let is_source = SOURCE_EXTENSIONS.contains(&file.extension()?.to_str()?) && file.is_file();
        let source = is_source.then(|| std::fs::read(file))?.ok()?;
        Self::around(&String::from_utf8_lossy(&source), site.line?)
    }
}

fn clip(line: &str) -> String {
    line.chars().take(LINE_CHARACTERS).collect()
}

/// The start of the report, or the end of the output where there is no report.
/// What a finding quotes of a run's text.
pub fn excerpt(text: &TextEvidence) -> String {
    let (report, output) = (without_colour(&text.report), without_colour(&text.output));
    let mut lines: Vec<_> = report.trim().lines().take(EXCERPT_LINES).map(clip).collect();
    if lines.is_empty() {
        lines.extend(output.trim().lines().rev().take(EXCERPT_OUTPUT_LINES).map(clip));
        lines.reverse();
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_stays_inside_its_file() {
        let source = "a\n  b\nc\nd\ne\nf\ng\n";
        let start = SourceExcerpt::around(source, 2).unwrap();
        assert_eq!((start.line_text.as_str(), start.first_line, start.lines.len()), ("b", 1, 5));
        assert_eq!(SourceExcerpt::around(source, 7).unwrap().lines, ["d", "e", "f", "g"]);
        assert_eq!(SourceExcerpt::around(source, 0), None);
        assert_eq!(SourceExcerpt::around(source, 8), None);
    }
}
