//! Gates 7 to 9: the pages say what the records say, and the records no more than a person decided.

use super::{Tally, findings_in};
use crate::{
    WorkflowError,
    reports::{self, Page},
};
use crucible_evidence::{CweHint, Severity, findings::Status, store};
use crucible_triage::decisions::Decisions;
use std::path::Path;

fn is_current(folder: &Path, page: Page, tally: &mut Tally) -> Result<(), WorkflowError> {
    let (path, wanted) = (page.path_in(folder), reports::page(folder, page)?);
    let advice = "`crucible report DIR --refresh` writes it";
    if !path.exists() {
        return Err(WorkflowError::Refused(format!("{} is missing: {advice}", path.display())));
    }
    tally.check(store::read_text(&path)?.lines().eq(wanted.lines()), || {
        format!("{} is not what the records give: {advice}", path.display())
    });
    Ok(())
}

pub fn catalogue_is_current(folder: &Path, tally: &mut Tally) -> Result<(), WorkflowError> {
    is_current(folder, Page::Catalogue, tally)
}

pub fn chart_is_current(folder: &Path, tally: &mut Tally) -> Result<(), WorkflowError> {
    is_current(folder, Page::Chart, tally)
}

pub fn have_ground(folder: &Path, tally: &mut Tally) -> Result<(), WorkflowError> {
    let stored = findings_in(folder)?;
    let mut grounded = stored.clone();
    for finding in &mut grounded.findings {
        (finding.status, finding.severity) = (Status::Open, Severity::Unrated);
        (finding.cvss, finding.advisory, finding.legacy) = (None, None, None);
        (finding.cwe, finding.affected_versions) = (CweHint::of(finding.class), "unknown".into());
    }
    Decisions::load(folder)?.apply(&mut grounded);
    for (said, allowed) in stored.findings.iter().zip(&grounded.findings) {
        for (field, holds) in [
            ("status", said.status == allowed.status),
            ("severity", said.severity == allowed.severity),
            ("cvss", said.cvss == allowed.cvss),
            ("advisory", said.advisory == allowed.advisory),
            ("legacy", said.legacy == allowed.legacy),
            ("cwe", said.cwe == allowed.cwe),
            ("affected_versions", said.affected_versions == allowed.affected_versions),
        ] {
            tally.check(holds, || format!("the {field} of {} rests on no decision", said.stable));
        }
    }
    let mut reports = Page::REPORTS.into_iter().filter(|page| page.path_in(folder).exists());
    reports.try_for_each(|page| is_current(folder, page, tally))
}
