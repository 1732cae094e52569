//! The page that counts what the code and the planted findings hold.

use crate::{
    gates::FINDINGS,
    topology::{heading, row},
};
use anyhow::Result;
use crucible_evidence::{
    campaign::Feedback,
    findings::{self, TriageRecord},
    store,
};
use crucible_harness::catalogue::Support;
use crucible_workflow::support::{self, Row};
use std::path::Path;

pub const PAGE: &str = "docs/metrics.md";

pub fn page(root: &Path) -> Result<String> {
    let (formats, harnesses) = (crucible_formats::all(), support::rows()?);
    let strategies = || formats.iter().flat_map(|format| format.strategies());
    let count = |wanted: &dyn Fn(&Row) -> bool| harnesses.iter().filter(|it| wanted(it)).count();
    let planted: TriageRecord = store::read_record(&root.join(FINDINGS).join(findings::FILE_NAME))?;
    let counts = [
        ("Formats", formats.len()),
        ("Strategies, counted for each format that has them", strategies().count()),
        ("Those that keep a file valid", strategies().filter(|it| it.keeps_valid).count()),
        ("Harnesses that are `tested`", count(&|it| it.support == Support::Tested)),
        ("Harnesses that are `verified`", count(&|it| it.support == Support::Verified)),
        ("Harnesses that are `unavailable`", count(&|it| it.support == Support::Unavailable)),
        ("Instrumented harnesses", count(&|it| it.feedback == Some(Feedback::Instrumented))),
        ("Black-box harnesses", count(&|it| it.feedback == Some(Feedback::BlackBox))),
        (
            "Findings in [the catalogue](../findings/catalogue.md), all planted",
            planted.findings.len(),
        ),
    ];
    let rows: String =
        counts.iter().map(|(what, count)| row(&[what, &count.to_string()])).collect();
    let note = "`cargo run -p xtask pages` writes this page, and gate 7 holds it to the code.";
    Ok(format!("# Metrics\n\n{note}\n\n{}{rows}", heading(&["What", "Count"])))
}
