use super::Outcome;
use crate::{console::Console, summary::count};
use crucible_evidence::store;
use crucible_triage::Verdict;
use crucible_workflow::seeds::format_named;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Such as gguf
    format: String,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let format = format_named(&args.format)?;
    let mut files = Vec::new();
    for seed in format.generate() {
        let path = args.out.join(seed.name).with_added_extension(format.extension());
        store::write(&path, seed.bytes)?;
        files.push(path);
    }
    let line = format!("Wrote {} to {}", count(files.len(), "seed"), args.out.display());
    console
        .result(&serde_json::json!({ "format": format.name(), "files": files }), || vec![line])?;
    Ok(Verdict::Holds)
}
