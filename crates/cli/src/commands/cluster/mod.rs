mod submit;

use super::Outcome;
use crate::{
    arguments::{self, Jobs, LaunchArgs},
    console::Console,
    summary,
};
use crucible_harness::catalogue;
use crucible_remote::Location;
use crucible_report::experiment_lines;
use crucible_triage::Verdict;
use crucible_workflow::{
    WorkflowError,
    cluster::{self, Collect, Merged, Overview, Row, Shard, Shared},
};
use indicatif::HumanCount;
use std::{path::PathBuf, time::Duration};

const SHOWN_SHARDS: usize = 20;
const WORK: &str = "crucible-out/cluster";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Put a job in a store, and hand its shards to a scheduler. Run it again for the unfinished ones
    Submit(Box<submit::Args>),
    /// Run or resume one shard of a job. This is what a scheduler starts
    Shard(ShardArgs),
    /// Show how far each shard is (exits 2 until all are done)
    Status(StoreArgs),
    /// Merge the shards' results, and replay their crashes (exits 2 if the result is incomplete)
    Collect(CollectArgs),
}

#[derive(clap::Args)]
pub struct StoreArgs {
    /// A folder that every machine has mounted, or s3://BUCKET/PREFIX
    #[arg(long)]
    store: Location,
    /// Without AWS_ACCESS_KEY_ID, ask the cloud for this machine's role
    #[arg(long)]
    machine_credentials: bool,
}

#[derive(clap::Args)]
pub struct ShardArgs {
    /// The harness that the job was submitted with
    harness: String,
    #[command(flatten)]
    store: StoreArgs,
    /// The shard's number, from 0
    #[arg(long, value_name = "N")]
    index: u16,
    /// Where the shard makes its own folder
    #[arg(long, value_name = "DIR", default_value = WORK)]
    work: PathBuf,
    /// How long to wait for a store that is away, at the start and at the end
    #[arg(long, value_name = "TIME", default_value = "1h", value_parser = arguments::duration_or_zero)]
    patience: Duration,
    /// Run the target with your own rights, on a host that cannot isolate it
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(clap::Args)]
pub struct CollectArgs {
    #[command(flatten)]
    store: StoreArgs,
    /// Where the corpus, findings and reports go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The job's harness, if it is not one of the catalogue
    #[arg(long)]
    harness: Option<String>,
    #[command(flatten)]
    jobs: Jobs,
    /// Run the target with your own rights, on a host that cannot isolate it
    #[arg(long)]
    no_sandbox: bool,
}

impl StoreArgs {
    fn open(&self) -> Result<Shared, WorkflowError> {
        Shared::open(self.store.clone(), self.machine_credentials)
    }
}

pub fn run(command: Command, console: &Console) -> Outcome {
    match command {
        Command::Submit(args) => submit::run(*args, console),
        Command::Shard(args) => shard(args, console),
        Command::Status(args) => status(args, console),
        Command::Collect(args) => collect(args, console),
    }
}

fn shard(args: ShardArgs, console: &Console) -> Outcome {
    let ShardArgs { harness, store, index, work, patience, no_sandbox } = args;
    super::stop_on_interrupt()?;
    let shard = Shard { shared: &store.open()?, index, work: &work, patience };
    let target = || Ok(LaunchArgs::of_a_job(no_sandbox).open(&harness, None, console)?);
    let row = cluster::run_shard(&shard, target, console)?;
    console.result(&row, || vec![shard_line(&row)])?;
    Ok(Verdict::Holds)
}

fn status(args: StoreArgs, console: &Console) -> Outcome {
    let shared = args.open()?;
    let overview = cluster::overview(&shared, &shared.job()?)?;
    console.result(&overview, || overview_lines(&overview))?;
    Ok(verdict(&overview))
}

fn collect(args: CollectArgs, console: &Console) -> Outcome {
    let order = Collect { shared: &args.store.open()?, out: &args.out, jobs: args.jobs.count() };
    let target = |name: &str| {
        // Whoever can write to the store must not choose a program for this machine to run.
        let name = args.harness.as_deref().or(catalogue::find(name).is_ok().then_some(name));
        let name = name.ok_or_else(|| {
            WorkflowError::Usage("the job's harness is your own: name it with --harness".into())
        })?;
        Ok(LaunchArgs::of_a_job(args.no_sandbox).open(name, None, console)?)
    };
    let collected = cluster::collect(&order, target, console)?;
    console.result(&collected, || {
        let mut lines = match &collected.merged {
            Merged::Campaign { triage, report } => summary::triage(triage, report),
            Merged::Experiment { score } => {
                score.iter().flat_map(|it| experiment_lines(it)).collect()
            }
        };
        if !collected.lost.is_empty() {
            let lost = summary::count(collected.lost.len(), "input");
            lines.push(format!("The store has lost or damaged {lost}."));
        }
        lines.into_iter().chain(overview_lines(&collected.overview)).collect()
    })?;
    Ok(verdict(&collected.overview))
}

fn verdict(overview: &Overview) -> Verdict {
    if overview.complete { Verdict::Holds } else { Verdict::CannotTell }
}

fn shard_line(Row { index, state, reason, totals, .. }: &Row) -> String {
    let mut line = format!("shard {index}: {}", state.name());
    if totals.executions > 0 {
        line += &format!(", {}", summary::totals(totals));
    }
    line + &reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default()
}

fn overview_lines(overview: &Overview) -> Vec<String> {
    let mut rows: Vec<_> = overview.shards.iter().collect();
    rows.sort_by_key(|row| row.state);
    let mut lines: Vec<_> = rows.iter().take(SHOWN_SHARDS).map(|row| shard_line(row)).collect();
    if rows.len() > SHOWN_SHARDS {
        lines.push(format!("and {} more, which --json lists", rows.len() - SHOWN_SHARDS));
    }
    lines.push(format!(
        "{}: {}. {} executions, {}.",
        if overview.complete { "Complete" } else { "INCOMPLETE" },
        overview.census(),
        HumanCount(overview.totals.executions),
        summary::count(overview.crash_files, "crash file"),
    ));
    lines
}
