//! Findings and faults as lines for a terminal.

use crucible_evidence::{
    Class, Site,
    campaign::Progress,
    findings::{Finding, Status, TriageRecord},
};
use indicatif::HumanCount;
use std::path::Path;

const SHOWN_DIFFERENCES: usize = 3;

pub fn count(number: usize, noun: &str) -> String {
    crucible_report::count(number as u64, noun)
}

pub fn totals(totals: &Progress) -> String {
    let (reached, unit) = totals.reached();
    let [executions, reached, corpus, crashes] =
        [totals.executions, reached, totals.corpus, totals.crashes].map(HumanCount);
    format!(
        "{:.0} s, {executions} executions, {reached} {unit}s, {corpus} inputs in the corpus, {crashes} crashes",
        totals.seconds
    )
}

pub fn fault_heading(class: Class, site: &Site) -> String {
    let file = site.file.as_deref().and_then(|file| Path::new(file).file_name());
    let place = file.map(|file| format!(" ({}:{})", file.display(), site.line.unwrap_or(0)));
    format!("{class} in {}{}", site.function, place.unwrap_or_default())
}

pub fn finding(finding: &Finding) -> Vec<String> {
    let mut lines =
        vec![format!("{}  {}", finding.stable, fault_heading(finding.class, &finding.site))];
    lines.extend(finding.condition.iter().map(|condition| format!("  failed: {condition}")));
    for variant in &finding.variants {
        let differences =
            variant.nearest_valid.as_ref().map_or(&[][..], |nearest| &nearest.differences);
        for change in differences.iter().take(SHOWN_DIFFERENCES) {
            let [before, after] =
                [&change.before, &change.after].map(|side| side.as_deref().unwrap_or("(absent)"));
            lines.push(format!("  {}: {before} → {after}", change.path));
        }
        if differences.len() > SHOWN_DIFFERENCES {
            lines.push(format!(
                "  and {}",
                count(differences.len() - SHOWN_DIFFERENCES, "more field")
            ));
        }
        let runs = variant.reproduction;
        lines.push(format!(
            "  {}  # {} of {} runs",
            variant.reproduce_command, runs.reproduced, runs.runs
        ));
    }
    lines
}

pub fn triage(record: &TriageRecord, report: &Path) -> Vec<String> {
    let (open, dismissed): (Vec<_>, Vec<_>) =
        record.findings.iter().partition(|finding| finding.status == Status::Open);
    let mut lines: Vec<String> =
        open.iter().flat_map(|each| finding(each).into_iter().chain([String::new()])).collect();
    let shown = record
        .counts
        .iter()
        .filter(|(observation, count)| *count > 0 || observation.is_inconclusive());
    let counts: Vec<String> =
        shown.map(|(observation, count)| format!("{count} {observation}")).collect();
    let hidden = if dismissed.is_empty() {
        String::new()
    } else {
        format!(", and {} dismissed", dismissed.len())
    };
    lines.push(format!(
        "{}{hidden}. Inputs replayed: {}.",
        count(open.len(), "finding"),
        counts.join(", ")
    ));
    lines.push(format!("Report: {}", report.display()));
    lines
}
