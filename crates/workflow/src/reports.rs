//! Reports from the records in an output folder.

use crate::WorkflowError;
use crucible_evidence::{
    campaign::{self, CampaignRecord},
    findings::{self, TriageRecord},
    store,
};
use crucible_report::Format;
use std::path::{Path, PathBuf};

/// One line of the team's own, which the catalogue and its chart carry.
const ABOUT: &str = "about.txt";

/// The files for people that an output folder holds.
#[derive(Clone, Copy)]
pub(crate) enum Page {
    Report(Format),
    Catalogue,
    Chart,
}

impl Page {
    pub const REPORTS: [Self; 2] = [Self::Report(Format::Markdown), Self::Report(Format::Html)];

    pub fn path_in(self, folder: &Path) -> PathBuf {
        match self {
            Self::Report(format) => folder.join("report").with_extension(format.extension()),
            Self::Catalogue => folder.join("catalogue.md"),
            Self::Chart => folder.join("catalogue.svg"),
        }
    }
}

struct Records {
    triage: TriageRecord,
    campaign: Option<CampaignRecord>,
    about: String,
}

impl Records {
    fn render(&self, page: Page) -> Result<String, WorkflowError> {
        let Self { triage, campaign, about } = self;
        Ok(match page {
            Page::Report(format) => crucible_report::render(format, triage, campaign.as_ref()),
            Page::Catalogue => crucible_report::catalogue(triage, about.trim()),
            Page::Chart => crucible_report::catalogue_chart(triage, about.trim()),
        }?)
    }
}

pub fn render(folder: &Path, format: Format) -> Result<String, WorkflowError> {
    page(folder, Page::Report(format))
}

pub(crate) fn page(folder: &Path, page: Page) -> Result<String, WorkflowError> {
    load(folder)?.render(page)
}

fn load(folder: &Path) -> Result<Records, WorkflowError> {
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
    let about = folder.join(ABOUT);
    let about = about.exists().then(|| store::read_text(&about)).transpose()?.unwrap_or_default();
    Ok(Records { triage, campaign, about })
}

/// Writes the files that people read, and returns the path of the HTML report.
pub fn refresh(folder: &Path) -> Result<PathBuf, WorkflowError> {
    let records = load(folder)?;
    for page in Page::REPORTS.into_iter().chain([Page::Catalogue, Page::Chart]) {
        store::write(&page.path_in(folder), records.render(page)?)?;
    }
    Ok(Page::Report(Format::Html).path_in(folder))
}
