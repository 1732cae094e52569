//! What the Markdown and HTML templates are given: the records, and what is derived from them.

use crate::{Report, chart::Chart, scope, source_path, units};
use crucible_evidence::{
    Category, Observation,
    campaign::ControlResult,
    findings::{Finding, OtherInput, Status},
};
use minijinja::{Environment, Error, Value, value::Serde};
use serde::Serialize;
use std::path::Path;

/// The JSON format lists every input; a page for people would drown in them.
const LISTED_INPUTS: usize = 50;

#[derive(Serialize)]
pub struct Page<'a> {
    report: &'a Report<'a>,
    version: &'static str,
    isolation: &'static str,
    findings: Vec<Entry<'a>>,
    dismissed: usize,
    counts: Vec<Count>,
    inconclusive: u64,
    failed_controls: usize,
    other_inputs: Vec<&'a OtherInput>,
    unlisted_inputs: usize,
    chart: Option<Chart>,
    /// A count and its unit.
    reached: Option<(u64, &'static str)>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    category: Category,
    category_label: &'static str,
    meaning: &'static str,
    /// For each variant, which of its frames are the target's.
    target_frames: Vec<Vec<bool>>,
}

#[derive(Serialize)]
struct Count {
    name: &'static str,
    inputs: u64,
    inconclusive: bool,
}

impl<'a> Entry<'a> {
    fn of(finding: &'a Finding) -> Self {
        let stacks = finding.variants.iter().map(|variant| &variant.stack);
        Self {
            finding,
            category: finding.class.category(),
            category_label: finding.class.category().label(),
            meaning: finding.class.meaning(),
            target_frames: stacks.map(|s| s.iter().map(|f| f.is_target()).collect()).collect(),
        }
    }
}

impl<'a> Page<'a> {
    pub fn of(report: &'a Report) -> Self {
        let triage = &report.triage;
        let open = triage.findings.iter().filter(|finding| finding.status == Status::Open);
        let findings: Vec<_> = open.map(Entry::of).collect();
        let counts: Vec<_> = (triage.counts.iter())
            .map(|(kind, inputs)| Count {
                name: kind.name(),
                inputs,
                inconclusive: kind.is_inconclusive(),
            })
            .collect();
        let mut other_inputs: Vec<_> = triage.other_inputs.iter().collect();
        other_inputs.sort_by_key(|input| {
            (!input.observation.is_inconclusive(), input.observation == Observation::Clean)
        });
        other_inputs.truncate(LISTED_INPUTS);
        let controls = report.triage.controls.iter();
        Self {
            report,
            version: env!("CARGO_PKG_VERSION"),
            isolation: scope::isolation(triage.harness.isolation),
            dismissed: triage.findings.len() - findings.len(),
            findings,
            inconclusive: counts.iter().filter(|count| count.inconclusive).map(|c| c.inputs).sum(),
            counts,
            failed_controls: controls.filter(|c| c.result == ControlResult::Failed).count(),
            unlisted_inputs: triage.other_inputs.len() - other_inputs.len(),
            other_inputs,
            reached: report.campaign.and_then(|campaign| Some(campaign.timeline.last()?.reached())),
            chart: report.campaign.and_then(|campaign| Chart::of(&campaign.timeline)),
        }
    }

    /// Fills in the template `name`, with the filters that both formats share.
    pub fn fill(&self, mut environment: Environment, name: &str) -> Result<String, Error> {
        let root = self.report.triage.source_root.clone();
        environment.add_filter("place", move |frame: Value| place(&frame, root.as_deref()));
        environment.add_filter("number", units::number);
        environment.add_filter("counted", |value: u64, noun: &str| units::count(value, noun));
        environment.add_filter("bytes", units::bytes);
        environment.add_filter("duration", units::duration);
        environment.get_template(name)?.render(Serde(self))
    }
}

/// Where a site or frame is, or nothing.
fn place(frame: &Value, root: Option<&Path>) -> String {
    let field = |name| frame.get_attr(name).unwrap_or_default();
    let shown = |path: &str| source_path::relative(Path::new(path), root).display().to_string();
    match (field("file").as_str(), field("line").as_usize(), field("module").as_str()) {
        (Some(file), Some(line), _) => format!("{}:{line}", shown(file)),
        (Some(file), None, _) => shown(file),
        (None, _, Some(module)) => {
            format!("{}+{:#x}", shown(module), field("offset").as_usize().unwrap_or(0))
        }
        _ => String::new(),
    }
}
