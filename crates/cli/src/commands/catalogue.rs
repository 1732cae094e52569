//! `harness list` and `harness verify`.

use super::Outcome;
use crate::{arguments::LaunchArgs, console::Console};
use crucible_evidence::store;
use crucible_harness::catalogue;
use crucible_triage::Verdict;
use crucible_workflow::{
    Status,
    support::{self, Checked, Row},
};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// Catalogue names such as llama/model [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Write the support table there, in Markdown
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
}

pub fn list(console: &Console) -> anyhow::Result<()> {
    let rows = support::rows()?;
    console.result(&json!({ "harnesses": rows }), || {
        let line = |[name, format, tier, feedback, support, summary]: [&str; 6]| {
            format!("{name:<36}{format:<15}{tier:<11}{feedback:<14}{support:<13}{summary}")
        };
        let columns = ["name", "format", "tier", "feedback", "support", "summary"];
        let body = rows.iter().map(|row| {
            let fields = json!(row);
            let line = line(columns.map(|column| fields[column].as_str().unwrap_or("-")));
            row.reason.iter().fold(line, |line, reason| format!("{line}. {reason}"))
        });
        [line(columns).to_uppercase()].into_iter().chain(body).collect()
    })
}

pub fn verify(args: VerifyArgs, console: &Console) -> Outcome {
    let names = args.names.iter().map(|name| Ok(catalogue::find(name)?.name));
    let names = names.collect::<anyhow::Result<Vec<_>>>()?;
    let wanted = |row: &Row| names.is_empty() || names.contains(&row.name);
    let line = |harness: &Checked| format!("{:<36}{}", harness.row.name, harness.outcome());
    let mut checked = Vec::new();
    for row in support::rows()?.into_iter().filter(wanted) {
        let harness = support::check(row, |name| args.launch.open(name, None, console), console)?;
        console.note(&line(&harness));
        checked.push(harness);
    }
    if let Some(file) = &args.table {
        store::write(file, support::table(&checked))?;
    }
    let verdict = checked.iter().map(Checked::verdict).max().unwrap_or(Verdict::CannotTell);
    console.result(&json!({ "harnesses": checked }), || {
        let run = checked.iter().filter(|harness| harness.row.reason.is_none());
        let (passed, others): (Vec<_>, Vec<_>) = run.partition(|it| it.verdict() == Verdict::Holds);
        let total = format!("{} passed their controls, {} did not", passed.len(), others.len());
        others.into_iter().map(line).chain([total]).collect()
    })?;
    Ok(verdict)
}
