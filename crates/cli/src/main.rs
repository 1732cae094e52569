//! The `crucible` binary: it parses arguments and prints.

mod arguments;
mod commands;
mod console;
mod project;
mod summary;

use clap::Parser;
use console::Console;
use crucible_triage::Verdict;
use std::process::ExitCode;

/// A structure-aware fuzzer for the code that loads machine-learning models.
///
/// Exit codes: 0 holds, 1 differs or fails, 2 cannot tell, 3 awaits a person's decision.
#[derive(Parser)]
#[command(name = "crucible", version)]
struct Cli {
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let cli = project::parse::<Cli>();
    let asked_for_json = |_| std::env::args_os().any(|word| word == "--json");
    let console = Console::new(cli.as_ref().map_or_else(asked_for_json, |cli| cli.json));
    let verdict = cli.and_then(|cli| cli.command.run(&console)).unwrap_or_else(|error| {
        console.error(&error);
        Verdict::CannotTell
    });
    ExitCode::from(verdict.exit_code())
}
