use super::Outcome;
use crate::{
    arguments::{self, EngineArg, FormatArgs, HarnessArgs, Jobs},
    console::Console,
    summary,
};
use crucible_triage::Verdict;
use crucible_workflow::fuzz::{Fuzz, fuzz};
use indicatif::HumanCount;
use std::{
    path::{Path, PathBuf},
    sync::atomic::Ordering::Relaxed,
    time::Duration,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    harness: HarnessArgs,
    /// How long to fuzz, building and triage aside
    #[arg(long, default_value = "10m", value_parser = arguments::duration)]
    time: Duration,
    #[command(flatten)]
    jobs: Jobs,
    /// The random seed [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start from these files instead of generated ones
    #[arg(long, value_name = "DIR")]
    seeds: Option<PathBuf>,
    /// The largest input
    #[arg(long, value_name = "SIZE", default_value = "1MiB", value_parser = arguments::size)]
    max_len: usize,
    #[command(flatten)]
    format: FormatArgs,
    /// libFuzzer and AFL++ run with Crucible's mutator [default: the engine that the binary carries]
    #[arg(long)]
    engine: Option<EngineArg>,
    /// The campaign's folder [default: crucible-out/HARNESS]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let mut target = args.harness.open(console)?;
    args.format.apply(&mut target.settings)?;
    ctrlc::set_handler(|| crucible_process::INTERRUPTED.store(true, Relaxed))?;
    let out = args.out.unwrap_or_else(|| {
        Path::new("crucible-out").join(target.binary.file_name().unwrap_or_default())
    });
    let job = Fuzz {
        target: &target,
        engine: args.engine.map(Into::into),
        seeds: args.seeds.as_deref(),
        out: &out,
        time: args.time,
        jobs: args.jobs.count(),
        seed: args.seed.unwrap_or_else(|| crucible_formats::Rng::new().u32(..).into()),
        max_len: args.max_len,
    };
    let fuzzed = fuzz(&job, console)?;
    console.result(&fuzzed, || {
        let totals = fuzzed.campaign.timeline.last().copied().unwrap_or_default();
        let mut lines = summary::triage(&fuzzed.triage, &fuzzed.report);
        let (reached, unit) = totals.reached();
        let [executions, reached, corpus, crashes] = [totals.executions, reached, totals.corpus, totals.crashes].map(HumanCount);
        let line = format!("{:.0} s, {executions} executions, {reached} {unit}s, {corpus} inputs in the corpus, {crashes} crashes.", totals.seconds);
        lines.insert(lines.len() - 2, line);
        if totals.set_aside > 0 {
            let line = format!("{} executions were cut short as slow or large, and not judged.", HumanCount(totals.set_aside));
            lines.insert(lines.len() - 2, line);
        }
        lines
    })?;
    Ok(Verdict::Holds)
}
