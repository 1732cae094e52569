//! The checks that a harness can tell inputs apart and that its detectors work.

use crate::{HarnessError, Kind, Purpose, Replayer, Target, settings::Sanitizer};
use crucible_evidence::{
    Admission, Class, Ending, Limit,
    campaign::{
        Control,
        ControlResult::{self, Failed, NotApplicable, Passed},
    },
    observe,
};
use crucible_process::{
    ProcessError,
    forkserver::{Edge, ForkServer, Plant, Request},
};
use std::time::Duration;

/// Trying more seeds than this only delays the message that none of them works.
pub const SEEDS_TRIED: usize = 32;

const VALID: &str = "a valid input is accepted";
const BROKEN: &str = "a broken input is rejected";
const COVERAGE: &str = "the two differ in coverage";
const NO_RUNTIME: &str = "this binary does not carry Crucible's runtime";
const NO_ACCEPT: &str = "the entry point does not call crucible_accept";

const PLANTS: [(Plant, &str, Option<Sanitizer>, Class); 8] = [
    (
        Plant::ReadPastInput,
        "a one-byte read past the input",
        Some(Sanitizer::Address),
        Class::HeapBufferOverflow,
    ),
    (Plant::UseAfterFree, "a use after free", Some(Sanitizer::Address), Class::HeapUseAfterFree),
    (
        Plant::SignedOverflow,
        "a signed overflow",
        Some(Sanitizer::Undefined),
        Class::IntegerOverflow,
    ),
    (Plant::Abort, "an abort", None, Class::Abort),
    (Plant::Hang, "a hang", None, Class::Timeout),
    (
        Plant::HugeAllocation,
        "a huge allocation",
        Some(Sanitizer::Address),
        Class::AllocationTooLarge,
    ),
    (Plant::MemoryGrowth, "unbounded memory growth", None, Class::OutOfMemory),
    (Plant::Leak, "a leak", Some(Sanitizer::Address), Class::MemoryLeak),
];

/// Says which controls failed, if any did.
pub fn require_passed(controls: &[Control]) -> Result<(), HarnessError> {
    let failed = controls.iter().filter(|control| control.result == Failed);
    let lines: String =
        failed.map(|control| format!("\n  {}: {}", control.name, control.detail)).collect();
    if lines.is_empty() { Ok(()) } else { Err(HarnessError::Controls(lines)) }
}

fn control(name: impl Into<String>, result: ControlResult, detail: impl Into<String>) -> Control {
    Control { name: name.into(), result, detail: detail.into() }
}

/// `seeds` should be valid. If `known_valid` is false they are only guesses, which the harness
/// must survive but need not accept.
pub fn run(
    target: &Target,
    seeds: &[&[u8]],
    known_valid: bool,
) -> Result<Vec<Control>, HarnessError> {
    let mut replayer = Replayer::new(target);
    let mut server =
        (target.kind == Kind::Crucible).then(|| target.serve(Purpose::Campaign)).transpose()?;
    let mut controls = input_controls(&mut replayer, server.as_mut(), seeds, known_valid)?;
    for (plant, fault, sanitizer, class) in PLANTS {
        let name = format!("{fault} is noticed");
        controls.push(match &mut server {
            None => control(name, NotApplicable, NO_RUNTIME),
            Some(_)
                if sanitizer
                    .is_some_and(|needed| !target.settings.sanitizers.contains(&needed)) =>
            {
                control(name, NotApplicable, "harness.toml leaves its sanitizer out")
            }
            Some(server) => match missed(&mut replayer, server, plant, class)? {
                None => control(name, Passed, format!("reported as {class}")),
                Some(detail) => control(name, Failed, detail),
            },
        });
    }
    // An interrupt ends executions early, which says nothing about the harness.
    if crucible_process::interrupted() {
        return Err(ProcessError::Interrupted.into());
    }
    Ok(controls)
}

struct Probe {
    survived: bool,
    accepted: Option<bool>,
    edges: Vec<Edge>,
}

fn probe(
    replayer: &mut Replayer<'_>,
    server: Option<&mut ForkServer>,
    input: &[u8],
) -> Result<Probe, HarnessError> {
    let Some(server) = server else {
        let survived = replayer.run(input)?.facts.ending == Ending::Returned;
        return Ok(Probe { survived, accepted: None, edges: Vec::new() });
    };
    let request =
        Request { trace: true, fresh: true, ..replayer.target().request(Purpose::Campaign) };
    // The second run is free of one-time initialization, which would differ from any other run.
    let survived = server.run(input, &request)?.ending == Ending::Returned
        && server.run(input, &Request { fresh: false, ..request })?.ending == Ending::Returned;
    let results = server.results();
    Ok(Probe {
        survived,
        accepted: results.stages().map(|stages| stages > 0),
        edges: results.edges().to_vec(),
    })
}

fn input_controls(
    replayer: &mut Replayer<'_>,
    mut server: Option<&mut ForkServer>,
    seeds: &[&[u8]],
    known_valid: bool,
) -> Result<Vec<Control>, HarnessError> {
    let has_runtime = server.is_some();
    let mut valid: Option<(&[u8], Probe)> = None;
    for &seed in seeds.iter().take(SEEDS_TRIED) {
        let probe = probe(replayer, server.as_deref_mut(), seed)?;
        let settled = probe.survived && probe.accepted != Some(false);
        if settled || probe.survived && valid.is_none() {
            valid = Some((seed, probe));
        }
        if settled {
            break;
        }
    }
    let Some((seed, valid)) = valid else {
        let tried = seeds.len().min(SEEDS_TRIED);
        let detail = format!(
            "the harness died on every input that it was given ({tried} tried); `crucible replay` shows how"
        );
        return Ok(vec![control(VALID, Failed, detail)]);
    };
    let unable = if has_runtime { NO_ACCEPT } else { NO_RUNTIME };
    let accepted = match valid.accepted {
        Some(true) => control(VALID, Passed, format!("a seed of {} bytes", seed.len())),
        Some(false) if known_valid => control(VALID, Failed, "the harness rejected every seed"),
        Some(false) => {
            control(VALID, NotApplicable, "no valid input is known; name a format or seeds")
        }
        None => control(VALID, NotApplicable, format!("it ran to its end, but {unable}")),
    };
    if !has_runtime {
        return Ok(vec![
            accepted,
            control(BROKEN, NotApplicable, unable),
            control(COVERAGE, NotApplicable, unable),
        ]);
    }

    let inverted: Vec<u8> = seed.iter().map(|byte| !byte).collect();
    let mut broken = Vec::new();
    for input in [&inverted[..], &seed[..seed.len().min(1)], &[], &[0; 4096]] {
        broken.push(probe(replayer, server.as_deref_mut(), input)?);
    }
    let rejected = match valid.accepted {
        None => control(BROKEN, NotApplicable, unable),
        _ if broken.iter().any(|probe| probe.survived && probe.accepted == Some(false)) => {
            control(BROKEN, Passed, "garbage or a cut-off file")
        }
        _ => control(BROKEN, Failed, "the harness rejected neither garbage nor an empty input"),
    };
    let differs = broken.iter().find(|probe| !probe.survived || probe.edges != valid.edges);
    let coverage = match differs {
        _ if valid.edges.is_empty() => {
            control(COVERAGE, Failed, "no edge was reported; the target is not instrumented")
        }
        Some(probe) => control(
            COVERAGE,
            Passed,
            format!("{} edges against {}", valid.edges.len(), probe.edges.len()),
        ),
        None => control(
            COVERAGE,
            Failed,
            "every input took the same path; does the entry point read its input?",
        ),
    };
    Ok(vec![accepted, rejected, coverage])
}

/// Says how a planted fault went unnoticed, while fuzzing or in a replay, if it did.
fn missed(
    replayer: &mut Replayer<'_>,
    server: &mut ForkServer,
    plant: Plant,
    class: Class,
) -> Result<Option<String>, HarnessError> {
    const INPUT: &[u8] = b"control";
    let target = replayer.target();
    let mut request = Request { plant: Some(plant), ..target.request(Purpose::Campaign) };
    let mut limit = None;
    match plant {
        Plant::Hang => (request.time, limit) = (Duration::from_millis(10), Some(Limit::Time)),
        Plant::MemoryGrowth => (request.memory_bytes, limit) = (64 << 20, Some(Limit::Memory)),
        _ => {}
    }
    if plant != Plant::Hang {
        request.time = request.time.max(Duration::from_secs(10));
    }
    if plant != Plant::Leak {
        let outcome = server.run(INPUT, &request)?;
        if outcome.ending == Ending::Returned || outcome.limit != limit {
            return Ok(Some("it went unnoticed in a persistent process".into()));
        }
    }
    let execution = replayer.run_request(INPUT, &Request { replay: true, ..request })?;
    let admission = Admission::new(execution.facts.input, target.digest, "controls");
    let observed = observe(Some(&admission), &execution.text, Some(&execution.facts), None);
    let noticed = observed.finding().is_some_and(|fault| fault.class == class);
    Ok((!noticed).then(|| format!("its replay was {}: {}", observed.observation, observed.reason)))
}
