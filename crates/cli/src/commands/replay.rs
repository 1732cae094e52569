use super::Outcome;
use crate::{arguments::LaunchArgs, console::Console, summary};
use crucible_evidence::{Admission, Observed, observe_log};
use crucible_harness::{Execution, Replayer};
use crucible_triage::{Verdict, read_input};
use serde::Serialize;
use std::path::PathBuf;

const SHOWN_OUTPUT_LINES: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// A catalogue name such as llama/model, or the path of a harness or libFuzzer binary
    #[arg(required_unless_present = "log")]
    harness: Option<String>,
    #[arg(required_unless_present = "log")]
    input: Option<PathBuf>,
    /// Build the catalogue harness against this checkout instead of the pinned package
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
    /// Only parse this log. Without an execution the observation stays unknown
    #[arg(long, value_name = "FILE", conflicts_with_all = ["harness", "input"])]
    log: Option<PathBuf>,
}

#[derive(Serialize)]
struct Replayed {
    #[serde(flatten)]
    observed: Observed,
    admission: Option<Admission>,
    #[serde(flatten)]
    execution: Option<Execution>,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let bytes = read_input(&args.input.or(args.log).unwrap_or_default())?;
    let replayed = match args.harness {
        None => Replayed {
            observed: observe_log(&String::from_utf8_lossy(&bytes)),
            admission: None,
            execution: None,
        },
        Some(harness) => {
            let target = args.launch.open(&harness, args.source, console)?;
            let (admission, execution, observed) =
                Replayer::new(&target).examine(&bytes, "replay")?;
            Replayed { observed, admission: Some(admission), execution: Some(execution) }
        }
    };
    console.result(&replayed, || lines(&replayed))?;
    Ok(if replayed.observed.observation.is_inconclusive() {
        Verdict::CannotTell
    } else {
        Verdict::Holds
    })
}

fn lines(Replayed { observed, execution, .. }: &Replayed) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(Execution { text, .. }) = execution {
        let output: Vec<&str> = text.output.lines().collect();
        let last = &output[output.len().saturating_sub(SHOWN_OUTPUT_LINES)..];
        // Marked, so that nothing which the target prints can pass for Crucible's own words.
        lines.extend(last.iter().map(|line| format!("target| {line}")));
        let report = text.report.lines().take_while(|line| !line.starts_with("Shadow bytes"));
        lines.extend(report.map(|line| format!("report| {line}")));
    }
    lines.push(format!("{}: {}", observed.observation, observed.reason));
    if let Some(fault) = &observed.fault {
        lines.push(format!("  {}", summary::fault_heading(fault.class, &fault.site)));
        lines.extend(fault.condition.iter().map(|condition| format!("  failed: {condition}")));
        lines.push(format!("  Stable {}, Exact {}", fault.stable, fault.exact));
    } else if let Some(accepted) = execution.as_ref().and_then(|execution| execution.facts.accepted)
    {
        lines.push(format!(
            "  the loader {} the input",
            if accepted { "accepted" } else { "did not accept" }
        ));
    }
    lines
}
