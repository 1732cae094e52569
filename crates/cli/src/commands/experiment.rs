use super::Outcome;
use crate::{
    arguments::{self, FormatArgs, HarnessArgs, SearchArgs},
    console::Console,
};
use crucible_evidence::store;
use crucible_report::{experiment_html, experiment_lines};
use crucible_triage::Verdict;
use crucible_workflow::experiment::{self, Arm, Experiment};
use std::{num::NonZero, path::PathBuf, time::Duration};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run trials of several arms, and score them. Run it again to resume, or to add arms or trials
    Run(Box<RunArgs>),
    /// Validate an experiment's records, and give medians, intervals and tests
    Score(ScoreArgs),
}

#[derive(clap::Args)]
#[command(mut_arg("seed", |it| it.help("The random seed, to which each trial adds its number [default: a random one]")))]
#[command(mut_arg("seeds", |it| it.help("Start every arm from these files [default: the format's starter seeds]")))]
pub struct RunArgs {
    #[command(flatten)]
    harness: HarnessArgs,
    /// crucible, crucible-no-repair, libfuzzer, libfuzzer-dict, libfuzzer-mutator,
    /// libfuzzer-repaired, afl, afl-dict or afl-mutator; add a size cap as in afl@64KiB
    #[arg(long, required = true, value_delimiter = ',', value_parser = arguments::arm)]
    arms: Vec<Arm>,
    /// How many trials each arm gets
    #[arg(long, value_name = "N", default_value = "5")]
    trials: NonZero<u16>,
    /// How long each trial fuzzes
    #[arg(long, default_value = "5m", value_parser = arguments::duration)]
    time: Duration,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// Count the values of this field that reach each stage, such as general.architecture
    #[arg(long, value_name = "FIELD")]
    count_field: Option<String>,
    /// The experiment's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(clap::Args)]
pub struct ScoreArgs {
    /// The output folder of `experiment run`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The arm that the others are held against [default: the peer with the most edges]
    #[arg(long, value_name = "ARM", value_parser = arguments::arm)]
    baseline: Option<Arm>,
    /// Also write a page with plots
    #[arg(long, value_name = "PATH")]
    html: Option<PathBuf>,
}

pub fn run(command: Command, console: &Console) -> Outcome {
    match command {
        Command::Run(args) => run_trials(*args, console),
        Command::Score(args) => score(args, console),
    }
}

fn run_trials(args: RunArgs, console: &Console) -> Outcome {
    let mut target = args.harness.open(console)?;
    args.format.apply(&mut target.settings)?;
    super::stop_on_interrupt()?;
    let job = Experiment {
        target: &target,
        arms: &args.arms,
        trials: args.trials.get(),
        search: args.search.lasting(args.time),
        only: None,
        count_field: args.count_field.as_deref(),
        out: &args.out,
    };
    experiment::run(&job, console)?;
    score(ScoreArgs { folder: args.out, baseline: None, html: None }, console)
}

fn score(args: ScoreArgs, console: &Console) -> Outcome {
    let score =
        experiment::score(&args.folder, args.baseline.map(|arm| arm.to_string()).as_deref())?;
    if let Some(page) = args.html {
        store::write(&page, experiment_html(&score)?)?;
    }
    console.result(&score, || experiment_lines(&score))?;
    Ok(Verdict::Holds)
}
