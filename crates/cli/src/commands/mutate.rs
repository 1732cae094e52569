use super::{Outcome, inspect};
use crate::{
    arguments::{self, FormatArgs},
    console::Console,
    summary::count,
};
use anyhow::{anyhow, bail};
use crucible_evidence::store;
use crucible_formats::{Chooser, Mutation, Rng};
use crucible_triage::Verdict;
use crucible_workflow::{Mapped, Status};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    #[command(flatten)]
    format: FormatArgs,
    /// How many mutants to write
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: usize,
    /// The same seed gives the same mutants
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Use only strategies that keep the container well formed
    #[arg(long)]
    keep_valid: bool,
    /// The largest mutant; a larger file is cut down first
    #[arg(long, value_name = "SIZE", default_value = "1MiB", value_parser = arguments::size)]
    max_len: usize,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let (bytes, name) = (Mapped::open(&args.file)?, args.file.display());
    let cut;
    let mut document = inspect::parse(&args.file, &bytes, &args.format)?;
    if bytes.len() > args.max_len {
        cut = document
            .cut_down(args.max_len)
            .map_err(|cause| anyhow!("{name} is larger than --max-len, and {cause}"))?;
        console.note(&format!(
            "{name} was cut down from {} to {} bytes to fit --max-len",
            bytes.len(),
            cut.len()
        ));
        document = document.format().parse(&cut)?;
    }
    if let Some(problem) = document.problems().first().filter(|_| args.keep_valid) {
        bail!("--keep-valid needs a valid file, and {name} is malformed: {problem}");
    }
    let format = document.format();
    let (chooser, donors) = (Chooser::new(format, args.keep_valid), format.starter_seeds());
    let (mut rng, mut mutant, mut mutants) = (Rng::with_seed(args.seed), Vec::new(), Vec::new());
    for number in 0..args.count {
        let donor = rng.choice(&donors).map(|seed| &seed.bytes[..]);
        let mut mutation = Mutation { donor, ..Mutation::new(&mut rng, args.max_len) };
        let stack = chooser
            .mutate(&*document, &mut mutation, &mut mutant)
            .map_err(|cause| anyhow!("cannot mutate {name}: {cause}"))?;
        let path =
            args.out.join(format!("mutant-{}-{number:06}.{}", args.seed, format.extension()));
        store::write(&path, &mutant)?;
        let strategies: Vec<_> =
            stack.iter().map(|&index| format.strategies()[index].name).collect();
        mutants.push(json!({ "path": path, "strategies": strategies }));
    }
    let line = format!("Wrote {} to {}", count(mutants.len(), "mutant"), args.out.display());
    console.result(&json!({ "format": format.name(), "mutants": mutants }), || vec![line])?;
    Ok(Verdict::Holds)
}
