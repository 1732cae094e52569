//! Giving the target what it compared an input against: in the field that held the value where
//! there is one, and in the raw bytes otherwise.

use super::{
    alternatives::Alternatives,
    candidate::Candidate,
    impasse::Stalled,
    swap::{Swap, directions},
    trial::{Repairs, Trial},
    yields::Builtin,
};
use crucible_formats::{Comparison, Document, Operands, Rng};
use foldhash::{HashMap, fast::FixedState};
use libafl::Error;
use std::{hash::BuildHasher, time::Instant};

const REMEMBERED_GOALS: usize = 1 << 20;
/// A comparison that some input has satisfied counts as tried this often.
const SATISFIED: f32 = 6.0;
/// Beside a format's fields, raw bytes are this much less promising.
const RAW_PROMISE: f32 = 0.01;

/// A slow try counts as several.
const SECONDS_PER_TRY: f32 = 0.1;

/// Each holds a whole input.
const STALLED_CHOICES: usize = 256;
const PATIENCE_WITH_A_CHOICE: f32 = 14.0;

/// How a goal has done. A goal is one comparison of integers, or one word that is wanted.
#[derive(Clone, Copy, Default)]
struct Record {
    tries: f32,
    successes: f32,
    /// For integers: some input made the operands equal. For a choice: it led to an input that got
    /// as far as any.
    satisfied: bool,
}

impl Record {
    /// A choice opens a whole part of the target, so it is pressed until it has worked once.
    fn promise_as_choice(self) -> f32 {
        match self.satisfied {
            true => Self { satisfied: false, ..self }.promise(),
            false => 4.0 / (1.0 + self.tries / PATIENCE_WITH_A_CHOICE).powi(3),
        }
    }

    fn promise(self) -> f32 {
        let tries = self.tries + if self.satisfied { SATISFIED } else { 0.0 };
        ((2.0 * self.successes + 1.0) / (tries + 1.0)).min(1.0).powi(2)
    }
}

#[derive(Default)]
pub struct Comparisons {
    goals: HashMap<u64, Record>,
    alternatives: Alternatives,
    /// The most stages that a traced input has passed.
    furthest: Option<u32>,
    /// The best attempt at each choice that has not worked yet.
    stalled: HashMap<u64, Stalled>,
}

impl Comparisons {
    /// Traces the input, and tries the most promising swaps for the rest of the slice.
    pub fn follow(
        &mut self,
        trial: &mut Trial<'_, '_>,
        input: &[u8],
        document: Option<&dyn Document>,
    ) -> Result<(), Error> {
        let mut mutant = Vec::new();
        for candidate in self.candidates(trial, input, document)? {
            let started = Instant::now();
            let finds = match document.filter(|_| candidate.in_field) {
                Some(document) => {
                    self.try_in_field(trial, &candidate, input, document, &mut mutant)?
                }
                None => try_in_bytes(trial, &candidate.swap, input)?,
            };
            let record = self.goals.entry(candidate.goal).or_default();
            record.tries += 1.0 + started.elapsed().as_secs_f32() / SECONDS_PER_TRY;
            record.successes += f32::from(finds > 0);
            // A find earns more time, so that a rich input is not left half explored.
            if finds > 0 {
                trial.renew_slice();
            } else if !trial.has_time() {
                break;
            }
        }
        if self.goals.len() > REMEMBERED_GOALS {
            self.goals.clear();
        }
        Ok(())
    }

    /// Returns the number of finds.
    fn try_in_field(
        &mut self,
        trial: &mut Trial<'_, '_>,
        candidate: &Candidate,
        input: &[u8],
        document: &dyn Document,
        mutant: &mut Vec<u8>,
    ) -> Result<u32, Error> {
        if candidate.choice.is_some() {
            return self.press_choice(trial, candidate, input, document, mutant);
        }
        let strategy = trial.knowledge.yields.index(Builtin::FieldComparison);
        let tried_before = self.goals.contains_key(&candidate.goal);
        let comparison =
            nudged(candidate.swap.comparison(), tried_before, &mut trial.knowledge.rng);
        if document.substitute(comparison, &mut trial.mutation(input, None), mutant).is_err() {
            trial.knowledge.yields.declined(strategy);
            return Ok(0);
        }
        Ok(trial.run(mutant, Repairs::AsTheyPay(input), &[strategy])?.finds())
    }

    /// Repairs a mutant that makes another choice. A hard choice takes more guesses than one repair
    /// has time for, so half of the tries go on from the best earlier one.
    fn press_choice(
        &mut self,
        trial: &mut Trial<'_, '_>,
        candidate: &Candidate,
        input: &[u8],
        document: &dyn Document,
        mutant: &mut Vec<u8>,
    ) -> Result<u32, Error> {
        let strategy = trial.knowledge.yields.index(Builtin::FieldComparison);
        if !candidate.make_in(document, &mut trial.mutation(input, None), mutant) {
            trial.knowledge.yields.declined(strategy);
            return Ok(0);
        }
        let earlier = self.stalled.remove(&candidate.goal);
        let resumed = earlier.as_ref().filter(|_| trial.knowledge.rng.bool());
        let parent = resumed.map_or(input, |stalled| {
            mutant.clone_from(&stalled.bytes);
            &stalled.bytes
        });
        let finds = trial.run(mutant, Repairs::Determined(parent), &[strategy])?.finds();
        let record = self.goals.entry(candidate.goal).or_default();
        let is_made_in = |file: &[u8]| candidate.is_made_in(document.format(), file);
        let latest = trial.stalled.take().filter(|latest| is_made_in(&latest.bytes));
        if record.satisfied {
            return Ok(finds);
        }
        if trial.executor.last_run().reached(self.furthest) && is_made_in(mutant) {
            record.satisfied = true;
            trial.keep(mutant)?;
        } else if self.stalled.len() < STALLED_CHOICES {
            let depth = |attempt: &Option<Stalled>| attempt.as_ref().map(|attempt| attempt.depth);
            // Headway earns more tries.
            if depth(&latest) > depth(&earlier) {
                record.tries /= 2.0;
            }
            let attempts = earlier.into_iter().chain(latest);
            let best = attempts.max_by_key(|attempt| attempt.depth);
            self.stalled.extend(best.map(|best| (candidate.goal, best)));
        }
        Ok(finds)
    }

    /// One swap for each goal of the input's trace, most promising first. Words that the target
    /// compared with a field go into the dictionary on the way.
    pub fn candidates(
        &mut self,
        trial: &mut Trial<'_, '_>,
        input: &[u8],
        document: Option<&dyn Document>,
    ) -> Result<Vec<Candidate>, Error> {
        trial.trace(&mut input.to_vec())?;
        self.furthest = self.furthest.max(trial.executor.last_run().stages);
        // Another choice cannot be expected to get further than the present one does.
        let matched = match document.filter(|_| trial.executor.last_run().reached(self.furthest)) {
            Some(document) => self.alternatives.learn(trial, input, document)?,
            None => Vec::new(),
        };
        let (operands, knowledge) = (document.map(Document::operands), &mut *trial.knowledge);
        let holds =
            |comparison| operands.as_ref().is_some_and(|operands| operands.holds(comparison));
        // For each goal, one of its comparisons at random, and how many there were.
        let mut chosen = HashMap::default();
        let is_known = |comparison: &Comparison<'_>| match comparison {
            Comparison::Bytes { observed, .. } => self.alternatives.knows(observed),
            Comparison::Integers { .. } => false,
        };
        let logged = trial
            .executor
            .results()
            .comparisons()
            .flat_map(directions)
            .filter(|(_, comparison)| !is_known(comparison));
        let fields = document.filter(|_| !matched.is_empty()).map_or(Vec::new(), Document::fields);
        let choices = matched.iter().flat_map(|word| self.alternatives.of(word, &fields));
        for (choice, (site, comparison)) in logged.map(|pair| (None, pair)).chain(choices) {
            let held = holds(comparison);
            let goal = match comparison {
                Comparison::Integers { observed, wanted, .. } if observed == wanted => {
                    for held in [false, true] {
                        self.goals
                            .entry(FixedState::default().hash_one((site, held)))
                            .or_default()
                            .satisfied = true;
                    }
                    continue;
                }
                Comparison::Integers { .. } => FixedState::default().hash_one((site, held)),
                Comparison::Bytes { observed, wanted }
                    if observed == wanted || observed.is_empty() && !held =>
                {
                    continue;
                }
                Comparison::Bytes { wanted, .. } if choice.is_some() => {
                    FixedState::default().hash_one((site, wanted))
                }
                Comparison::Bytes { .. } if holds(comparison.flipped()) => continue,
                Comparison::Bytes { wanted, .. } => {
                    FixedState::default().hash_one((general_form(wanted, operands.as_ref()), held))
                }
            };
            let (kept, .., count) = chosen.entry(goal).or_insert((comparison, held, choice, 0u32));
            *count += 1;
            if knowledge.rng.u32(..*count) == 0 {
                *kept = comparison;
            }
        }
        let mut ranked: Vec<(f32, Candidate)> = Vec::new();
        for (goal, (comparison, in_field, choice, _)) in chosen {
            let record = self.goals.get(&goal).copied().unwrap_or_default();
            let mut promise =
                if choice.is_some() { record.promise_as_choice() } else { record.promise() };
            match comparison {
                Comparison::Bytes { wanted, .. } if in_field => {
                    // A word is a far better lead than a small number, which many fields hold by chance.
                    promise *= 4.0;
                    if wanted.iter().all(u8::is_ascii_graphic) {
                        knowledge.dictionary.insert(wanted);
                    }
                }
                _ if !in_field && document.is_some() => promise *= RAW_PROMISE,
                _ => {}
            }
            ranked.push((
                promise * knowledge.rng.f32(),
                Candidate { goal, choice: choice.cloned(), in_field, swap: comparison.into() },
            ));
        }
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked.into_iter().map(|(_, candidate)| candidate).collect())
    }
}

fn try_in_bytes(trial: &mut Trial<'_, '_>, swap: &Swap, input: &[u8]) -> Result<u32, Error> {
    let (strategy, mut finds) = (trial.knowledge.yields.index(Builtin::ByteComparison), 0);
    for mut patched in swap.patches(input, &mut trial.knowledge.rng) {
        if patched.len() <= trial.pool.plan.max_len {
            finds += trial.run(&mut patched, Repairs::None, &[strategy])?.finds();
        }
    }
    Ok(finds)
}

/// A name without the prefix that comes from the input, so that what is learnt about
/// `llama.rope.freq_base` holds for `gemma.rope.freq_base`.
pub fn general_form<'w>(word: &'w [u8], operands: Option<&Operands<'_>>) -> &'w [u8] {
    let dot = memchr::memchr(b'.', word)
        .filter(|&dot| operands.is_some_and(|operands| operands.holds_bytes(&word[..dot])));
    &word[dot.unwrap_or(0)..]
}

/// The comparison may have been an inequality, so a later try may step just past the wanted value.
pub fn nudged<'c>(comparison: Comparison<'c>, tried_before: bool, rng: &mut Rng) -> Comparison<'c> {
    match comparison {
        Comparison::Integers { observed, wanted, width }
            if observed == wanted || tried_before && rng.u8(..3) == 0 =>
        {
            let wanted =
                if wanted >= observed { wanted.wrapping_add(1) } else { wanted.wrapping_sub(1) };
            Comparison::Integers { observed, wanted, width }
        }
        _ => comparison,
    }
}
