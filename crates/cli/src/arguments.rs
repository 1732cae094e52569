//! Arguments that several commands share.

use crate::console::Console;
use clap::{Args, ValueEnum};
use crucible_evidence::store::StoreError;
use crucible_formats::Format;
use crucible_harness::{HarnessError, Selection, Settings, Target};
use crucible_process::forkserver::MAX_INPUT;
use crucible_workflow::{
    Search, Status,
    engines::Engine,
    experiment::Arm,
    formats::{self, Choice},
};
use std::{num::NonZero, path::PathBuf, time::Duration};

#[derive(Args)]
pub struct HarnessArgs {
    /// A catalogue name such as llama/model, a harness binary, or the folder of a Python or command harness
    pub harness: String,
    /// Build the catalogue harness against this checkout instead of the pinned package
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
}

impl HarnessArgs {
    pub fn open(&self, console: &Console) -> Result<Target, HarnessError> {
        self.launch.open(&self.harness, self.source.clone(), console)
    }

    /// Another build, launched in the same way.
    pub fn open_other(
        &self,
        harness: Option<&str>,
        source: Option<PathBuf>,
        console: &Console,
    ) -> Result<Target, HarnessError> {
        self.launch.open(harness.unwrap_or(&self.harness), source, console)
    }
}

#[derive(Args)]
pub struct LaunchArgs {
    /// How long one input may run [default: the harness's own limit, usually 2s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// Run the target with your own rights, on a host that cannot isolate it
    #[arg(long)]
    no_sandbox: bool,
}

impl LaunchArgs {
    /// A cluster's job has a time limit of its own.
    pub fn of_a_job(no_sandbox: bool) -> Self {
        Self { timeout: None, no_sandbox }
    }

    pub fn open(
        &self,
        harness: &str,
        source: Option<PathBuf>,
        console: &Console,
    ) -> Result<Target, HarnessError> {
        let selection = Selection {
            harness: harness.into(),
            source,
            no_sandbox: self.no_sandbox,
            time_limit: self.timeout,
        };
        Target::open(&selection, &|text| console.step(text))
    }
}

#[derive(Args)]
pub struct FormatArgs {
    /// The format, such as gguf [default: the harness's, or that of the files]
    #[arg(long, value_name = "F")]
    format: Option<String>,
    #[command(flatten)]
    schema: SchemaArgs,
}

#[derive(Args)]
pub struct SchemaArgs {
    /// A descriptor set for the format protobuf, or a schema for flatbuffers
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// The schema's message or table that a whole file is
    #[arg(long, value_name = "TYPE")]
    root: Option<String>,
}

impl SchemaArgs {
    pub fn with_format(self, format: String) -> FormatArgs {
        FormatArgs { format: Some(format), schema: self }
    }
}

impl FormatArgs {
    pub fn choice(&self) -> Result<Choice, StoreError> {
        let SchemaArgs { schema, root } = &self.schema;
        let existing = |path: &PathBuf| path.canonicalize().map_err(StoreError::reading(path));
        let schema = schema.as_ref().map(existing).transpose()?;
        Ok(Choice { name: self.format.clone(), schema, root: root.clone() })
    }

    /// Overrides what a harness says.
    pub fn apply(&self, settings: &mut Settings) -> Result<(), StoreError> {
        self.choice().map(|choice| choice.apply(settings))
    }

    /// For a command that has no harness.
    pub fn chosen(&self) -> anyhow::Result<Option<&'static dyn Format>> {
        let mut settings = Settings::default();
        self.apply(&mut settings)?;
        Ok(formats::chosen(&settings)?)
    }
}

#[derive(Args)]
pub struct Jobs {
    /// How many targets run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u16>>,
}

impl Jobs {
    pub fn count(&self) -> usize {
        self.jobs
            .map(NonZero::<usize>::from)
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, usize::from)
    }
}

#[derive(Args)]
pub struct SearchArgs {
    #[command(flatten)]
    jobs: Jobs,
    /// The random seed [default: a random one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Start from these files instead of generated ones
    #[arg(long, value_name = "DIR")]
    seeds: Option<PathBuf>,
    /// The largest input
    #[arg(long, value_name = "SIZE", default_value = "1MiB", value_parser = size)]
    max_len: usize,
}

impl SearchArgs {
    pub fn lasting(&self, time: Duration) -> Search<'_> {
        let seed = self.seed.unwrap_or_else(|| crucible_formats::Rng::new().u32(..).into());
        Search {
            seeds: self.seeds.as_deref(),
            time,
            jobs: self.jobs.count(),
            seed,
            max_len: self.max_len,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum EngineArg {
    Crucible,
    Libfuzzer,
    Afl,
}

impl From<EngineArg> for Engine {
    fn from(engine: EngineArg) -> Self {
        match engine {
            EngineArg::Crucible => Self::Crucible,
            EngineArg::Libfuzzer => Self::LibFuzzer,
            EngineArg::Afl => Self::Afl,
        }
    }
}

/// `90s`, `10m`, `1h 30m`, or a number of seconds, which may be zero.
pub fn duration_or_zero(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);
    let time = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
    match time.map_err(|cause| format!("{cause}; write it like 90s or 10m"))? {
        time if time > LONGEST => Err("the longest time is a year".into()),
        time => Ok(time),
    }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    Some(duration_or_zero(text)?)
        .filter(|time| !time.is_zero())
        .ok_or("it must be more than zero".into())
}

/// `4096`, `64KiB` or `1MiB`. As with fuzzers' other size flags, `64K` and `1M` are binary.
pub fn size(text: &str) -> Result<usize, String> {
    let unit = if text.ends_with(['k', 'K', 'm', 'M']) { "iB" } else { "" };
    let bytes = format!("{text}{unit}")
        .parse::<bytesize::ByteSize>()
        .map_err(|_| "write it like 4096, 64KiB or 1MiB")?
        .0;
    let within = usize::try_from(bytes).ok().filter(|bytes| (1..=MAX_INPUT).contains(bytes));
    within.ok_or(format!("it must be from 1 byte to {} MiB", MAX_INPUT >> 20))
}

/// An arm of an experiment, such as `afl@64KiB`.
pub fn arm(text: &str) -> Result<Arm, String> {
    match text.split_once('@') {
        Some((name, cap)) => Arm::new(name, Some(size(cap)?)),
        None => Arm::new(text, None),
    }
}
