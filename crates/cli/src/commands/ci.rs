use super::Outcome;
use crate::{
    arguments::{self, FormatArgs, HarnessArgs, SearchArgs},
    console::Console,
};
use crucible_workflow::{
    WorkflowError,
    ci::{Audience, Ci, Folders, IdKey, ci},
};
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

#[derive(clap::Args)]
#[command(mut_arg("seeds", |it| it.help("Add these files to the kept corpus, instead of generated ones")))]
pub struct Args {
    #[command(flatten)]
    harness: HarnessArgs,
    /// How long to fuzz, building and triage aside; 0 only replays
    #[arg(long, default_value = "5m", value_parser = arguments::duration_or_zero)]
    time: Duration,
    /// The build that the change starts from. Faults that it has too are listed apart, and pass
    #[arg(long, value_name = "HARNESS")]
    base: Option<String>,
    /// Build the base from this checkout, for a catalogue harness
    #[arg(long, value_name = "DIR")]
    base_source: Option<PathBuf>,
    /// The private folder that is kept between runs [default: crucible-out/ci-HARNESS]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// The folder for SARIF, JUnit and Markdown, which are fit to publish
    #[arg(long, value_name = "DIR", default_value = "crucible-ci")]
    out: PathBuf,
    /// An output folder of `fuzz` or `triage`, whose findings the team knows
    #[arg(long, value_name = "DIR")]
    known: Option<PathBuf>,
    /// Let the finding with this id pass
    #[arg(long, value_name = "ID", value_parser = id)]
    accept: Vec<String>,
    /// Drop the finding with this id, if it cannot be replayed
    #[arg(long, value_name = "ID", value_parser = id)]
    forget: Vec<String>,
    /// Publish functions, stacks, reproducers and whole error messages
    #[arg(long)]
    details: bool,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    format: FormatArgs,
}

fn id(text: &str) -> Result<String, &'static str> {
    let id = Some(text.trim().to_ascii_lowercase()).filter(|id| IdKey::is_id(id));
    id.ok_or("it must be an id that `ci` printed, such as c1-0123456789abcdef")
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let name = args.harness.harness.trim_matches(['.', '/']).replace('/', "-");
    let default_state = Path::new("crucible-out").join(format!("ci-{name}"));
    let audience = if args.details { Audience::Team } else { Audience::Public };
    let mut folders =
        Folders::open(args.state.as_ref().unwrap_or(&default_state), &args.out, audience)?;
    let outcome = (|| {
        let mut target = args.harness.open(console)?;
        (args.format.apply(&mut target.settings))
            .map_err(|cause| WorkflowError::Usage(cause.to_string()))?;
        let base = (args.base.is_some() || args.base_source.is_some())
            .then(|| args.harness.open_other(args.base.as_deref(), args.base_source, console))
            .transpose()?;
        let job = Ci {
            target: &target,
            base: base.as_ref(),
            known: args.known.as_deref(),
            accept: &args.accept,
            forget: &args.forget,
            search: args.search.lasting(args.time),
        };
        ci(&job, &mut folders, console)
    })();
    let checked = outcome.map_err(|error| anyhow::Error::msg(folders.give_up(&error)))?;
    console.result(&checked, || checked.check.lines())?;
    Ok(checked.verdict)
}
