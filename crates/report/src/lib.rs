//! Crucible's records as Markdown, HTML, SARIF and JSON. Nothing here reads or writes a file.

mod catalogue;
mod chart;
pub mod check;
mod experiment;
mod html;
mod markdown;
mod page;
mod sarif;
mod scope;
mod source_path;
mod units;
mod values;

pub use catalogue::{catalogue, catalogue_chart};
pub use experiment::{experiment_html, experiment_lines};
pub use markdown::escape as markdown_text;
pub use units::count;
pub use values::{value_headline, value_html, value_lines};

use crucible_evidence::{campaign::CampaignRecord, findings::TriageRecord, store};
use serde::Serialize;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Html,
    Sarif,
    Json,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Markdown, Self::Html, Self::Sarif, Self::Json];

    pub fn name(self) -> &'static str {
        match self {
            Self::Markdown => "markdown",
            Self::Html => "html",
            Self::Sarif => "sarif",
            Self::Json => "json",
        }
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Markdown { "md" } else { self.name() }
    }
}

impl FromStr for Format {
    type Err = ReportError;

    fn from_str(name: &str) -> Result<Self, ReportError> {
        let known = Self::ALL.into_iter().find(|format| format.name() == name);
        known.ok_or_else(|| ReportError::Format(name.into()))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("{0:?} is not a report format: use markdown, html, sarif or json")]
    Format(String),
    #[error("cannot fill in the report: {0}")]
    Template(#[from] minijinja::Error),
    #[error("cannot write the report as JSON: {0}")]
    Json(#[from] serde_json::Error),
}

/// Everything that a report may say. This is also the JSON format.
#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    triage: TriageRecord,
    campaign: Option<&'a CampaignRecord>,
    not_tested: Vec<String>,
    left_to_a_person: Vec<scope::OpenQuestion>,
}

pub fn render(
    format: Format,
    triage: &TriageRecord,
    campaign: Option<&CampaignRecord>,
) -> Result<String, ReportError> {
    let mut report = Report {
        triage: triage.clone(),
        campaign,
        not_tested: scope::not_tested(triage, campaign),
        left_to_a_person: scope::left_to_a_person(triage),
    };
    report.triage.sort();
    let mut text = match format {
        Format::Markdown => markdown::render(&page::Page::of(&report))?,
        Format::Html => html::render(&page::Page::of(&report))?,
        Format::Sarif => serde_json::to_string_pretty(&sarif::log(&report))?,
        Format::Json => serde_json::to_string_pretty(&store::versioned(&report))?,
    };
    text.truncate(text.trim_end().len());
    Ok(text + "\n")
}
