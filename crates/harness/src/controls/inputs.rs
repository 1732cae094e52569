//! The harness tells a valid input from a broken one.

use super::{NO_RUNTIME, SEEDS_TRIED, control};
use crate::{HarnessError, Purpose, Replayer};
use crucible_evidence::{
    Ending,
    campaign::{
        Control,
        ControlResult::{Failed, NotApplicable, Passed},
        Feedback,
    },
};
use crucible_process::forkserver::{Edge, ForkServer, Request};

const VALID: &str = "a valid input is accepted";
const BROKEN: &str = "a broken input is rejected";
const COVERAGE: &str = "the two differ in coverage";
const REPEATS: &str = "an input's outcome repeats";
const NO_ACCEPT: &str = "the entry point does not call crucible_accept";

const QUOTED_CHARACTERS: usize = 300;

struct Probe {
    survived: bool,
    accepted: Option<bool>,
    edges: Vec<Edge>,
    /// How it died, or what it said.
    account: String,
}

fn probe(
    replayer: &mut Replayer<'_>,
    server: Option<&mut ForkServer>,
    input: &[u8],
) -> Result<Probe, HarnessError> {
    let Some(server) = server else {
        let survived = replayer.run(input)?.facts.ending == Ending::Returned;
        return Ok(Probe { survived, accepted: None, edges: Vec::new(), account: String::new() });
    };
    let request =
        Request { trace: true, fresh: true, ..replayer.target().request(Purpose::Campaign) };
    // The second run is free of one-time initialization, which would differ from any other run.
    let mut ending = server.run(input, &request)?.ending;
    if ending == Ending::Returned {
        ending = server.run(input, &Request { fresh: false, ..request })?.ending;
    }
    let results = server.results();
    let said: String = results.messages().trim().chars().take(QUOTED_CHARACTERS).collect();
    Ok(Probe {
        survived: ending == Ending::Returned,
        account: match (ending, results.fault().lines().next()) {
            (Ending::Returned, _) if said.is_empty() => said,
            (Ending::Returned, _) => format!(" (it said: {said})"),
            (_, Some(fault)) => format!(" (it died of: {fault})"),
            (Ending::Exited(code), None) => {
                format!(" (exit code {code} is not declared; it said: {said})")
            }
            _ => String::new(),
        },
        accepted: results.stages().map(|stages| stages > 0),
        edges: results.edges().to_vec(),
    })
}

pub(super) fn run(
    replayer: &mut Replayer<'_>,
    mut server: Option<&mut ForkServer>,
    seeds: &[&[u8]],
    known_valid: bool,
) -> Result<Vec<Control>, HarnessError> {
    let has_runtime = server.is_some();
    let (mut valid, mut last_account) = (None::<(&[u8], Probe)>, String::new());
    for &seed in seeds.iter().take(SEEDS_TRIED) {
        let probe = probe(replayer, server.as_deref_mut(), seed)?;
        last_account.clone_from(&probe.account);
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
            "the harness died on every input that it was given ({tried} tried){last_account}; `crucible replay` shows how"
        );
        return Ok(vec![control(VALID, Failed, detail)]);
    };
    let unable = if has_runtime { NO_ACCEPT } else { NO_RUNTIME };
    let accepted = match valid.accepted {
        Some(true) => control(VALID, Passed, format!("a seed of {} bytes", seed.len())),
        Some(false) if known_valid => {
            control(VALID, Failed, format!("the harness rejected every seed{}", valid.account))
        }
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
        _ => control(
            BROKEN,
            Failed,
            format!("the harness rejected neither garbage nor an empty input{}", broken[0].account),
        ),
    };
    if let Some(server) = server.filter(|_| replayer.target().feedback() == Feedback::BlackBox) {
        return Ok(vec![accepted, rejected, repeats(replayer, server, seed, &inverted)?]);
    }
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

/// Without coverage the outcome is all that guides the search, so it must follow from the input
/// alone, and not from chance or from what the process loaded before.
fn repeats(
    replayer: &Replayer<'_>,
    server: &mut ForkServer,
    seed: &[u8],
    broken: &[u8],
) -> Result<Control, HarnessError> {
    let mut outcomes = Vec::new();
    for (input, fresh) in [(seed, true), (seed, false), (broken, false), (seed, false)] {
        let request = Request { fresh, ..replayer.target().request(Purpose::Campaign) };
        let ending = server.run(input, &request)?.ending;
        if input == seed {
            outcomes.push((ending, server.results().stages(), server.results().structure()));
        }
    }
    Ok(match outcomes.iter().all(|outcome| *outcome == outcomes[0]) {
        true => control(REPEATS, Passed, "in a new process, again, and after a broken input"),
        false => control(
            REPEATS,
            Failed,
            "one seed gave different stages or structures; does the loader keep state?",
        ),
    })
}
