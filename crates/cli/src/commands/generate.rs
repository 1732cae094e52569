use super::Outcome;
use crate::{arguments::SchemaArgs, console::Console, summary::count};
use anyhow::Context;
use crucible_evidence::store;
use crucible_triage::Verdict;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Such as gguf
    format: String,
    #[command(flatten)]
    schema: SchemaArgs,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let format = args.schema.with_format(args.format).chosen()?.context("name a format")?;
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
