use super::Outcome;
use crate::{
    arguments::{HarnessArgs, Jobs},
    console::Console,
};
use crucible_triage::Verdict;
use crucible_workflow::corpus;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy a few small files that between them reach every edge of a corpus
    Minimize {
        #[command(flatten)]
        harness: HarnessArgs,
        /// The corpus, which is left as it is
        #[arg(value_name = "DIR")]
        corpus: PathBuf,
        /// A new or empty folder
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        jobs: Jobs,
    },
    /// Add to a corpus the files that reach edges which it lacks
    Merge {
        #[command(flatten)]
        harness: HarnessArgs,
        /// The corpora to take files from
        #[arg(value_name = "DIR", required = true)]
        sources: Vec<PathBuf>,
        /// The corpus to add to; its own files all stay
        #[arg(long, value_name = "DIR")]
        into: PathBuf,
        #[command(flatten)]
        jobs: Jobs,
    },
}

pub fn run(command: Command, console: &Console) -> Outcome {
    let (merged, folder) = match command {
        Command::Minimize { harness, corpus, out, jobs } => {
            (corpus::minimize(&harness.open(console)?, &corpus, &out, jobs.count(), console)?, out)
        }
        Command::Merge { harness, sources, into, jobs } => {
            (corpus::merge(&harness.open(console)?, &sources, &into, jobs.count(), console)?, into)
        }
    };
    console.result(&merged, || {
        let corpus::Merged { examined, copied, edges_before, edges, .. } = merged;
        let left_out = (merged.unfinished.iter())
            .map(|file| format!("left out, as it did not run to its end: {}", file.display()));
        let total = format!(
            "Copied {copied} of {examined} files to {}, which went from {edges_before} to {edges} edges.",
            folder.display()
        );
        left_out.chain([total]).collect()
    })?;
    Ok(Verdict::Holds)
}
