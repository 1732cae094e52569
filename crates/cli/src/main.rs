//! The `crucible` binary: it parses arguments and prints.

mod arguments;
mod commands;
mod console;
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
    let cli = Cli::parse();
    let console = Console::new(cli.json);
    let verdict = cli.command.run(&console).unwrap_or_else(|error| {
        console.error(&error);
        Verdict::CannotTell
    });
    ExitCode::from(match verdict {
        Verdict::Holds => 0,
        Verdict::Fails => 1,
        Verdict::CannotTell => 2,
        Verdict::AwaitsDecision => 3,
    })
}
