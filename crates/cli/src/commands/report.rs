use super::Outcome;
use crate::console::Console;
use crucible_evidence::store;
use crucible_report::Format;
use crucible_triage::Verdict;
use crucible_workflow::reports;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The output folder of `fuzz` or `triage`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// markdown, html, sarif or json [default: markdown, or json with --json]
    #[arg(long)]
    format: Option<Format>,
    /// Write the report here instead of to standard output
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Write the folder's own reports, catalogue and chart anew
    #[arg(long, conflicts_with_all = ["format", "out"])]
    refresh: bool,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    if args.refresh {
        let page = reports::refresh(&args.folder)?;
        console
            .result(&serde_json::json!({ "report": page }), || vec![page.display().to_string()])?;
        return Ok(Verdict::Holds);
    }
    let format =
        args.format.unwrap_or(if console.wants_json() { Format::Json } else { Format::Markdown });
    let text = reports::render(&args.folder, format)?;
    match args.out {
        Some(out) => {
            store::write(&out, text)?;
            console.result(&serde_json::json!({ "format": format.name(), "path": out }), || {
                vec![out.display().to_string()]
            })?;
        }
        None if console.wants_json() && format != Format::Json => {
            console
                .result(&serde_json::json!({ "format": format.name(), "text": text }), Vec::new)?;
        }
        None => console.raw(&text)?,
    }
    Ok(Verdict::Holds)
}
