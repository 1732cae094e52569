use super::Outcome;
use crate::{
    arguments::{self, FormatArgs, HarnessArgs},
    console::Console,
    summary,
};
use crucible_evidence::{findings::InputFile, store};
use crucible_harness::Replayer;
use crucible_triage::{Verdict, minimize::minimize, read_input};
use crucible_workflow::{Status, formats};
use std::{path::PathBuf, time::Duration};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    harness: HarnessArgs,
    input: PathBuf,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    format: FormatArgs,
    /// Stop after this long, with the smallest input so far
    #[arg(long, default_value = "1m", value_parser = arguments::duration)]
    time: Duration,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let input = read_input(&args.input)?;
    let mut target = args.harness.open(console)?;
    args.format.apply(&mut target.settings)?;
    console.step("minimizing");
    let format = formats::of_target(&target)?;
    let minimized = minimize(&mut Replayer::new(&target), format, &input, args.time)?;
    store::write(&args.out, &minimized.bytes)?;
    let fault = &minimized.fault;
    let record = serde_json::json!({
        "original": InputFile::new(&args.input, &input),
        "minimized": InputFile::new(&args.out, &minimized.bytes),
        "finished": minimized.finished,
        "class": fault.class,
        "exact": fault.exact,
        "stable": fault.stable,
    });
    console.result(&record, || {
        let early = if minimized.finished {
            ""
        } else {
            "; the time ran out, and a longer --time may cut more"
        };
        vec![
            format!("{} (Exact {})", summary::fault_heading(fault.class, &fault.site), fault.exact),
            format!(
                "{} → {} bytes in {}{early}",
                input.len(),
                minimized.bytes.len(),
                args.out.display()
            ),
        ]
    })?;
    Ok(Verdict::Holds)
}
