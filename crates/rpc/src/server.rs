//! One build of the server: launching it, and the evidence of how a sequence ended on it.

use crate::{
    Marker, Played, Profile, RpcError, Sequence,
    client::{Link, Stop},
    play::Player,
};
use crucible_evidence::{
    Admission, Ending, Isolation, Limit, ProcessFacts, Sha256, Symbolizer, TextEvidence, observe,
    store::StoreError,
};
use crucible_harness::{Execution, HarnessError, Program, build};
use crucible_process::{MAX_CONNECTIONS, ProcessError, Sandbox};
use std::{
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// The harness whose libraries the server is linked from.
pub const HARNESS: &str = "rpc/commands";
/// Upstream's default. In a private network it is always free.
const USUAL_PORT: u16 = 50052;
const SIGKILL: i32 = 9;
/// Two for the overlap probe, and one to see that the server survived.
const OWN_CONNECTIONS: usize = 3;
/// Starting may take this many times a sequence's limit.
const START_FACTOR: u32 = 3;
/// How long a server that has stopped answering gets to finish its report and end.
const DYING_TIME: Duration = Duration::from_secs(2);
/// All that ASan says when it ends a process at `hard_rss_limit_mb`.
const OVER_MEMORY: &str = "hard rss limit exhausted";
/// ASan would otherwise hold freed memory back, and overwrite the start of each new block.
const PLAIN_HEAP: &str =
    ":quarantine_size_mb=0:thread_local_quarantine_size_kb=0:max_malloc_fill_size=0";

#[derive(Clone, Copy, Debug)]
pub struct Launching {
    pub sandbox: Sandbox,
    /// `None` picks a free one.
    pub port: Option<u16>,
    /// For one sequence.
    pub time: Duration,
}

pub struct Server {
    pub program: Program,
    pub profile: Profile,
    pub launching: Launching,
    symbolizer: Symbolizer,
}

impl Server {
    /// The library's own server behind a few lines of `main`, from the pin or from a checkout.
    pub fn build_stock(
        checkout: Option<&Path>,
        progress: build::Progress<'_>,
    ) -> Result<PathBuf, HarnessError> {
        build::program(HARNESS, Path::new("server.cpp"), checkout, progress)
    }

    /// The same, zeroing each buffer that it allocates.
    pub fn build_zeroing(
        checkout: Option<&Path>,
        progress: build::Progress<'_>,
    ) -> Result<PathBuf, HarnessError> {
        build::program(HARNESS, Path::new("zeroing_server.cpp"), checkout, progress)
    }

    /// Derives the profile, unless a stored one of this very build is given.
    pub fn open(
        path: &Path,
        stored: Option<&Path>,
        launching: Launching,
    ) -> Result<Self, RpcError> {
        let program = Program::at(path)?;
        let is_rpc = |path: &&PathBuf| {
            path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"libggml-rpc"))
        };
        let library = program.libraries.iter().find(is_rpc);
        let digest = |path: &PathBuf| Sha256::of_file(path).map_err(StoreError::reading(path));
        let profile = match stored {
            Some(stored) => {
                Profile::load(stored, Some(library.map_or(Ok(program.digest), digest)?))?
            }
            None => Profile::derive(library.unwrap_or(&program.binary))?,
        };
        Ok(Self { program, profile, launching, symbolizer: Symbolizer::new() })
    }

    /// Reads a sequence, with a new marker.
    pub fn read(&self, text: &str) -> Result<Sequence, RpcError> {
        Sequence::parse(text, &self.profile, Marker::new(&mut crucible_formats::Rng::new()))
    }

    /// Plays a sequence to a server of its own.
    pub fn play_text(&self, text: &str, admitted_by: &str) -> Result<Played, RpcError> {
        let (sequence, input) = (&self.read(text)?, Sha256::of(text));
        let Launching { sandbox, time, .. } = self.launching;
        let connections =
            sequence.script.connections().into_iter().max().map_or(0, |last| last + 1);
        if connections + OWN_CONNECTIONS > MAX_CONNECTIONS {
            let most = MAX_CONNECTIONS - OWN_CONNECTIONS;
            return Err(RpcError::Refused(format!("a sequence makes at most {most} connections")));
        }
        let limits = self.program.settings.limits;
        let heap = if sequence.looks_for_residue() { PLAIN_HEAP } else { "" };
        // A client may ask for a buffer of any size, and the server can answer that it has none.
        let options = format!(
            "allocator_may_return_null=1:hard_rss_limit_mb={}{heap}",
            limits.memory.0 >> 20
        );
        let (launch, environment) = self.program.launch(sandbox, &options)?;
        let (port, scratch) = (self.port()?, launch.scratch());
        let launch = launch.args(["--host", "127.0.0.1", "--port", &port.to_string()]);
        let (launch, output) = launch.captured(limits.output.0 as usize)?;
        let server = launch.spawn_listening(port, connections + OWN_CONNECTIONS)?;
        let mut link =
            Link { server, output, port, deadline: Instant::now() + time * START_FACTOR };

        let started = link.await_listener();
        let reached_input = started.is_ok();
        link.deadline = Instant::now() + time;
        let mut player = Player::new(&self.profile, sequence, &mut link);
        let stop = started.and_then(|()| player.play()).err();
        let transcript = player.transcript;
        let ended = link.ending(if matches!(stop, Some(Stop::Gone)) {
            DYING_TIME
        } else {
            Duration::ZERO
        })?;
        if crucible_process::interrupted() {
            return Err(ProcessError::Interrupted.into());
        }
        let (mut report, report_cut) = Program::reports(&scratch)?;
        let stopped = stop.as_ref().map(ToString::to_string);
        let (ending, limit) = match (stop, ended) {
            (Some(Stop::Failed(error)), _) => return Err(*error),
            (_, Some(ending)) => (ending, report.contains(OVER_MEMORY).then_some(Limit::Memory)),
            (None, None) => (Ending::Returned, None),
            (Some(Stop::OverTime), None) => (Ending::Signalled(SIGKILL), Some(Limit::Time)),
            (Some(Stop::Breach(breach)), None) => {
                report += &format!("\n{breach}\n");
                (Ending::Breached, None)
            }
            (Some(Stop::Gone | Stop::Undecided(_)), None) => (Ending::Stopped, None),
        };
        link.server.process.stop();

        let (output, output_cut) = link.output.take();
        let mut text = TextEvidence { report, output, report_cut, output_cut };
        let mut facts = ProcessFacts {
            binary: self.program.digest,
            input,
            text: text.digest(),
            reached_input,
            ending,
            limit,
            accepted: None,
            isolation: sandbox.isolation(),
            environment,
        };
        self.symbolizer.symbolize_execution(&mut text, &mut facts);
        let admission = Admission::new(input, self.program.digest, admitted_by);
        let observed = observe(Some(&admission), &text, Some(&facts), None);
        Ok(Played {
            admission,
            execution: Execution { text, facts },
            observed,
            stopped,
            transcript,
        })
    }

    fn port(&self) -> Result<u16, RpcError> {
        Ok(match (self.launching.port, self.launching.sandbox.isolation()) {
            (Some(port), _) => port,
            (None, Isolation::Namespaces) => USUAL_PORT,
            (None, _) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port(),
        })
    }
}
