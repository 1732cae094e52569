use super::{
    Outcome,
    value_diff::{Rules, keep_apart},
};
use crate::{arguments::Jobs, console::Console, summary::count};
use clap::builder::NonEmptyStringValueParser as NonEmpty;
use crucible_triage::Verdict;
use crucible_values::{
    ValuesError,
    manifest::Bound,
    matrix,
    receipt::Identity,
    roundtrip::{Chain, Step},
};
use serde_json::json;
use std::{path::PathBuf, slice};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pair two files, or the files of the same name in two folders
    Matrix(MatrixArgs),
    /// Bind the files of a round trip that you ran yourself
    Roundtrip(RoundtripArgs),
}

#[derive(clap::Args)]
pub struct MatrixArgs {
    reference: PathBuf,
    candidate: PathBuf,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(clap::Args)]
pub struct RoundtripArgs {
    /// The files of the source model
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    source: Vec<PathBuf>,
    /// What the runtimes were given beside the model
    #[arg(long, value_name = "FILE", num_args = 1..)]
    inputs: Vec<PathBuf>,
    /// The files that the converter wrote
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    converted: Vec<PathBuf>,
    /// The reference's output
    #[arg(long, value_name = "FILE")]
    reference: PathBuf,
    /// The runtime's output for the source model
    #[arg(long, value_name = "FILE")]
    direct: PathBuf,
    /// The runtime's output for the converted model
    #[arg(long, value_name = "FILE")]
    reloaded: PathBuf,
    /// The name and version of the converter, the reference, and the runtime of each other output
    #[arg(long, required = true, num_args = 4, action = clap::ArgAction::Set)]
    #[arg(value_names = ["CONVERTER", "REFERENCE", "DIRECT", "RELOADED"])]
    #[arg(value_parser = NonEmpty::new())]
    tools: Vec<String>,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    rules: Rules,
}

pub fn run(command: Command, console: &Console) -> Outcome {
    let (out, what) = match &command {
        Command::Matrix(args) => (&args.out, count(write_matrix(args)?, "pair")),
        Command::Roundtrip(args) => {
            (&args.out, write_roundtrip(args).map(|()| "a round trip")?.into())
        }
    };
    let line = format!("Wrote {what} to {}", out.display());
    console.result(&json!({ "manifest": out.to_string_lossy() }), || vec![line])?;
    Ok(Verdict::Holds)
}

fn write_matrix(args: &MatrixArgs) -> anyhow::Result<usize> {
    let (policy, limits, names) = args.rules.read()?;
    let pairs = matrix::pair_up([&args.reference, &args.candidate])?;
    let read = pairs.iter().flat_map(|(_, files)| files).chain(&args.rules.map);
    keep_apart(&args.out, read.map(PathBuf::as_path))?;
    matrix::write(&args.out, &pairs, (policy, limits, &names), args.jobs.count())?;
    Ok(pairs.len())
}

fn write_roundtrip(args: &RoundtripArgs) -> anyhow::Result<()> {
    let (policy, limits, names) = args.rules.read()?;
    let [reference, direct, reloaded] =
        [&args.reference, &args.direct, &args.reloaded].map(slice::from_ref);
    let outputs = [&args.converted[..], reference, direct, reloaded];
    let read = outputs.into_iter().flatten().chain(&args.source).chain(&args.inputs);
    keep_apart(&args.out, read.chain(&args.rules.map).map(PathBuf::as_path))?;
    let bind = |files: &[PathBuf]| -> Result<Vec<_>, ValuesError> {
        files.iter().map(|file| Bound::of(file)).collect()
    };
    let step = |at: usize| {
        let identity = Identity::named(args.tools[at].clone());
        bind(outputs[at]).map(|outputs| Step { identity, invocation: None, outputs })
    };
    let steps = &[step(0)?, step(1)?, step(2)?, step(3)?];
    let (source, inputs) = (&bind(&args.source)?, &bind(&args.inputs)?);
    Ok(Chain { source, inputs, steps, policy, limits, names: &names }.write(&args.out)?)
}
