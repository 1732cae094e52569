use super::Outcome;
use crate::{
    arguments::{self, EngineArg, FormatArgs, HarnessArgs, SearchArgs},
    console::Console,
    summary,
};
use crucible_triage::Verdict;
use crucible_workflow::fuzz::{Fuzz, fuzz};
use indicatif::HumanCount;
use std::{
    path::{Path, PathBuf},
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
    search: SearchArgs,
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
    super::stop_on_interrupt()?;
    let out = args.out.unwrap_or_else(|| {
        Path::new("crucible-out").join(target.binary.file_name().unwrap_or_default())
    });
    let job = Fuzz {
        target: &target,
        engine: args.engine.map(Into::into),
        out: &out,
        search: args.search.lasting(args.time),
    };
    let fuzzed = fuzz(&job, console)?;
    console.result(&fuzzed, || {
        let totals = fuzzed.campaign.totals();
        let mut lines = summary::triage(&fuzzed.triage, &fuzzed.report);
        lines.insert(lines.len() - 2, format!("{}.", summary::totals(&totals)));
        if totals.set_aside > 0 {
            let line = format!(
                "{} executions were cut short as slow or large, and not judged.",
                HumanCount(totals.set_aside)
            );
            lines.insert(lines.len() - 2, line);
        }
        lines
    })?;
    Ok(Verdict::Holds)
}
