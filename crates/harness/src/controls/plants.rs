//! Each detector notices a fault that the runtime commits.

use super::{NO_RUNTIME, control};
use crate::{HarnessError, Purpose, Replayer, Target, settings::Sanitizer};
use crucible_evidence::{
    Admission, Class, Ending, Limit,
    campaign::{
        Control,
        ControlResult::{Failed, NotApplicable, Passed},
    },
    observe,
};
use crucible_process::forkserver::{ForkServer, Plant, Request};
use std::time::Duration;

/// It names the file that [`Plant::OpenOutside`] opens.
const INPUT: &[u8] = b"../control";
const NOT_REACHED: &str =
    "; a command whose model is not opened through the C library needs `preload = \"nothing\"`";

type Row = (Plant, &'static str, Option<Sanitizer>, Class);

const OPEN_OUTSIDE: Row =
    (Plant::OpenOutside, "a file opened outside the model's folder", None, Class::PathEscape);
const PLANTS: [Row; 8] = [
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

pub(super) fn run(
    replayer: &mut Replayer<'_>,
    mut server: Option<&mut ForkServer>,
) -> Result<Vec<Control>, HarnessError> {
    let target = replayer.target();
    let (hint, place) = match &target.host {
        Some(host) if !host.is_inside() => ("", ", in the process that starts the command"),
        Some(_) if target.settings.command.is_some() => (NOT_REACHED, ""),
        _ => ("", ""),
    };
    let mut controls = Vec::new();
    for (plant, fault, sanitizer, class) in
        PLANTS.into_iter().chain(target.watches_paths().then_some(OPEN_OUTSIDE))
    {
        let name = format!("{fault} is noticed");
        controls.push(match (server.as_deref_mut(), why_not(target, plant, sanitizer)) {
            (None, _) => control(name, NotApplicable, NO_RUNTIME),
            (_, Some(why)) => control(name, NotApplicable, why),
            (Some(server), None) => match missed(replayer, server, plant, class)? {
                None => control(name, Passed, format!("reported as {class}{place}")),
                Some(detail) if plant == Plant::Abort => control(name, Failed, detail + hint),
                Some(detail) => control(name, Failed, detail),
            },
        });
    }
    Ok(controls)
}

fn why_not(target: &Target, plant: Plant, needed: Option<Sanitizer>) -> Option<&'static str> {
    let needed = needed?;
    if target.host.is_none() {
        let left_out = !target.settings.sanitizers.contains(&needed);
        return left_out.then_some("harness.toml leaves its sanitizer out");
    }
    match (needed, plant) {
        (Sanitizer::Undefined, _) => Some("nothing that is preloaded can see it"),
        (_, Plant::Leak) => Some("leaks are not sought in Python or a command"),
        _ => (!target.has_asan).then_some("ASan is not preloaded"),
    }
}

/// Says how a planted fault went unnoticed, while fuzzing or in a replay, if it did.
fn missed(
    replayer: &mut Replayer<'_>,
    server: &mut ForkServer,
    plant: Plant,
    class: Class,
) -> Result<Option<String>, HarnessError> {
    let target = replayer.target();
    let mut request = Request { plant: Some(plant), ..target.request(Purpose::Campaign) };
    let mut limit = None;
    // A command needs time to get to the model, where the fault is planted.
    let hang = Duration::from_millis(if target.settings.command.is_some() { 100 } else { 10 });
    match plant {
        Plant::Hang => (request.time, limit) = (hang, Some(Limit::Time)),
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
