use super::Outcome;
use crate::{arguments::HarnessArgs, console::Console};
use crucible_harness::coverage::{Count, LineCoverage, Profile};
use crucible_triage::Verdict;
use crucible_workflow::Status;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    harness: HarnessArgs,
    /// A folder of inputs
    corpus: PathBuf,
    /// Write the sources with their counts here, as pages
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
    /// Write an lcov trace file
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// How many of the largest unreached functions to list
    #[arg(long, value_name = "N", default_value = "20")]
    unreached: usize,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let target = args.harness.open(console)?;
    let profile = Profile::measure(&target, &args.corpus, &|text| console.step(text))?;
    console.step("reading the counters");
    let mut coverage = profile.summary()?;
    coverage.unreached.truncate(args.unreached);
    if let Some(folder) = &args.html {
        profile.write_html(folder)?;
    }
    if let Some(file) = &args.lcov {
        profile.write_lcov(file)?;
    }
    console.result(&coverage, || lines(&coverage))?;
    Ok(Verdict::Holds)
}

fn lines(coverage: &LineCoverage) -> Vec<String> {
    let share = |Count { covered, total }| {
        format!("{covered} of {total} ({:.1}%)", 100.0 * covered as f64 / total.max(1) as f64)
    };
    let mut lines = vec![
        format!(
            "Inputs     {} ({} crashed or passed a limit)",
            coverage.inputs, coverage.unfinished_inputs
        ),
        format!("Lines      {}", share(coverage.lines)),
        format!("Functions  {}", share(coverage.functions)),
    ];
    if !coverage.unreached.is_empty() {
        lines.push("The largest functions that no input reached:".into());
    }
    lines.extend(coverage.unreached.iter().map(|function| {
        format!(
            "{:>6} lines  {}  {}:{}",
            function.lines, function.name, function.file, function.line
        )
    }));
    lines
}
