//! Holding the catalogue's support labels to the truth: each harness is built at its pin, and its
//! controls are run.

use crate::{Status, WorkflowError, seeds::Seeds};
use crucible_evidence::campaign::{Control, ControlResult, Feedback, Tier};
use crucible_harness::{
    HarnessError, Replayer, Target,
    catalogue::{self, Support},
};
use crucible_process::ProcessError;
use crucible_report::markdown_text;
use crucible_triage::Verdict;
use serde::Serialize;

/// The first controls judge inputs. A user's entry point may do without them, but ours may not.
const INPUT_CONTROLS: usize = 3;

/// A line of the catalogue.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub format: Option<String>,
    pub tier: Option<Tier>,
    pub feedback: Option<Feedback>,
    pub support: Support,
    pub package: Option<String>,
    pub summary: String,
    /// Why it is unavailable.
    pub reason: Option<String>,
}

/// The harnesses that can be run, then those that cannot.
pub fn rows() -> Result<Vec<Row>, WorkflowError> {
    let runnable = catalogue::all()?.into_iter().map(|harness| Row {
        feedback: Some(harness.settings.feedback()),
        name: harness.name,
        format: harness.settings.format,
        tier: harness.settings.tier,
        support: harness.support,
        package: Some(harness.package.to_string()),
        summary: harness.summary,
        reason: None,
    });
    let unavailable = catalogue::unavailable()?.into_iter().map(|row| Row {
        name: row.name,
        format: None,
        tier: None,
        feedback: None,
        support: Support::Unavailable,
        package: None,
        summary: row.summary,
        reason: Some(row.reason),
    });
    Ok(runnable.chain(unavailable).collect())
}

#[derive(Debug, Serialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Check {
    Passed {
        controls: Vec<Control>,
        /// How many of the entry point's stages each seed passed.
        stages: Vec<u32>,
    },
    Failed {
        detail: String,
    },
    /// It could not be built or started.
    NotRun {
        detail: String,
    },
    Unavailable,
}

#[derive(Serialize)]
pub struct Checked {
    #[serde(flatten)]
    pub row: Row,
    #[serde(flatten)]
    pub check: Check,
}

/// `open` builds the harness of a name. Only an interrupt is an error.
pub fn check(
    row: Row,
    open: impl Fn(&str) -> Result<Target, HarnessError>,
    status: &dyn Status,
) -> Result<Checked, WorkflowError> {
    let controls = || {
        let target = open(&row.name)?;
        status.step(&format!("running the controls of {}", row.name));
        let seeds = Seeds::gather(&target, None, None, usize::MAX, status)?;
        let (controls, mut replayer) = (seeds.run_controls(&target)?, Replayer::new(&target));
        let mut stages = Vec::new();
        for seed in &seeds.inputs {
            let run = replayer.screen(seed, None)?.filter(|run| run.survived);
            stages.push(run.and_then(|run| run.stages).unwrap_or(0));
        }
        // A command has one stage, which ends with the command.
        let infers = row.tier == Some(Tier::Inference) && target.settings.command.is_none();
        require_stage(&stages, 1 + u32::from(infers))?;
        Ok((controls, stages))
    };
    let check =
        if row.support == Support::Unavailable { Check::Unavailable } else { judge(controls()) };
    if crucible_process::interrupted() {
        return Err(HarnessError::from(ProcessError::Interrupted).into());
    }
    Ok(Checked { row, check })
}

/// Loading is an entry point's first stage, and running is a later one.
fn require_stage(stages: &[u32], wanted: u32) -> Result<(), HarnessError> {
    match stages.iter().any(|&reached| reached >= wanted) {
        true => Ok(()),
        false => Err(HarnessError::Controls(format!("no seed passes stage {wanted}"))),
    }
}

fn judge(controls: Result<(Vec<Control>, Vec<u32>), WorkflowError>) -> Check {
    let skipped = |controls: &[Control]| {
        let mut needed = controls.iter().take(INPUT_CONTROLS);
        let control = needed.find(|control| control.result != ControlResult::Passed)?;
        Some(format!("{}: {}", control.name, control.detail))
    };
    match controls {
        Ok((controls, stages)) => match skipped(&controls) {
            Some(detail) => Check::Failed { detail },
            None => Check::Passed { controls, stages },
        },
        Err(WorkflowError::Harness(HarnessError::Controls(detail))) => Check::Failed { detail },
        Err(error) => Check::NotRun { detail: error.to_string() },
    }
}

impl Checked {
    pub fn verdict(&self) -> Verdict {
        match self.check {
            Check::Passed { .. } | Check::Unavailable => Verdict::Holds,
            Check::Failed { .. } => Verdict::Fails,
            Check::NotRun { .. } => Verdict::CannotTell,
        }
    }

    /// What became of its controls, on one line.
    pub fn outcome(&self) -> String {
        let line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        match &self.check {
            Check::Passed { controls, stages } => {
                let passed =
                    controls.iter().filter(|it| it.result == ControlResult::Passed).count();
                let (others, seeds) = (controls.len() - passed, stages.len());
                let accepted = stages.iter().filter(|&&stages| stages > 0).count();
                format!(
                    "{passed} passed, {others} not applicable; {accepted} of {seeds} seeds accepted"
                )
            }
            Check::Failed { detail } => format!("FAILED: {}", line(detail)),
            Check::NotRun { detail } => format!("NOT RUN: {}", line(detail)),
            Check::Unavailable => self.row.reason.clone().unwrap_or_default(),
        }
    }
}

/// The support table, as a page of Markdown.
pub fn table(checked: &[Checked]) -> String {
    let mut page = format!(
        "# Support\n\n`crucible harness verify --table FILE` wrote this page on {} {}, after it \
         built each harness at its pin and ran its controls.\n\n\
         | Harness | Package | Tier | Feedback | Support | Controls |\n|---|---|---|---|---|---|\n",
        std::env::consts::ARCH,
        std::env::consts::OS,
    );
    for harness in checked {
        let fields = serde_json::json!(harness.row);
        let labels = ["package", "tier", "feedback", "support"];
        let labels = labels.map(|field| fields[field].as_str().unwrap_or("-")).join(" | ");
        let outcome = markdown_text(&harness.outcome());
        page += &format!("| `{}` | {labels} | {outcome} |\n", harness.row.name);
    }
    page
}

#[test]
fn a_failed_or_skipped_input_control_is_no_pass() {
    use ControlResult::{NotApplicable, Passed};
    let ran = |results: [ControlResult; 4]| {
        let control = |result| Control { name: "a control".into(), result, detail: "why".into() };
        judge(Ok((results.map(control).into(), vec![1])))
    };
    assert!(matches!(ran([Passed, Passed, Passed, NotApplicable]), Check::Passed { .. }));
    assert!(matches!(ran([Passed, NotApplicable, Passed, Passed]), Check::Failed { .. }));
    assert!(matches!(
        judge(Err(HarnessError::Controls("why".into()).into())),
        Check::Failed { .. }
    ));
}

#[test]
fn seeds_that_only_load_do_not_earn_the_inference_tier() {
    assert!(require_stage(&[1, 0, 1], 2).is_err() && require_stage(&[1, 2], 2).is_ok());
}
