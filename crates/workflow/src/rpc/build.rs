//! Choosing a server, and saying exactly which build a result is about.

use crate::{Status, WorkflowError};
use crucible_evidence::{
    Isolation, Sha256,
    campaign::{Detector, Feedback, HarnessRecord, Limits, Tier},
    store::{self, StoreError},
};
use crucible_harness::{HarnessError, build::UBSAN_CHECKS, catalogue};
use crucible_process::{Sandbox, Tool};
use crucible_rpc::{HARNESS, Launching, Profile, Server, checks};
use serde::Serialize;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

pub const USUAL_TIME: Duration = Duration::from_secs(10);

/// What a user says to pick a server. With neither a binary nor a checkout, it is the pinned one.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub server: Option<PathBuf>,
    pub source: Option<PathBuf>,
    pub profile: Option<PathBuf>,
    pub port: Option<u16>,
    pub time_limit: Option<Duration>,
    pub no_sandbox: bool,
}

/// What a receipt covers.
#[derive(Clone, Serialize)]
pub struct Build {
    #[serde(flatten)]
    pub record: HarnessRecord,
    pub libraries: BTreeMap<String, Sha256>,
    /// Known only for a git checkout.
    pub commit: Option<String>,
    pub platform: String,
    pub sanitizers: Vec<&'static str>,
    pub network: &'static str,
}

pub struct Subject {
    pub server: Server,
    pub build: Build,
    /// With absolute paths.
    pub(super) choice: Choice,
}

impl Subject {
    pub fn open(choice: &Choice, status: &dyn Status) -> Result<Self, WorkflowError> {
        let whole = |path: &Option<PathBuf>| {
            path.as_deref()
                .map(|path| path.canonicalize().map_err(StoreError::reading(path)))
                .transpose()
        };
        let choice = Choice {
            server: whole(&choice.server)?,
            source: whole(&choice.source)?,
            ..choice.clone()
        };
        let binary = match &choice.server {
            Some(binary) => binary.clone(),
            None => Server::build_stock(choice.source.as_deref(), &|text| status.step(text))?,
        };
        let sandbox = if choice.no_sandbox {
            Sandbox::NONE
        } else {
            Sandbox::detect().map_err(HarnessError::from)?
        };
        let time = choice.time_limit.unwrap_or(USUAL_TIME);
        let launching = Launching { sandbox, port: choice.port, time };
        let server = Server::open(&binary, choice.profile.as_deref(), launching)?;
        Ok(Self { build: describe(&server, &choice)?, server, choice })
    }

    /// The profile, with the version that a launched server's handshake confirms or supplies.
    pub fn confirmed_profile(&self) -> Result<Profile, WorkflowError> {
        let played = self.server.play_text(checks::HANDSHAKE.1, "rpc profile")?;
        let version = played.transcript.version.ok_or_else(|| {
            let (why, output) = (played.stopped.unwrap_or_default(), played.execution.text.output);
            WorkflowError::Refused(format!("no handshake confirms the profile: {why}\n{output}"))
        })?;
        Ok(Profile { version: Some(version), ..self.server.profile.clone() })
    }

    /// The command that plays a sequence to this build again.
    pub(super) fn reproduce_command(&self, sequence: &Path) -> String {
        let Choice { server, source, time_limit, no_sandbox, .. } = &self.choice;
        let sequence = std::path::absolute(sequence).ok();
        let mut words = ["crucible", "rpc", "run"].map(String::from).to_vec();
        for (flag, path) in [("--sequence", &sequence), ("--server", server), ("--source", source)]
        {
            words.extend(path.iter().flat_map(|path| [flag.into(), path.display().to_string()]));
        }
        words.extend(time_limit.map(|time| format!("--timeout={}ms", time.as_millis())));
        words.extend(no_sandbox.then(|| "--no-sandbox".into()));
        // Quoting fails only on a NUL byte, which no path holds.
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }
}

/// A sequence, or requests as a client sent them.
pub fn read_requests(path: &Path) -> Result<Vec<u8>, WorkflowError> {
    store::read_at_most(path, 16 << 20)?
        .ok_or_else(|| WorkflowError::Refused(format!("{} is larger than 16 MiB", path.display())))
}

/// A sequence file's text.
pub(super) fn read_sequence(path: &Path) -> Result<String, WorkflowError> {
    let text = String::from_utf8(read_requests(path)?).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| {
        WorkflowError::Refused(format!("{} is no sequence: it is not UTF-8 text", path.display()))
    })
}

/// In a shared build, these hold the code under test.
fn ggml_libraries(server: &Server) -> Result<BTreeMap<String, Sha256>, StoreError> {
    let hashed = |path: &PathBuf| {
        let name = path.file_name()?.to_str().filter(|name| name.starts_with("libggml"))?;
        Some(Sha256::of_file(path).map(|it| (name.into(), it)).map_err(StoreError::reading(path)))
    };
    server.program.libraries.iter().filter_map(hashed).collect()
}

fn describe(server: &Server, choice: &Choice) -> Result<Build, WorkflowError> {
    let (program, Launching { sandbox, time, .. }) = (&server.program, server.launching);
    let pin = catalogue::find(HARNESS)?.package;
    let checkout = choice.source.as_ref().filter(|_| choice.server.is_none());
    let package = choice.server.is_none().then(|| match checkout {
        Some(checkout) => format!("the checkout at {}", checkout.display()),
        None => format!("{} {}", pin.name, pin.version),
    });
    let describe = ["describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"];
    let commit = (checkout.filter(|checkout| checkout.join(".git").exists()))
        .and_then(|checkout| Tool::new("git").folder(checkout).args(describe).run().ok());

    let detector = |name: &str, blind_spots: &str| Detector {
        name: name.into(),
        blind_spots: blind_spots.into(),
    };
    let mut sanitizers = Vec::new();
    let mut detectors = vec![
        detector("Signals, assertions and limits", "A wrong result that does not end the process."),
        detector(
            "The client's expectations",
            "Whether a request without a reply was ignored or carried out. Residue that is not a whole marker.",
        ),
    ];
    if program.has_asan {
        sanitizers.push("address");
        detectors.push(detector("AddressSanitizer", "Overflows within one buffer; reads of uninitialized memory; leaks. Where `new` would throw, it ends the server. A sequence that looks for residue runs without its quarantine."));
    }
    // ASan's runtime carries UBSan's handlers, so another's binary does not show whether it uses them.
    if package.is_some() {
        sanitizers.push("undefined");
        let checks = format!("Every check but these: {}.", UBSAN_CHECKS.replace(',', ", "));
        detectors.push(detector("UndefinedBehaviorSanitizer", &checks));
    }
    let record = HarnessRecord {
        name: choice
            .server
            .as_ref()
            .map_or("the stock ggml-rpc server".into(), |it| it.display().to_string()),
        binary: program.digest,
        format: None,
        feedback: Feedback::BlackBox,
        tier: Some(Tier::Inference),
        package,
        detectors,
        limits: Limits { time_ms: time.as_millis() as u64, ..program.settings.limits.record() },
        isolation: sandbox.isolation(),
    };
    Ok(Build {
        record,
        libraries: ggml_libraries(server)?,
        commit: commit.map(|commit| commit.trim().into()),
        platform: format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS),
        sanitizers,
        network: match sandbox.isolation() {
            Isolation::Namespaces => "private",
            Isolation::LandlockSeccomp | Isolation::None => "host_loopback",
        },
    })
}
