use super::{Outcome, value_diff::exit};
use crate::{arguments::Jobs, console::Console};
use crucible_evidence::values::Verdict;
use crucible_report::value_headline;
use crucible_values::matrix::{self, Counts, NamedDiff};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// What `value-manifest matrix` wrote
    manifest: PathBuf,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn line(NamedDiff { name, diff }: &NamedDiff) -> String {
    format!("  {:<9} {name}: {}", diff.verdict, value_headline(diff))
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let matrix = matrix::run(&args.manifest, args.jobs.count());
    console.result(&matrix, || {
        let Counts { matched, diverged, unknown } = matrix.counts;
        let counts = format!("{matched} matched, {diverged} diverged, {unknown} unknown");
        let open = matrix.pairs.iter().filter(|pair| pair.diff.verdict != Verdict::Match);
        let last = format!("{}: {}", matrix.verdict, matrix.reason.as_ref().unwrap_or(&counts));
        open.map(line).chain([last]).collect()
    })?;
    Ok(exit(matrix.verdict))
}
