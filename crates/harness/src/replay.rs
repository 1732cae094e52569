//! One input in one fresh process, with its text and its process facts.

use crate::{HarnessError, Kind, Purpose, Target};
use crucible_evidence::{
    Admission, Ending, Exact, Limit, Observed, ProcessFacts, Sha256, TextEvidence, exit_code,
    observe,
    store::{self, StoreError},
};
use crucible_process::forkserver::{ForkServer, Request};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fs::File, io::Read, path::Path, time::Duration};

/// libFuzzer looks at the clock only now and then, and first has to start.
const LIBFUZZER_GRACE: Duration = Duration::from_secs(20);
const REPORT_LIMIT: u64 = 1 << 20;
pub(crate) const REPORT_NAME: &str = ".sanitizer-report";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Execution {
    pub text: TextEvidence,
    pub facts: ProcessFacts,
}

/// An execution before it is bound to hashes.
struct Raw {
    text: TextEvidence,
    reached_input: bool,
    ending: Ending,
    limit: Option<Limit>,
    accepted: Option<bool>,
    environment: BTreeMap<String, String>,
}

/// Crucible's own harnesses start once, and fork a fresh process for each input.
pub struct Replayer<'a> {
    target: &'a Target,
    server: Option<ForkServer>,
    screening_server: Option<ForkServer>,
}

/// What a persistent process shows of an input. It is quick, and no evidence.
pub struct Screening {
    pub survived: bool,
    pub at_limit: bool,
    /// How often the entry point called `crucible_accept`; `None` if it has no such call.
    pub stages: Option<u32>,
    pub cost: Duration,
}

fn live_server<'s>(
    slot: &'s mut Option<ForkServer>,
    target: &Target,
    purpose: Purpose,
) -> Result<&'s mut ForkServer, HarnessError> {
    let server = slot.take().filter(|server| !server.is_lost());
    Ok(slot.insert(server.map_or_else(|| target.serve(purpose), Ok)?))
}

impl<'a> Replayer<'a> {
    pub fn new(target: &'a Target) -> Self {
        Self { target, server: None, screening_server: None }
    }

    pub fn target(&self) -> &'a Target {
        self.target
    }

    /// Runs an input that `admitted_by` handed in, and says what the execution shows.
    pub fn examine(
        &mut self,
        input: &[u8],
        admitted_by: &str,
    ) -> Result<(Admission, Execution, Observed), HarnessError> {
        let execution = self.run(input)?;
        let admission = Admission::new(execution.facts.input, self.target.digest, admitted_by);
        let observed = observe(
            Some(&admission),
            &execution.text,
            Some(&execution.facts),
            self.target.manifest.as_ref(),
        );
        Ok((admission, execution, observed))
    }

    pub fn reproduces(&mut self, input: &[u8], exact: &Exact) -> Result<bool, HarnessError> {
        let (_, _, observed) = self.examine(input, "a repeated run")?;
        Ok(observed.finding().is_some_and(|fault| fault.exact == *exact))
    }

    /// Whether the target runs an input to its end, and does not say that it rejected it.
    pub fn takes(&mut self, input: &[u8]) -> Result<bool, HarnessError> {
        Ok(match self.screen(input, None)? {
            Some(run) => run.survived && run.stages != Some(0),
            None => self.run(input)?.facts.ending == Ending::Returned,
        })
    }

    /// `None` for a binary without Crucible's runtime. A `time` asks for haste: it shortens the harness's
    /// limit, and accepts the word of a process that has gone on after an abort.
    pub fn screen(
        &mut self,
        input: &[u8],
        time: Option<Duration>,
    ) -> Result<Option<Screening>, HarnessError> {
        if self.target.kind != Kind::Crucible {
            return Ok(None);
        }
        let server = live_server(&mut self.screening_server, self.target, Purpose::Campaign)?;
        let mut request = self.target.request(Purpose::Campaign);
        request.time = request.time.min(time.unwrap_or(Duration::MAX));
        let started = std::time::Instant::now();
        let mut outcome = server.run(input, &request)?;
        if time.is_none() && server.results().ran_after_abort() {
            outcome = server.run(input, &Request { fresh: true, ..request })?;
        }
        Ok(Some(Screening {
            survived: outcome.ending == Ending::Returned,
            at_limit: outcome.limit.is_some(),
            stages: server.results().stages(),
            cost: started.elapsed(),
        }))
    }

    pub fn run(&mut self, input: &[u8]) -> Result<Execution, HarnessError> {
        self.run_request(input, &self.target.request(Purpose::Replay))
    }

    pub(crate) fn run_request(
        &mut self,
        input: &[u8],
        request: &Request,
    ) -> Result<Execution, HarnessError> {
        let Raw { mut text, reached_input, ending, limit, accepted, environment } =
            match self.target.kind {
                Kind::Crucible => self.fork(input, request)?,
                Kind::LibFuzzer => self.start_libfuzzer(input)?,
            };
        let mut facts = ProcessFacts {
            binary: self.target.digest,
            input: Sha256::of(input),
            text: text.digest(),
            reached_input,
            ending,
            limit,
            accepted,
            isolation: self.target.sandbox.isolation(),
            environment,
        };
        self.target.symbolizer.symbolize_execution(&mut text, &mut facts);
        Ok(Execution { text, facts })
    }

    fn fork(&mut self, input: &[u8], request: &Request) -> Result<Raw, HarnessError> {
        let server = live_server(&mut self.server, self.target, Purpose::Replay)?;
        let outcome = server.run(input, request)?;
        Ok(Raw {
            text: server.take_text(),
            reached_input: server.results().reached_input(),
            ending: outcome.ending,
            limit: outcome.limit,
            accepted: server.results().stages().map(|stages| stages > 0),
            environment: self.target.environment(Purpose::Replay, ""),
        })
    }

    fn start_libfuzzer(&self, input: &[u8]) -> Result<Raw, HarnessError> {
        let target = self.target;
        let launch = target.launch(&target.binary)?;
        let scratch = launch.scratch();
        let input_path = scratch.join("input");
        store::write(&input_path, input)?;
        let environment = target.environment(
            Purpose::Replay,
            &format!("log_path='{}'", scratch.join(REPORT_NAME).display()),
        );
        let limits = target.settings.limits;
        let finished = launch
            .envs(&environment)
            .args(target.libfuzzer_limits())
            .args([&input_path])
            .run(limits.time * 2 + LIBFUZZER_GRACE, limits.output.0 as usize)?;

        let said =
            |verb: &str| finished.output.contains(&format!("{verb} {}", input_path.display()));
        let (report, report_cut) = read_reports(&scratch)?;
        Ok(Raw {
            reached_input: said("Running:"),
            ending: match finished.ending {
                Ending::Exited(0) if said("Executed") => Ending::Returned,
                other => other,
            },
            limit: match finished.ending {
                Ending::Exited(exit_code::LIBFUZZER_TIMEOUT) => Some(Limit::Time),
                Ending::Exited(exit_code::LIBFUZZER_MEMORY) => Some(Limit::Memory),
                _ => finished.timed_out.then_some(Limit::Time),
            },
            accepted: None,
            environment,
            text: TextEvidence {
                report,
                report_cut,
                output: finished.output,
                output_cut: finished.output_cut,
            },
        })
    }
}

/// Each process that reports adds its id to the file's name.
pub(crate) fn read_reports(scratch: &Path) -> Result<(String, bool), StoreError> {
    let mut bytes = Vec::new();
    for entry in scratch.read_dir().map_err(StoreError::reading(scratch))?.flatten() {
        // Not through a link, which the target could point outside its sandbox.
        let is_plain = entry.file_type().is_ok_and(|kind| kind.is_file());
        if is_plain && entry.file_name().to_string_lossy().starts_with(REPORT_NAME) {
            let room = (REPORT_LIMIT + 1).saturating_sub(bytes.len() as u64);
            let read =
                File::open(entry.path()).and_then(|file| file.take(room).read_to_end(&mut bytes));
            read.map_err(StoreError::reading(&entry.path()))?;
        }
    }
    Ok((String::from_utf8_lossy(&bytes).into_owned(), bytes.len() as u64 > REPORT_LIMIT))
}
