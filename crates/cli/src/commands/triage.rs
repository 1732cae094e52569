use super::Outcome;
use crate::{
    arguments::{self, FormatArgs, Jobs, LaunchArgs},
    console::Console,
    summary,
};
use crucible_evidence::{findings::TriageRecord, store};
use crucible_triage::{Triage, Verdict, crash_files, decisions::Decisions, triage};
use crucible_workflow::{Status, reports, seeds::Seeds};
use std::{path::PathBuf, time::Duration};

#[derive(clap::Args)]
pub struct Args {
    /// Crash files, or the output folder of Crucible or AFL++
    #[arg(value_name = "DIR")]
    crashes: PathBuf,
    /// A catalogue name such as llama/model, or the path of a harness or libFuzzer binary
    #[arg(long)]
    harness: String,
    /// Build the catalogue harness against this checkout instead of the pinned package
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
    /// Where findings, evidence and reports go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Valid inputs, for the controls and to compare reproducers with [default: generated ones]
    #[arg(long, value_name = "DIR")]
    seeds: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
    /// The time for minimizing all reproducers together; 0 turns it off
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = arguments::duration_or_zero)]
    minimize_time: Duration,
    /// Another folder's decisions.json, whose dismissed findings are hidden here too
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(serde::Serialize)]
struct Triaged {
    #[serde(flatten)]
    record: TriageRecord,
    report: PathBuf,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let mut inputs = crash_files(&args.crashes)?;
    // An output folder inside the crash folder holds records, not crashes.
    if let (Ok(out), Ok(crashes)) = (args.out.canonicalize(), args.crashes.canonicalize())
        && let Ok(inside) = out.strip_prefix(crashes)
        && inside.components().next().is_some()
    {
        inputs.retain(|input| !input.starts_with(args.crashes.join(inside)));
    }
    anyhow::ensure!(!inputs.is_empty(), "{} holds no crash files", args.crashes.display());
    let mut target = args.launch.open(&args.harness, args.source, console)?;
    args.format.apply(&mut target.settings)?;
    let seeds = Seeds::gather(&target, None, args.seeds.as_deref(), 16 << 20, console)?;
    let _lock = store::lock(&args.out)?;
    console.step("running the controls");
    let controls = seeds.run_controls(&target)?;
    if let Some(known) = &args.known {
        Decisions::import(known, &args.out)?;
    }
    let corpus = Some(args.crashes.join(crucible_engine::CORPUS)).filter(|corpus| corpus.is_dir());
    let record = triage(&Triage {
        target: &target,
        format: seeds.format,
        inputs: &inputs,
        valid_candidates: &args
            .seeds
            .or(corpus)
            .as_deref()
            .map(store::files_below)
            .transpose()?
            .unwrap_or_default(),
        out: &args.out,
        controls: &controls,
        jobs: args.jobs.count(),
        minimize_time: args.minimize_time,
        admitted_by: Some("triage"),
        progress: &|text| console.step(text),
    })?;
    let triaged = Triaged { record, report: reports::refresh(&args.out)? };
    console.result(&triaged, || summary::triage(&triaged.record, &triaged.report))?;
    Ok(Verdict::Holds)
}
