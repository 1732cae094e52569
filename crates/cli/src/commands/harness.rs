use super::{Outcome, catalogue};
use crate::{arguments::EngineArg, console::Console};
use crucible_evidence::{Manifest, Sha256, store::StoreError};
use crucible_harness::{
    build::{Driver, Recipe, compiler_flags},
    template::{self, Template},
};
use crucible_triage::Verdict;
use crucible_workflow::Status;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the catalogue
    List,
    /// Build the catalogue, run every control, and write the support table
    Verify(catalogue::VerifyArgs),
    /// Build a catalogue harness or your own entry point, and print the binary's path
    Build(BuildArgs),
    /// Start a folder with an entry point and a harness.toml for your own loader
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// The loader is a Python function [default: C or C++]
        #[arg(long)]
        python: bool,
        /// The loader is this command, with @@ for the model's path
        #[arg(last = true, value_name = "COMMAND", conflicts_with = "python")]
        command: Vec<String>,
    },
    /// Print the flags that instrument your own build of a library, for clang 19
    Flags,
}

#[derive(clap::Args)]
pub struct BuildArgs {
    /// A catalogue name such as llama/model
    #[arg(required_unless_present = "entry", conflicts_with_all = ["entry", "arguments"])]
    name: Option<String>,
    /// Build against this checkout instead of the pinned package
    #[arg(long, value_name = "DIR", conflicts_with = "entry")]
    source: Option<PathBuf>,
    /// A C or C++ file that defines LLVMFuzzerTestOneInput
    #[arg(long, value_name = "FILE", requires = "out")]
    entry: Option<PathBuf>,
    /// Where the binary goes [default: the cache]
    #[arg(long, value_name = "BIN")]
    out: Option<PathBuf>,
    /// The engine to link; libfuzzer includes Crucible's mutator
    #[arg(long, default_value = "crucible")]
    engine: EngineArg,
    /// Declare that this build catches faults and survives them
    #[arg(long, requires = "out")]
    intercepts_faults: bool,
    /// Further sources, libraries and flags for the compiler
    #[arg(last = true, value_name = "COMPILER ARGUMENTS")]
    arguments: Vec<String>,
}

pub fn run(command: Command, console: &Console) -> Outcome {
    match command {
        Command::New { folder, python: true, .. } => new(&folder, Template::Python, console)?,
        Command::New { folder, command, .. } if command.is_empty() => {
            new(&folder, Template::Cpp, console)?
        }
        Command::New { folder, command, .. } => new(&folder, Template::Command(&command), console)?,
        Command::Flags => {
            let flags = compiler_flags()?;
            console.result(&json!({ "flags": flags }), || vec![flags.join(" ")])?;
        }
        Command::List => catalogue::list(console)?,
        Command::Verify(args) => return catalogue::verify(args, console),
        Command::Build(args) => build(args, console)?,
    }
    Ok(Verdict::Holds)
}

fn new(folder: &Path, template: Template<'_>, console: &Console) -> anyhow::Result<()> {
    let entry = template::write(folder, template)?;
    let (file, folder) = (entry.display(), folder.display());
    let next = match template {
        Template::Cpp => format!(
            "Call your loader in {file}, then: crucible harness build --entry {file} --out my-harness"
        ),
        Template::Python => format!("Call your loader in {file}, then: crucible fuzz {folder}"),
        Template::Command(_) => {
            format!("Name a format or seeds in {file}, then: crucible fuzz {folder}")
        }
    };
    console.result(&json!({ "entry": entry }), || vec![next])
}

fn build(args: BuildArgs, console: &Console) -> anyhow::Result<()> {
    let recipe = match &args.entry {
        Some(entry) => Recipe::entry(entry, args.arguments)?,
        None => Recipe::catalogue(&args.name.unwrap_or_default(), args.source.as_deref())?,
    };
    let driver = match args.engine {
        EngineArg::Crucible => Driver::Crucible,
        EngineArg::Libfuzzer => Driver::LibFuzzer,
        EngineArg::Afl => Driver::Afl,
    };
    let progress = |text: &str| console.step(text);
    let binary = match args.out {
        Some(out) => recipe.build_to(driver, &out, &progress).map(|()| out)?,
        None => recipe.build(driver, &progress)?,
    };
    let digest = Sha256::of_file(&binary).map_err(StoreError::reading(&binary))?;
    if args.intercepts_faults {
        Manifest::intercepting(digest).write_beside(&binary)?;
    }
    console.result(&json!({ "binary": binary, "sha256": digest }), || {
        vec![binary.display().to_string()]
    })
}
