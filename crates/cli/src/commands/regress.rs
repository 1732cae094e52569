use super::Outcome;
use crate::console::Console;
use crucible_triage::{Verdict, regress::regress};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The manifest.json that `fuzz` or `triage` wrote, or its folder
    manifest: PathBuf,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let receipt = regress(&args.manifest)?;
    console.result(&receipt, || {
        let open = receipt.entries.iter().filter(|entry| entry.verdict != Verdict::Holds);
        let mut lines: Vec<String> =
            open.map(|entry| format!("{}  {}", entry.input.short(), entry.reason)).collect();
        if receipt.entries.is_empty() {
            lines.push("The manifest has no entries, so nothing was checked.".into());
        }
        lines.push(format!(
            "{} agree, {} await a decision, {} differ, {} cannot be judged.",
            receipt.agree, receipt.await_decision, receipt.differ, receipt.cannot_be_judged
        ));
        lines
    })?;
    Ok(receipt.verdict)
}
