//! The catalogue of a folder's findings, and its chart. Both list the dismissed ones too.

use crate::{ReportError, html, markdown, units};
use crucible_evidence::findings::{Finding, Status, TriageRecord};
use minijinja::{Environment, value::Serde};
use serde::Serialize;

/// The width of the chart's longest bar.
const LONGEST_BAR: usize = 400;

#[derive(Serialize)]
struct Catalogue<'a> {
    harness: &'a str,
    about: &'a str,
    findings: Vec<&'a Finding>,
    classes: Vec<Bar>,
}

#[derive(Serialize)]
struct Bar {
    class: &'static str,
    open: usize,
    dismissed: usize,
    /// Of the open findings, and of all.
    widths: [usize; 2],
}

fn fill(
    mut environment: Environment<'static>,
    template: &'static str,
    record: &TriageRecord,
    about: &str,
) -> Result<String, ReportError> {
    let mut findings: Vec<_> = record.findings.iter().collect();
    findings.sort_by_key(|finding| finding.report_order());
    let by_class = || findings.chunk_by(|one, next| one.class == next.class);
    let most = by_class().map(<[_]>::len).max().unwrap_or(1);
    let bar = |alike: &[&Finding]| {
        let open = alike.iter().filter(|finding| finding.status == Status::Open).count();
        let widths = [open, alike.len()].map(|count| count * LONGEST_BAR / most);
        Bar { class: alike[0].class.name(), open, dismissed: alike.len() - open, widths }
    };
    let classes = by_class().map(bar).collect();
    let catalogue = Catalogue { harness: &record.harness.name, about, findings, classes };
    environment.add_filter("counted", |value: u64, noun: &str| units::count(value, noun));
    Ok(environment.render_str(template, Serde(&catalogue))? + "\n")
}

/// `about` is the team's own line on what the findings are.
pub fn catalogue(record: &TriageRecord, about: &str) -> Result<String, ReportError> {
    fill(markdown::environment(), include_str!("../templates/catalogue.md"), record, about)
}

pub fn catalogue_chart(record: &TriageRecord, about: &str) -> Result<String, ReportError> {
    fill(html::environment()?, include_str!("../templates/catalogue.svg"), record, about)
}
