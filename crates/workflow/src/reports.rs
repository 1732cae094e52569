//! Reports from the records in an output folder.

use crate::WorkflowError;
use crucible_evidence::{
    campaign::{self, CampaignRecord},
    findings::{self, TriageRecord},
    store,
};
use crucible_report::Format;
use std::path::{Path, PathBuf};

pub fn render(folder: &Path, format: Format) -> Result<String, WorkflowError> {
    let campaign =
        store::read_optional_record::<CampaignRecord>(&folder.join(campaign::FILE_NAME))?;
    let Some(triage) =
        store::read_optional_record::<TriageRecord>(&folder.join(findings::FILE_NAME))?
    else {
        let advice = if campaign.is_some() {
            "its campaign was stopped early; run it again to resume"
        } else {
            "`fuzz` and `triage` write one"
        };
        return Err(WorkflowError::Refused(format!(
            "{} holds no {}: {advice}",
            folder.display(),
            findings::FILE_NAME
        )));
    };
    // Another build's controls and coverage say nothing about these findings.
    let campaign = campaign.filter(|campaign| campaign.harness.binary == triage.harness.binary);
    Ok(crucible_report::render(format, &triage, campaign.as_ref())?)
}

/// Writes the reports that people read, and returns the page's path.
pub fn refresh(folder: &Path) -> Result<PathBuf, WorkflowError> {
    let path = |format: Format| folder.join("report").with_extension(format.extension());
    for format in [Format::Markdown, Format::Html] {
        store::write(&path(format), render(folder, format)?)?;
    }
    Ok(path(Format::Html))
}
