//! Following the target's complaints until it accepts an input, or has nothing more to say.

use super::{
    comparisons::Comparisons,
    gain::Gain,
    impasse::{Impasse, Stalled},
    trial::Trial,
};
use crucible_formats::Format;
use foldhash::{HashMap, HashSet, fast::FixedState};
use libafl::Error;
use std::{
    hash::BuildHasher,
    time::{Duration, Instant},
};

/// A chain that has not ended by then is building something too large to be of use.
const LONGEST_CHAIN: Duration = Duration::from_millis(400);
/// A complaint that comes back this often is not being answered.
const REPEATS: u8 = 4;
/// How many guesses in a row may get no further.
const GUESSES: usize = 12;
const ATTEMPTS_PER_WORD: usize = 4;

/// Repairs `current`, which has just been run, and leaves the last version in it. `parent` is the
/// input that it was made from. A `determined` chain goes on by guessing where the rules end, and
/// takes back each guess that gets no further. If it gives up, it leaves how far it got in the trial.
pub fn chain(
    trial: &mut Trial<'_, '_>,
    format: &dyn Format,
    current: &mut Vec<u8>,
    parent: &[u8],
    determined: bool,
) -> Result<Gain, Error> {
    let deadline = Instant::now() + LONGEST_CHAIN;
    let mut gain = follow_rules(trial, format, current, parent, deadline)?;
    let (mut furthest, mut guesses, mut endings) = (None::<Impasse>, 0, HashSet::default());
    while determined
        && trial.executor.last_run().is_stuck()
        && guesses < GUESSES
        && Instant::now() < deadline
    {
        guesses += 1;
        // Tracing is dear, and most guesses end where an earlier one did.
        let run = trial.executor.last_run();
        if endings.insert(FixedState::default().hash_one((&run.messages, &run.fault))) {
            trial.trace(current)?;
            let reached =
                format.parse(current).map(|document| Impasse::new(trial, current, &*document));
            if let Ok(reached) = reached
                && furthest.as_ref().is_none_or(|furthest| reached.depth > furthest.depth)
            {
                (furthest, guesses) = (Some(reached), 0);
            }
        }
        let guess = |impasse: &Impasse| {
            format
                .parse(&impasse.bytes)
                .is_ok_and(|document| impasse.guess(trial, &*document, parent, current))
        };
        if !furthest.as_ref().is_some_and(guess) {
            break;
        }
        gain.add(trial.execute(current)?);
        gain.add(follow_rules(trial, format, current, parent, deadline)?);
    }
    trial.stalled = furthest.filter(|_| trial.executor.last_run().is_stuck()).map(Stalled::from);
    Ok(gain)
}

fn follow_rules(
    trial: &mut Trial<'_, '_>,
    format: &dyn Format,
    current: &mut Vec<u8>,
    parent: &[u8],
    deadline: Instant,
) -> Result<Gain, Error> {
    let (mut gain, mut next) = (Gain::default(), Vec::new());
    let mut heard: HashMap<u64, u8> = HashMap::default();
    loop {
        let messages = &trial.executor.last_run().messages;
        let repairs = trial.pool.rules.repairs(messages);
        let times = heard.entry(FixedState::default().hash_one(messages)).or_default();
        *times += 1;
        let answered = !repairs.is_empty()
            && *times <= REPEATS
            && Instant::now() < deadline
            && format.parse(current).is_ok_and(|document| {
                document.repair(&repairs, &mut trial.roomy_mutation(parent), &mut next).is_ok()
            });
        if !answered {
            return Ok(gain);
        }
        std::mem::swap(current, &mut next);
        gain.add(trial.execute(current)?);
    }
}

/// Puts each word that the target compares with a seed's values in that value's place, and keeps
/// the repaired file that gets furthest.
pub fn repair_each_word(
    trial: &mut Trial<'_, '_>,
    seeds: &[&[u8]],
    repaired: &mut Vec<Vec<u8>>,
) -> Result<(), Error> {
    let Some(format) = trial.pool.plan.format else { return Ok(()) };
    let mut best: HashMap<u64, (u32, usize)> = HashMap::default();
    for &seed in seeds {
        let Ok(document) = format.parse(seed) else { continue };
        let candidates = Comparisons::default().candidates(trial, seed, Some(&*document))?;
        let furthest = trial.executor.last_run().stages.unwrap_or(0);
        for candidate in candidates.iter().filter(|candidate| candidate.choice.is_some()) {
            for _ in 0..ATTEMPTS_PER_WORD {
                let (mut file, reached) =
                    (Vec::new(), best.get(&candidate.goal).map_or(0, |(stages, _)| *stages));
                if reached >= furthest
                    || !candidate.make_in(&*document, &mut trial.roomy_mutation(seed), &mut file)
                {
                    break;
                }
                trial.execute(&mut file)?;
                chain(trial, format, &mut file, seed, true)?;
                let run = trial.executor.last_run();
                let keeps_word = candidate.is_made_in(format, &file);
                if let Some(stages) =
                    run.stages.filter(|&stages| run.returned && keeps_word && stages > reached)
                {
                    let (most, slot) = best.entry(candidate.goal).or_insert((0, repaired.len()));
                    repaired.resize(repaired.len().max(*slot + 1), Vec::new());
                    (*most, repaired[*slot]) = (stages, file);
                }
            }
        }
    }
    Ok(())
}
