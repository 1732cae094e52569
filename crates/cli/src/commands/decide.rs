use super::Outcome;
use crate::console::Console;
use crucible_evidence::{RatifiedCvss, store};
use crucible_triage::{
    Verdict,
    decisions::{Decision, Ruling, decide},
};
use crucible_workflow::reports;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct Args {
    /// The output folder of `fuzz` or `triage`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The finding's Stable id, or one of its Exact ids
    id: String,
    /// Your name, which is recorded with the decision
    #[arg(long, value_name = "NAME")]
    by: String,
    /// It is a real fault
    #[arg(long, group = "what", conflicts_with = "dismiss")]
    confirm: bool,
    /// Hide it from reports
    #[arg(long, group = "what")]
    dismiss: bool,
    /// Ratify this CVSS vector, which sets the severity
    #[arg(long, group = "what", value_name = "VECTOR")]
    cvss: Option<String>,
    /// An advisory's id
    #[arg(long, group = "what", value_name = "ID")]
    advisory: Option<String>,
    /// The finding's hash in an earlier tracker, which is carried unchanged
    #[arg(long, group = "what", value_name = "HASH")]
    legacy: Option<String>,
    #[arg(long, group = "what", value_name = "TEXT")]
    note: Option<String>,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    args.folder.metadata().map_err(store::StoreError::reading(&args.folder))?;
    let change = Decision {
        ruling: args
            .confirm
            .then_some(Ruling::Confirmed)
            .or(args.dismiss.then_some(Ruling::Dismissed)),
        cvss: args.cvss.map(|vector| RatifiedCvss::new(&vector, &args.by)).transpose()?,
        by: args.by,
        note: args.note,
        advisory: args.advisory,
        legacy: args.legacy,
    };
    let _lock = store::lock(&args.folder)?;
    let (stable, decision) = decide(&args.folder, &args.id, change)?;
    reports::refresh(&args.folder)?;
    console.result(&serde_json::json!({ "stable": stable, "decision": decision }), || {
        vec![format!("Recorded for {stable}.")]
    })?;
    Ok(Verdict::Holds)
}
