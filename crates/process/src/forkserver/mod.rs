//! Crucible's side of the fork server in `runtime/`: one start, then many executions.

mod comparisons;
mod shared;

pub use comparisons::Comparison;
pub use shared::{Edge, MAX_INPUT, Plant, Request, Shared};

use crate::{Capture, Launch, ProcessError, Supervised, supervised::ending, wait_readable};
use crucible_evidence::{Ending, Limit, TextEvidence, quota_signal};
use std::{
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::{fd::AsFd, unix::process::ExitStatusExt},
    process::ExitStatus,
    time::{Duration, Instant},
};

/// A binary that carries the runtime holds this text, even when it is stripped.
pub const RUNTIME_MARKER: &str = "Crucible runtime, protocol 1\0";

const SHARED_FD: i32 = 200;
const REQUEST_FD: i32 = 201;
const REPLY_FD: i32 = 202;
const REPORT_FD: i32 = 203;

const START_TIME: Duration = Duration::from_secs(60);
/// How long past its own limit the server may take before it counts as lost.
const GRACE: Duration = Duration::from_secs(20);
const REPORT_LIMIT: usize = 1 << 20;

const REPLY_RETURNED: i32 = 0;
const REPLY_OVER_TIME: i32 = 2;
const REPLY_OVER_MEMORY: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub ending: Ending,
    pub limit: Option<Limit>,
}

pub struct ForkServer {
    // Declared first, so that the target ends before its pipes close.
    process: Supervised,
    shared: Shared,
    requests: PipeWriter,
    replies: PipeReader,
    /// The target's output, then the sanitizers' channel.
    captures: [Capture; 2],
    lost: bool,
}

impl ForkServer {
    /// Starts the target and waits until its initialization is done.
    pub fn start(
        launch: Launch,
        program: &std::path::Path,
        output_limit: usize,
    ) -> Result<Self, ProcessError> {
        let (shared, shared_fd) = Shared::new()?;
        let (their_requests, requests) = io::pipe()?;
        let (replies, their_replies) = io::pipe()?;
        let (report, their_report) = Capture::new(REPORT_LIMIT)?;
        let (launch, output) = launch.captured(output_limit)?;
        let process = launch
            .envs([("CRUCIBLE_SERVE", "1")])
            .pass(shared_fd, SHARED_FD)
            .pass(their_requests, REQUEST_FD)
            .pass(their_replies, REPLY_FD)
            .pass(their_report, REPORT_FD)
            .spawn()?;
        let captures = [output, report];
        let mut server = Self { process, shared, requests, replies, captures, lost: false };
        let ready = server.reply(START_TIME, true)?.is_some();
        let text = server.take_text();
        if ready {
            return Ok(server);
        }
        if crate::interrupted() {
            return Err(ProcessError::Interrupted);
        }
        let how = match server.process.wait(&mut [], Duration::from_secs(1))? {
            Some(Ending::Exited(code)) => format!("exit code {code} before its first input"),
            Some(Ending::Signalled(signal)) => format!("signal {signal} before its first input"),
            _ => format!("not ready for input after {} s", START_TIME.as_secs()),
        };
        Err(ProcessError::Failed {
            program: program.into(),
            how,
            output: text.output + &text.report,
        })
    }

    /// Runs one input. After `Ending::Stopped` or a passed quota the server is lost, and a new one must be started.
    pub fn run(&mut self, input: &[u8], request: &Request) -> Result<Outcome, ProcessError> {
        self.shared.prepare(input, request)?;
        let sent = !self.lost && self.requests.write_all(&[0]).is_ok();
        // A persistent process sends its output nowhere, so there is nothing to drain.
        let reply = if sent { self.reply(request.time + GRACE, request.replay)? } else { None };
        // Otherwise the warden's next look would blame a later replay.
        let passed = request.replay.then(|| self.process.passed_quota()).flatten();
        let (Some([kind, status]), None) = (reply, passed) else {
            self.lost = true;
            let ending = match (self.process.stop(), passed) {
                (_, Some(signal)) => Ending::Signalled(signal),
                (
                    ending @ Ending::Signalled(quota_signal::SCRATCH | quota_signal::PROCESSES),
                    _,
                ) => ending,
                _ => Ending::Stopped,
            };
            return Ok(Outcome { ending, limit: None });
        };
        Ok(Outcome {
            ending: match kind {
                REPLY_RETURNED => Ending::Returned,
                _ => ending(ExitStatus::from_raw(status)),
            },
            limit: match kind {
                REPLY_OVER_TIME => Some(Limit::Time),
                REPLY_OVER_MEMORY => Some(Limit::Memory),
                _ => None,
            },
        })
    }

    fn reply(&mut self, time: Duration, drain: bool) -> io::Result<Option<[i32; 2]>> {
        let captures = if drain { &mut self.captures[..] } else { &mut [] };
        let mut words = [[0; 4]; 2];
        let answered = wait_readable(self.replies.as_fd(), captures, Instant::now() + time)?
            && self.replies.read_exact(words.as_flattened_mut()).is_ok();
        Ok(answered.then(|| words.map(i32::from_ne_bytes)))
    }

    pub fn is_lost(&self) -> bool {
        self.lost
    }

    /// What was printed since the last call.
    pub fn take_text(&mut self) -> TextEvidence {
        let [(output, output_cut), (report, report_cut)] =
            self.captures.each_mut().map(Capture::take);
        TextEvidence { report, output, report_cut, output_cut }
    }

    /// What the last execution left in shared memory.
    pub fn results(&self) -> &Shared {
        &self.shared
    }

    /// Edges are reported when one runs more often than its entry here, which starts at zero.
    pub fn ceilings(&mut self) -> &mut [u8] {
        self.shared.ceilings()
    }
}
