//! Giving the target what it compared an input against: in the field that held the value where
//! there is one, and in the raw bytes otherwise.

use super::{trial::Trial, yields::Builtin};
use crucible_formats::{Comparison, Document, Operands, Rng};
use crucible_process::forkserver::Comparison as Logged;
use foldhash::{HashMap, HashSet, fast::FixedState};
use libafl::Error;
use std::hash::BuildHasher;

/// How many substitutions one visit tries, in fields and in raw bytes.
const FIELD_BUDGET: usize = 192;
const BYTE_BUDGET: usize = 256;
const BYTE_BUDGET_WITH_FORMAT: usize = 16;
const PLACES_PER_VALUE: usize = 8;
const REMEMBERED_GOALS: usize = 1 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Swap {
    Integers { observed: u64, wanted: u64, width: u8 },
    Bytes { observed: Vec<u8>, wanted: Vec<u8> },
}

/// A goal is a comparison and the value that it wants. One that has often been tried is mostly skipped.
#[derive(Default)]
pub struct Comparisons {
    tries_by_goal: HashMap<u64, u32>,
}

impl Comparisons {
    pub fn follow(
        &mut self,
        trial: &mut Trial<'_, '_>,
        input: &[u8],
        document: Option<&dyn Document>,
    ) -> Result<(), Error> {
        let mut mutant = input.to_vec();
        let [in_field, in_bytes] = [Builtin::FieldComparison, Builtin::ByteComparison]
            .map(|builtin| trial.knowledge.yields.index(builtin));
        trial.trace(&mut mutant, &[])?;
        let operands = document.map(Document::operands);
        let (fields, raw) = self.candidates(trial, input, operands.as_ref());

        for (goal, swap) in fields.into_iter().take(FIELD_BUDGET) {
            *self.tries_by_goal.entry(goal).or_default() += 1;
            let substitute = |document: &dyn Document| {
                document
                    .substitute(swap.comparison(), &mut trial.mutation(None), &mut mutant)
                    .is_ok()
            };
            match document.is_some_and(substitute) {
                true => _ = trial.run(&mut mutant, &[in_field])?,
                false => trial.knowledge.yields.declined(in_field),
            }
        }
        let mut budget = if document.is_some() { BYTE_BUDGET_WITH_FORMAT } else { BYTE_BUDGET };
        for (goal, swap) in raw {
            if budget == 0 {
                break;
            }
            *self.tries_by_goal.entry(goal).or_default() += 1;
            for mut patched in swap.patches(input, &mut trial.knowledge.rng) {
                if patched.len() <= trial.plan.max_len {
                    budget = budget.saturating_sub(1);
                    trial.run(&mut patched, &[in_bytes])?;
                }
            }
        }
        if self.tries_by_goal.len() > REMEMBERED_GOALS {
            self.tries_by_goal.clear();
        }
        Ok(())
    }

    /// The swaps worth trying after a trace, least tried first: those for fields, and the others.
    /// Compared words go into the dictionary on the way.
    fn candidates(
        &self,
        trial: &mut Trial<'_, '_>,
        input: &[u8],
        operands: Option<&Operands<'_>>,
    ) -> (Vec<(u64, Swap)>, Vec<(u64, Swap)>) {
        let knowledge = &mut *trial.knowledge;
        let (mut fields, mut raw) = (Vec::new(), Vec::new());
        let mut goals = HashSet::default();
        for logged in trial.executor.results().comparisons() {
            for (site, comparison) in directions(logged) {
                let held = operands.is_some_and(|operands| operands.holds(comparison));
                let goal = match comparison {
                    Comparison::Integers { observed, wanted, .. } if observed == wanted => continue,
                    Comparison::Bytes { observed, wanted } if observed == wanted => continue,
                    Comparison::Integers { wanted, .. } => {
                        FixedState::default().hash_one((site, wanted, held))
                    }
                    Comparison::Bytes { observed, .. } if observed.is_empty() && !held => continue,
                    Comparison::Bytes { wanted, .. }
                        if operands.is_some_and(|operands| operands.holds_bytes(wanted)) =>
                    {
                        continue;
                    }
                    Comparison::Bytes { wanted, .. } => {
                        FixedState::default().hash_one((wanted, held))
                    }
                };
                if !goals.insert(goal) {
                    continue;
                }
                if let Comparison::Bytes { wanted, .. } = comparison
                    && held
                    && wanted.iter().all(u8::is_ascii_graphic)
                    && memchr::memmem::find(input, wanted).is_none()
                {
                    knowledge.dictionary.insert(wanted);
                }
                let tries = self.tries_by_goal.get(&goal).copied().unwrap_or(0);
                if knowledge.rng.u32(..=tries.saturating_mul(tries)) == 0 {
                    if held { &mut fields } else { &mut raw }.push((goal, Swap::from(comparison)));
                }
            }
        }
        for swaps in [&mut fields, &mut raw] {
            knowledge.rng.shuffle(swaps);
            swaps.sort_by_cached_key(|(goal, _)| self.tries_by_goal.get(goal).copied());
        }
        (fields, raw)
    }
}

/// Either operand may be the one from the input, unless it is a constant.
fn directions(logged: Logged<'_>) -> impl Iterator<Item = (u32, Comparison<'_>)> {
    let (site, comparison, both) = match logged {
        Logged::Integers { site, width, left_is_constant, left, right } => {
            (site, Comparison::Integers { observed: right, wanted: left, width }, !left_is_constant)
        }
        Logged::Bytes { site, left, right } => {
            (site, Comparison::Bytes { observed: right, wanted: left }, true)
        }
    };
    [Some((site, comparison)), both.then(|| (site, comparison.flipped()))].into_iter().flatten()
}

impl From<Comparison<'_>> for Swap {
    fn from(comparison: Comparison<'_>) -> Self {
        match comparison {
            Comparison::Integers { observed, wanted, width } => {
                Self::Integers { observed, wanted, width }
            }
            Comparison::Bytes { observed, wanted } => {
                Self::Bytes { observed: observed.into(), wanted: wanted.into() }
            }
        }
    }
}

impl Swap {
    fn comparison(&self) -> Comparison<'_> {
        match *self {
            Self::Integers { observed, wanted, width } => {
                Comparison::Integers { observed, wanted, width }
            }
            Self::Bytes { ref observed, ref wanted } => Comparison::Bytes { observed, wanted },
        }
    }

    /// Copies of `input` in which one occurrence of the observed operand is the wanted one.
    fn patches(&self, input: &[u8], rng: &mut Rng) -> Vec<Vec<u8>> {
        let spellings = match self {
            Self::Bytes { observed, wanted } => vec![(observed.clone(), wanted.clone())],
            Self::Integers { observed, wanted, .. } => {
                // The target may have widened the value, so only the bytes that matter are sought.
                let width =
                    (8 - (observed | wanted).leading_zeros() as usize / 8).next_power_of_two();
                let little = |value: &u64| value.to_le_bytes()[..width].to_vec();
                let big = |value: &u64| value.to_be_bytes()[8 - width..].to_vec();
                let mut both =
                    vec![(little(observed), little(wanted)), (big(observed), big(wanted))];
                both.dedup();
                both
            }
        };
        let mut patches = Vec::new();
        for (observed, wanted) in spellings {
            // Occurrences may overlap, as in a run of equal bytes. Fields near the start matter most.
            let places: Vec<usize> = (0..input.len())
                .filter(|&at| input[at..].starts_with(&observed))
                .take(64 * PLACES_PER_VALUE)
                .collect();
            let (first, rest) = places.split_at(places.len().min(PLACES_PER_VALUE / 2));
            for &at in first.iter().chain(rng.choose_multiple(rest, PLACES_PER_VALUE / 2)) {
                patches.push([&input[..at], &wanted, &input[at + observed.len()..]].concat());
            }
        }
        patches
    }
}
