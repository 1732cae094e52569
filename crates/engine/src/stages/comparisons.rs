//! Giving the target what it compared an input against: in the field that held the value where
//! there is one, and in the raw bytes otherwise.

use super::{
    swap::{Swap, directions},
    trial::Trial,
    yields::Builtin,
};
use crucible_formats::{Comparison, Document, Operands, Rng};
use foldhash::{HashMap, fast::FixedState};
use libafl::Error;
use std::hash::BuildHasher;

const REMEMBERED_GOALS: usize = 1 << 20;
/// A comparison that some input has satisfied counts as tried this often.
const SATISFIED: f32 = 6.0;
/// Beside a format's fields, raw bytes are this much less promising.
const RAW_PROMISE: f32 = 0.01;

/// How a goal has done. A goal is one comparison of integers, or one word that is wanted.
#[derive(Clone, Copy, Default)]
struct Record {
    tries: f32,
    successes: f32,
    satisfied: bool,
}

impl Record {
    fn promise(self) -> f32 {
        let tries = self.tries + if self.satisfied { SATISFIED } else { 0.0 };
        ((2.0 * self.successes + 1.0) / (tries + 1.0)).min(1.0).powi(2)
    }
}

pub struct Candidate {
    goal: u64,
    /// Whether a field holds the observed operand.
    pub in_field: bool,
    pub swap: Swap,
}

#[derive(Default)]
pub struct Comparisons {
    goals: HashMap<u64, Record>,
}

impl Comparisons {
    /// Traces the input, and tries the most promising swaps for the rest of the slice.
    pub fn follow(
        &mut self,
        trial: &mut Trial<'_, '_>,
        input: &[u8],
        document: Option<&dyn Document>,
    ) -> Result<(), Error> {
        let [in_field, in_bytes] = [Builtin::FieldComparison, Builtin::ByteComparison]
            .map(|builtin| trial.knowledge.yields.index(builtin));
        let mut mutant = Vec::new();
        for Candidate { goal, in_field: held, swap } in self.candidates(trial, input, document)? {
            let mut edges = 0;
            if let Some(document) = document.filter(|_| held) {
                let comparison = nudged(
                    swap.comparison(),
                    self.goals.contains_key(&goal),
                    &mut trial.knowledge.rng,
                );
                match document.substitute(comparison, &mut trial.mutation(input, None), &mut mutant)
                {
                    Ok(()) => edges += trial.run(&mut mutant, Some(input), &[in_field])?.edges,
                    Err(_) => trial.knowledge.yields.declined(in_field),
                }
            } else {
                for mut patched in swap.patches(input, &mut trial.knowledge.rng) {
                    if patched.len() <= trial.pool.plan.max_len {
                        edges += trial.run(&mut patched, None, &[in_bytes])?.edges;
                    }
                }
            }
            let record = self.goals.entry(goal).or_default();
            record.tries += 1.0;
            record.successes += f32::from(edges > 0);
            // A find earns more time, so that a rich input is not left half explored.
            if edges > 0 {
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

    /// One swap for each goal of the input's trace, most promising first. Words that the target
    /// compared with a field go into the dictionary on the way.
    pub fn candidates(
        &mut self,
        trial: &mut Trial<'_, '_>,
        input: &[u8],
        document: Option<&dyn Document>,
    ) -> Result<Vec<Candidate>, Error> {
        trial.trace(&mut input.to_vec())?;
        let (operands, knowledge) = (document.map(Document::operands), &mut *trial.knowledge);
        let holds =
            |comparison| operands.as_ref().is_some_and(|operands| operands.holds(comparison));
        // For each goal, one of its comparisons at random, and how many there were.
        let mut chosen: HashMap<u64, (Comparison<'_>, bool, u32)> = HashMap::default();
        for (site, comparison) in trial.executor.results().comparisons().flat_map(directions) {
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
                Comparison::Bytes { .. } if holds(comparison.flipped()) => continue,
                Comparison::Bytes { wanted, .. } => {
                    FixedState::default().hash_one((general_form(wanted, operands.as_ref()), held))
                }
            };
            let (kept, _, count) = chosen.entry(goal).or_insert((comparison, held, 0));
            *count += 1;
            if knowledge.rng.u32(..*count) == 0 {
                *kept = comparison;
            }
        }
        let mut ranked: Vec<(f32, Candidate)> = Vec::new();
        for (goal, (comparison, in_field, _)) in chosen {
            let mut promise = self.goals.get(&goal).copied().unwrap_or_default().promise();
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
                Candidate { goal, in_field, swap: comparison.into() },
            ));
        }
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked.into_iter().map(|(_, candidate)| candidate).collect())
    }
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
        Comparison::Integers { observed, wanted, width } if tried_before && rng.u8(..3) == 0 => {
            let wanted =
                if wanted >= observed { wanted.wrapping_add(1) } else { wanted.wrapping_sub(1) };
            Comparison::Integers { observed, wanted, width }
        }
        _ => comparison,
    }
}
