//! What a report does not establish.

use crate::units;
use crucible_evidence::{
    Category, Isolation,
    campaign::{CampaignRecord, ControlResult, Feedback, Tier},
    findings::{Finding, TriageRecord},
};
use serde::Serialize;

#[derive(Serialize)]
pub struct OpenQuestion {
    seen: &'static str,
    question: &'static str,
}

pub fn not_tested(triage: &TriageRecord, campaign: Option<&CampaignRecord>) -> Vec<String> {
    let mut gaps = vec!["Other builds, versions, platforms and entry points.".to_owned()];
    gaps.push(String::from(match triage.harness.tier {
        Some(Tier::Parser) => {
            "Whether the public loading API reaches this parser with these inputs."
        }
        Some(Tier::Loader) => "Inference: models were loaded and never run.",
        Some(Tier::Inference) => "Prompts, settings and devices other than the harness's own.",
        None => "How an application reaches this entry point: the harness declares no tier.",
    }));
    gaps.push("Whether the results of a successful load are correct.".into());
    if triage.harness.feedback == Feedback::BlackBox {
        gaps.push("How much of the loader ran: it is black-box, and gave no coverage.".into());
    }
    if triage.harness.detectors.is_empty() {
        gaps.push("Faults that do not end the process: no detector is known to be active.".into());
    }
    match campaign {
        Some(campaign) => {
            gaps.push(format!("Inputs larger than {}.", units::bytes(campaign.max_len as u64)))
        }
        None => gaps.push("Any input but the files given: no campaign ran.".into()),
    }
    let set_aside = campaign.map_or(0, |campaign| campaign.totals().set_aside);
    if set_aside > 0 {
        gaps.push(format!(
            "The end of {} that the campaign cut short as slow or large.",
            units::count(set_aside, "execution")
        ));
    }
    let unproven = triage.controls.iter().filter(|c| c.result != ControlResult::Passed).count();
    if unproven > 0 {
        gaps.push(format!(
            "What {} without a pass would have shown.",
            units::count(unproven as u64, "control")
        ));
    }
    gaps
}

pub fn left_to_a_person(triage: &TriageRecord) -> Vec<OpenQuestion> {
    let findings = &triage.findings;
    let lacks_access = |finding: &Finding| {
        finding.class.category() == Category::MemorySafety
            && finding.variants.iter().any(|variant| variant.access.is_none())
    };
    let questions = [
        (findings.is_empty(), "No findings", "Whether any faults are left."),
        (
            !findings.is_empty(),
            "A fault",
            "Whether it is a vulnerability, whether it allows running code or gaining privilege, \
             how severe it is, and whether and when to disclose it.",
        ),
        (findings.iter().any(lacks_access), "A report with no access kind", "Read or write."),
        (
            !findings.is_empty(),
            "A fault in one build",
            "Which releases have it, and whether upstream still does.",
        ),
        (!findings.is_empty(), "Equal or similar identities", "Whether there is one cause."),
    ];
    let open = questions.into_iter().filter(|(applies, ..)| *applies);
    open.map(|(_, seen, question)| OpenQuestion { seen, question }).collect()
}

pub fn isolation(isolation: Isolation) -> &'static str {
    match isolation {
        Isolation::Namespaces => "namespaces",
        Isolation::LandlockSeccomp => "Landlock and seccomp",
        Isolation::None => "none",
    }
}
