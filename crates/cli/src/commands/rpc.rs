use super::Outcome;
use crate::{
    arguments::{self, SearchArgs},
    console::Console,
    summary,
};
use anyhow::anyhow;
use crucible_evidence::{campaign::ControlResult, findings::InputFile, store};
use crucible_harness::{Selection, Target};
use crucible_rpc::{Overlap, Profile, Server, compare::Graphs};
use crucible_triage::Verdict;
use crucible_workflow::{
    Status,
    fuzz::Fuzz,
    rpc::{
        Choice, Subject,
        fuzz::{OnServer, fuzz},
        read_requests,
        run::{Checked, Run},
    },
};
use std::{
    num::NonZero,
    path::{Path, PathBuf},
    time::Duration,
};

const SHOWN_DIFFERENCES: usize = 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Derive the wire profile from a build's debug information, and confirm it by a handshake
    Profile {
        #[command(flatten)]
        server: ServerArgs,
        /// Store the profile here
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Run the controls, the six strategies and the allocation-reuse check, or your own sequences
    Run(RunArgs),
    /// Fuzz sequences and graphs in a harness, then replay each finding on the server
    Fuzz(FuzzArgs),
    /// Compare the graph requests of two files, without their addresses
    Compare {
        /// A sequence, the bytes that a client sent, or the body of one graph request
        reference: PathBuf,
        candidate: PathBuf,
        /// The profile of the build that the requests were for [default: the pinned server's]
        #[arg(long, value_name = "FILE")]
        profile: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
pub struct ServerArgs {
    /// A server binary for Crucible to launch, with debug information [default: it builds one]
    #[arg(long, value_name = "BIN")]
    server: Option<PathBuf>,
    /// Build from this checkout of llama.cpp instead of the pinned package
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// A stored profile of this very build [default: it is derived]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// The loopback port that the launched server is told to listen on [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<NonZero<u16>>,
    /// How long one sequence may take on the server [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = arguments::duration)]
    timeout: Option<Duration>,
    /// Run the server with your own rights, on a host that cannot isolate it
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    server: ServerArgs,
    /// Play this file instead of the built-in sequences. May be repeated
    #[arg(long, value_name = "FILE")]
    sequence: Vec<PathBuf>,
    /// A server that zeroes on allocation, as the control of a search for residue [default: it builds one]
    #[arg(long, value_name = "BIN")]
    zeroing_server: Option<PathBuf>,
    /// [default: a folder in crucible-out for this build and these sequences]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(mut_arg("max_len", |it| it.default_value("64KiB")))]
#[command(mut_arg("seeds", |it| it.help("Start from these .seq files or harness inputs instead of generated ones")))]
pub struct FuzzArgs {
    /// rpc/raw, rpc/commands, rpc/graph, rpc/race, or the path of a build of one
    #[arg(default_value = crucible_rpc::HARNESS)]
    harness: String,
    #[command(flatten)]
    server: ServerArgs,
    /// How long to fuzz, building and triage aside
    #[arg(long, default_value = "10m", value_parser = arguments::duration)]
    time: Duration,
    #[command(flatten)]
    search: SearchArgs,
    /// The campaign's folder [default: crucible-out/HARNESS]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl ServerArgs {
    fn open(self, console: &Console) -> anyhow::Result<Subject> {
        let Self { server, source, profile, port, timeout: time_limit, no_sandbox } = self;
        let port = port.map(u16::from);
        let subject = Subject::open(
            &Choice { server, source, profile, port, time_limit, no_sandbox },
            console,
        )?;
        if subject.build.network != "private" {
            console
                .note("the server shares the host's loopback, where other programs can reach it");
        }
        Ok(subject)
    }
}

pub fn run(command: Command, console: &Console) -> Outcome {
    match command {
        Command::Profile { server, out } => profile(&server.open(console)?, out, console),
        Command::Run(args) => play(args, console),
        Command::Fuzz(args) => campaign(args, console),
        Command::Compare { reference, candidate, profile } => {
            compare([&reference, &candidate], profile, console)
        }
    }
}

fn profile(subject: &Subject, out: Option<PathBuf>, console: &Console) -> Outcome {
    let profile = subject.confirmed_profile()?;
    out.iter().try_for_each(|out| store::write_record(out, &profile))?;
    console.result(&profile, || {
        let version = profile.version.as_deref().unwrap_or_default();
        let commands = profile
            .commands
            .iter()
            .map(|it| format!("{:>3} {:<18} {:>5} bytes", it.number, it.name, it.request.size));
        let heading = format!(
            "Protocol {version} of build {}. A tensor has {} bytes.",
            profile.binary, profile.tensor.size
        );
        [heading].into_iter().chain(commands).collect()
    })?;
    Ok(Verdict::Holds)
}

fn checked_line(Checked { name, played, .. }: &Checked) -> String {
    let why = played.stopped.as_ref().filter(|_| played.observed.observation.is_inconclusive());
    let overlap = match played.transcript.overlap {
        Some(Overlap::Queued) => " (the server took its clients one after another)",
        Some(Overlap::ServedTogether) => " (the server took its clients together)",
        None => "",
    };
    let why = why.map(|why| format!(": {why}")).unwrap_or_default();
    format!("{name:<20} {}{why}{overlap}", played.observed.observation)
}

fn play(args: RunArgs, console: &Console) -> Outcome {
    let subject = &args.server.open(console)?;
    let (zeroing_server, out) = (args.zeroing_server.as_deref(), args.out.as_deref());
    let job = Run { subject, sequences: &args.sequence, zeroing_server, out };
    let receipt = crucible_workflow::rpc::run::run(&job, console)?;
    console.result(&receipt, || {
        let checks = receipt.checks.iter().map(checked_line).chain([String::new()]);
        checks.chain(summary::triage(&receipt.triage, &receipt.report)).collect()
    })?;
    let mut verdict = Verdict::Holds;
    for control in receipt.controls.details.iter().filter(|it| it.result == ControlResult::Failed) {
        console.note(&format!(
            "error: the control \"{}\" failed, so nothing more was played: {}",
            control.name, control.detail
        ));
        verdict = Verdict::CannotTell;
    }
    Ok(verdict)
}

fn campaign(args: FuzzArgs, console: &Console) -> Outcome {
    let (source, no_sandbox) = (args.server.source.clone(), args.server.no_sandbox);
    let selection = Selection { harness: args.harness, source, no_sandbox, time_limit: None };
    let target = &Target::open(&selection, &|text| console.step(text))?;
    let subject = args.server.open(console)?;
    super::stop_on_interrupt()?;
    let name = target.binary.file_name().unwrap_or_default();
    let job = Fuzz {
        target,
        engine: None,
        out: &args.out.unwrap_or_else(|| Path::new("crucible-out").join(name)),
        search: args.search.lasting(args.time),
    };
    let done = fuzz(&job, &subject, console)?;
    console.result(&done, || {
        let mut lines = summary::triage(&done.fuzzed.triage, &done.fuzzed.report);
        let count = |verdict| done.on_server.replays.iter().filter(|it| it.verdict == verdict).count();
        let [same, other, none, unknown] = [OnServer::Reproduced, OnServer::DifferentFault, OnServer::NotReproduced, OnServer::Unknown].map(count);
        lines.push(format!("On the server, over a socket: {same} reproduced, {other} with another fault, {none} not reproduced, {unknown} unknown."));
        lines.push(format!("The server's report: {}", done.on_server.server_report.display()));
        lines
    })?;
    Ok(Verdict::Holds)
}

fn compare(files: [&Path; 2], profile: Option<PathBuf>, console: &Console) -> Outcome {
    let profile = match profile {
        Some(stored) => Profile::load(&stored, None)?,
        None => Profile::derive(&Server::build_stock(None, &|text| console.step(text))?)?,
    };
    let read = |path: &Path| {
        let bytes = read_requests(path)?;
        let graphs =
            Graphs::read(&bytes, &profile).map_err(|why| anyhow!("{}: {why}", path.display()))?;
        anyhow::Ok((InputFile::new(path, &bytes), graphs))
    };
    let (reference, candidate) = (read(files[0])?, read(files[1])?);
    let differences = reference.1.differences(&candidate.1);
    let record = serde_json::json!({
        "verdict": if differences.is_empty() { "equal" } else { "different" },
        "profile": profile.binary,
        "reference": reference.0,
        "candidate": candidate.0,
        "differences": differences,
    });
    console.result(&record, || {
        let last = match differences.len() {
            0 => format!(
                "equal: {}, addresses aside",
                summary::count(reference.1.count, "graph request")
            ),
            count => format!("different in {}", summary::count(count, "field")),
        };
        differences.iter().take(SHOWN_DIFFERENCES).map(ToString::to_string).chain([last]).collect()
    })?;
    Ok(if differences.is_empty() { Verdict::Holds } else { Verdict::Fails })
}
