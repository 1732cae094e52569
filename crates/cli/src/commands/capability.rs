use super::Outcome;
use crate::{arguments::HarnessArgs, console::Console, summary::count};
use crucible_evidence::store;
use crucible_harness::Replayer;
use crucible_triage::{Verdict, capability, crash_files};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct CaptureArgs {
    #[command(flatten)]
    harness: HarnessArgs,
    /// A file, or a folder of them
    inputs: PathBuf,
    /// Where the captures are kept
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("judgement").required(true))]
pub struct LockArgs {
    /// The folder of captures
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The capture's id
    id: String,
    /// Your name, which is recorded in the lock
    #[arg(long, value_name = "NAME")]
    by: String,
    /// The capture shows a real fault, which must stay detectable
    #[arg(long, group = "judgement")]
    positive: bool,
    /// It does not
    #[arg(long, group = "judgement")]
    negative: bool,
}

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    harness: HarnessArgs,
    /// The folder of captures
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn capture(args: CaptureArgs, console: &Console) -> Outcome {
    let inputs = crash_files(&args.inputs)?;
    anyhow::ensure!(!inputs.is_empty(), "{} holds no files", args.inputs.display());
    let target = args.harness.open(console)?;
    let _lock = store::lock(&args.out)?;
    let mut replayer = Replayer::new(&target);
    let captures = inputs
        .iter()
        .map(|input| capability::capture(&mut replayer, input, &args.out))
        .collect::<Result<Vec<_>, _>>()?;
    console.result(&serde_json::json!({ "captures": captures }), || {
        let state = |stored| if stored { "captured" } else { "kept as it was" };
        let lines = captures.iter().map(|capture| {
            format!("{}  {}: {}", capture.id, state(capture.stored), capture.input.display())
        });
        let next = format!(
            "Nothing is judged yet. Read {}, then run `crucible capability-lock`.",
            args.out.join("captures").display()
        );
        lines.chain([next]).collect()
    })?;
    Ok(Verdict::CannotTell)
}

pub fn lock(args: LockArgs, console: &Console) -> Outcome {
    let lock = capability::lock(&args.folder, &args.id, &args.by, args.positive)?;
    console.result(&lock, || {
        vec![format!(
            "Locked {} as a {}.",
            args.id,
            if lock.positive { "positive" } else { "negative" }
        )]
    })?;
    Ok(Verdict::Holds)
}

pub fn check(args: CheckArgs, console: &Console) -> Outcome {
    let target = args.harness.open(console)?;
    let receipt = capability::check(&mut Replayer::new(&target), &args.folder)?;
    console.result(&receipt, || {
        let detected =
            receipt.positives.iter().filter(|checked| checked.verdict == Verdict::Holds).count();
        let total = format!(
            "{detected} of {} still detected; {} not judged yet.",
            count(receipt.positives.len(), "locked positive"),
            count(receipt.unlocked.len(), "capture")
        );
        receipt
            .positives
            .iter()
            .map(|checked| format!("{}  {}", checked.id, checked.reason))
            .chain([total])
            .collect()
    })?;
    Ok(receipt.verdict)
}
