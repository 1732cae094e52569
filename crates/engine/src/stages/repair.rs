//! Following the target's complaints until it accepts an input, or has nothing more to say.

use super::{
    comparisons::{Comparisons, general_form, nudged},
    swap::{Swap, directions},
    trial::Trial,
    yields::Gain,
};
use crucible_formats::{Action, Comparison, Document, Format, Repair};
use foldhash::{HashMap, fast::FixedState};
use libafl::Error;
use std::{
    hash::BuildHasher,
    time::{Duration, Instant},
};

/// A chain that has not ended by then is building something too large to be of use.
const LONGEST_CHAIN: Duration = Duration::from_millis(400);
/// A complaint that comes back this often is not being answered.
const REPEATS: u8 = 3;
/// How many times a chain may answer a failed assertion by guessing.
const GUESSES: usize = 6;
const ATTEMPTS_PER_WORD: usize = 8;

/// Repairs `current`, which has just been run, and leaves the last version in it. `parent` is the
/// input that it was made from. A `determined` chain also guesses at what an assertion wants.
pub fn chain(
    trial: &mut Trial<'_, '_>,
    format: &dyn Format,
    current: &mut Vec<u8>,
    parent: &[u8],
    determined: bool,
) -> Result<Gain, Error> {
    let (mut gain, mut next) = (Gain::default(), Vec::new());
    let mut heard: HashMap<u64, u8> = HashMap::default();
    let (mut guesses, mut went_through_rules) = (0, false);
    let started = Instant::now();
    while started.elapsed() < LONGEST_CHAIN {
        let Ok(document) = format.parse(current) else { break };
        let run = trial.executor.last_run();
        let (repairs, crashed) = (trial.pool.rules.repairs(&run.messages), run.fault.is_some());
        let refused = !run.messages.is_empty() && went_through_rules;
        let times =
            heard.entry(FixedState::default().hash_one((&run.messages, &run.fault))).or_default();
        *times += 1;
        let answered = if !repairs.is_empty() && *times <= REPEATS {
            went_through_rules = true;
            document.repair(&repairs, &mut trial.roomy_mutation(parent), &mut next).is_ok()
        } else if (crashed || refused)
            && repairs.is_empty()
            && (determined || gain.edges > 0)
            && guesses < GUESSES
        {
            guesses += 1;
            if !trial.last_was_traced {
                trial.trace(&mut current.clone())?;
            }
            (crashed
                && trial.knowledge.rng.bool()
                && guess_value(trial, &*document, parent, &mut next))
                || guess_keys(trial, &*document, parent, &mut next)
        } else {
            false
        };
        drop(document);
        if !answered {
            break;
        }
        std::mem::swap(current, &mut next);
        gain.add(if crashed { trial.trace(current)? } else { trial.execute(current)? });
    }
    Ok(gain)
}

/// Changes a field that one of the last comparisons before a crash involved.
fn guess_value(
    trial: &mut Trial<'_, '_>,
    document: &dyn Document,
    parent: &[u8],
    out: &mut Vec<u8>,
) -> bool {
    let operands = document.operands();
    let last = trial
        .executor
        .results()
        .last_comparisons()
        .flat_map(directions)
        .map(|(_, comparison)| comparison);
    let is_lead = |comparison: &Comparison<'_>| {
        *comparison != comparison.flipped() && operands.holds(*comparison)
    };
    let leads: Vec<Swap> = last.filter(is_lead).take(4).map(Swap::from).collect();
    (0..8).any(|_| {
        let rng = &mut trial.knowledge.rng;
        // The later a comparison, the likelier it is the one that failed.
        let Some(lead) = leads.get(rng.usize(..4).min(rng.usize(..4))) else { return false };
        let comparison = nudged(lead.comparison(), true, rng);
        document.substitute(comparison, &mut trial.roomy_mutation(parent), out).is_ok()
    })
}

/// Adds some of the model's own keys that the target looked for in vain, the last ones above all.
/// A size that it treats as optional is often zero by default, and then fails a later check.
fn guess_keys(
    trial: &mut Trial<'_, '_>,
    document: &dyn Document,
    parent: &[u8],
    out: &mut Vec<u8>,
) -> bool {
    let operands = document.operands();
    let mut missing: Vec<&[u8]> = Vec::new();
    for (_, comparison) in trial.executor.results().comparisons().flat_map(directions) {
        if let Comparison::Bytes { wanted, .. } = comparison
            && missing.last() != Some(&wanted)
            && general_form(wanted, Some(&operands)).len() < wanted.len()
            && !operands.holds_bytes(wanted)
        {
            missing.push(wanted);
        }
    }
    let rng = &mut trial.knowledge.rng;
    let chosen = missing.iter().rev().zip(2..).filter(|(_, rank)| rng.usize(..*rank) == 0);
    let add = |(name, _): (&&[u8], _)| Repair {
        action: Action::AddKey,
        name: String::from_utf8_lossy(name).into(),
        value: String::new(),
    };
    let repairs: Vec<Repair> = chosen.map(add).collect();
    document.repair(&repairs, &mut trial.roomy_mutation(parent), out).is_ok()
}

/// Puts each word that the target compares with a seed's values in that value's place, and keeps
/// the repaired file that gets furthest.
pub fn repair_each_word(
    trial: &mut Trial<'_, '_>,
    seeds: &[&[u8]],
    repaired: &mut Vec<Vec<u8>>,
) -> Result<(), Error> {
    let Some(format) = trial.pool.plan.format else { return Ok(()) };
    let mut best: HashMap<Vec<u8>, (u32, usize)> = HashMap::default();
    for &seed in seeds {
        let Ok(document) = format.parse(seed) else { continue };
        let candidates = Comparisons::default().candidates(trial, seed, Some(&*document))?;
        let furthest = trial.executor.last_run().stages.unwrap_or(0);
        for candidate in candidates.iter().filter(|candidate| candidate.in_field) {
            let Swap::Bytes { wanted, .. } = &candidate.swap else { continue };
            for _ in 0..ATTEMPTS_PER_WORD {
                let (mut file, reached) =
                    (Vec::new(), best.get(wanted).map_or(0, |(stages, _)| *stages));
                // A dotted word names a field, and adding those is comparison feedback, not repair.
                if reached >= furthest
                    || wanted.contains(&b'.')
                    || document
                        .substitute(
                            candidate.swap.comparison(),
                            &mut trial.roomy_mutation(seed),
                            &mut file,
                        )
                        .is_err()
                {
                    break;
                }
                trial.execute(&mut file)?;
                chain(trial, format, &mut file, seed, true)?;
                let run = trial.executor.last_run();
                if let Some(stages) = run.stages.filter(|&stages| run.returned && stages > reached)
                {
                    let (most, slot) = best.entry(wanted.clone()).or_insert((0, repaired.len()));
                    repaired.resize(repaired.len().max(*slot + 1), Vec::new());
                    (*most, repaired[*slot]) = (stages, file);
                }
            }
        }
    }
    Ok(())
}
