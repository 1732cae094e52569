use super::Outcome;
use crate::{
    arguments::{self, FormatArgs, Jobs, LaunchArgs},
    console::Console,
    summary,
};
use crucible_evidence::Sha256;
use crucible_triage::read_input;
use crucible_workflow::verify_fix::{VerifyFix, verify_fix};
use std::{path::PathBuf, time::Duration};

#[derive(clap::Args)]
pub struct Args {
    /// The finding's reproducer
    input: PathBuf,
    /// The build with the fault: a catalogue name or a path
    #[arg(long, value_name = "HARNESS")]
    old: String,
    /// The build with the fix
    #[arg(long, value_name = "HARNESS")]
    new: String,
    #[command(flatten)]
    launch: LaunchArgs,
    /// Valid inputs that the new build must still accept [default: generated ones]
    #[arg(long, value_name = "DIR")]
    seeds: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
    /// How long to fuzz for variants
    #[arg(long, default_value = "30s", value_parser = arguments::duration)]
    time: Duration,
    #[command(flatten)]
    jobs: Jobs,
    /// The folder for that search [default: crucible-out/fix-HASH]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let input = read_input(&args.input)?;
    let (old, mut new) =
        (args.launch.open(&args.old, None, console)?, args.launch.open(&args.new, None, console)?);
    args.format.apply(&mut new.settings)?;
    let out = args
        .out
        .unwrap_or_else(|| format!("crucible-out/fix-{}", Sha256::of(&input).short()).into());
    let job = VerifyFix {
        old: &old,
        new: &new,
        input: &input,
        seeds: args.seeds.as_deref(),
        out: &out,
        time: args.time,
        jobs: args.jobs.count(),
    };
    let receipt = verify_fix(&job, console)?;
    console.result(&receipt, || {
        let verdict = serde_json::json!(receipt.verdict);
        let mut lines: Vec<String> =
            format!("{}: {}", verdict.as_str().unwrap_or_default(), receipt.reason)
                .lines()
                .map(Into::into)
                .collect();
        if let Some(search) = &receipt.search {
            lines.extend(search.variants.iter().flat_map(summary::finding));
            lines.push(format!(
                "{} in {} near the reproducer; {} elsewhere; {} not judged.",
                summary::count(search.variants.len(), "variant"),
                summary::count(search.executions as usize, "execution"),
                summary::count(search.other_findings.len(), "finding"),
                summary::count(search.inconclusive as usize, "crash file"),
            ));
            lines.push(format!("Report: {}", search.report.display()));
        }
        lines
    })?;
    Ok(receipt.gate())
}
