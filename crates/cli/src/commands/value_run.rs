use super::{Outcome, value_diff::exit, value_roundtrip};
use crate::{arguments::Jobs, console::Console};
use crucible_values::roundtrip::Attribution;
use crucible_workflow::value_run::{self, Job, Mutants, Run};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file with the commands of the converter and the runtimes
    settings: PathBuf,
    /// The source model [default: the one that the settings name]
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,
    /// A new or empty folder [default: the next of crucible-out/value-run/1, 2, ...]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also run this many valid variants of the model
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    mutants: u32,
    /// The same seed gives the same mutants
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    jobs: Jobs,
    /// Run the tools with your own rights, on a host that cannot isolate them
    #[arg(long)]
    no_sandbox: bool,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let Args { settings, model, out, mutants, seed, jobs, no_sandbox } = args;
    let (mutants, jobs) = (mutants as usize, jobs.count());
    let job = Job { settings, model, out, mutants, seed, jobs, no_sandbox };
    let run = value_run::run(&job, console)?;
    console.result(&run, || lines(&run))?;
    Ok(exit(run.verdict))
}

fn lines(run: &Run) -> Vec<String> {
    let mut lines: Vec<_> = run.roundtrip.iter().flat_map(value_roundtrip::lines).collect();
    lines.extend(run.mutants.iter().flat_map(mutant_lines));
    if let Some(failure) = &run.failure {
        lines.extend(failure.output.iter().map(|line| format!("  | {line}")));
        lines.push("If it missed a file or a variable, allow that under [access].".into());
    }
    let reason = run.reason.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
    lines.push(format!("{}{reason}. The files are in {}", run.verdict, run.out.display()));
    lines
}

fn mutant_lines(mutants: &Mutants) -> Vec<String> {
    let counts =
        mutants.counts.iter().map(|(outcome, count)| format!("{count} {}", outcome.name()));
    let mut lines = vec![format!("Mutants: {}", counts.collect::<Vec<_>>().join(", "))];
    lines.extend(mutants.stopped_by.iter().map(|error| format!("  stopped early: {error}")));
    for mutant in &mutants.results {
        let Some(folder) = &mutant.folder else { continue };
        let why = mutant.attribution.map(Attribution::meaning).or(mutant.reason.as_deref());
        lines.push(format!("  {:<9} {}", mutant.outcome.name(), folder.display()));
        lines.push(format!(
            "    {} ({})",
            why.unwrap_or_default(),
            mutant.strategy.unwrap_or_default()
        ));
    }
    lines
}
