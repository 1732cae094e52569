//! Guessing what a failed check wants, where no rule knows.

use super::{
    comparisons::{general_form, nudged},
    swap::{Swap, directions},
    trial::Trial,
};
use crucible_formats::{Action, Comparison, Document, Repair};
use crucible_process::forkserver::Comparison as Logged;
use foldhash::HashSet;

const LEADS: usize = 3;

/// An input that the target stops at, and what its trace suggests.
pub struct Impasse {
    pub bytes: Vec<u8>,
    /// How many different comparisons ran. An input that gets further runs more.
    pub depth: usize,
    /// The last comparisons that involved a field, newest first.
    leads: Vec<Swap>,
    /// The model's own keys that the target looked for in vain, in that order.
    missing_keys: Vec<String>,
    /// Every name that it looked for in vain.
    lookups: Vec<Swap>,
}

/// The furthest input of a repair that gave up, for a later one to go on from.
pub struct Stalled {
    pub bytes: Vec<u8>,
    pub depth: usize,
}

impl From<Impasse> for Stalled {
    fn from(Impasse { bytes, depth, .. }: Impasse) -> Self {
        Self { bytes, depth }
    }
}

impl Impasse {
    /// The executor must hold the trace of `bytes`.
    pub fn new(trial: &Trial<'_, '_>, bytes: &[u8], document: &dyn Document) -> Self {
        let (results, operands) = (trial.executor.results(), document.operands());
        let is_lead = |comparison: &Comparison<'_>| operands.holds(*comparison);
        let last =
            results.last_comparisons().flat_map(directions).map(|(_, comparison)| comparison);
        let leads = last.filter(is_lead).take(LEADS).map(Swap::from).collect();
        let (mut sites, mut names) = (HashSet::default(), HashSet::default());
        let (mut missing_keys, mut lookups) = (Vec::new(), Vec::new());
        for logged in results.comparisons() {
            if let Logged::Integers { site, .. } = logged {
                sites.insert(site);
                continue;
            }
            for (_, comparison) in directions(logged) {
                if let Comparison::Bytes { observed, wanted } = comparison
                    && wanted.contains(&b'.')
                    && !names.contains(wanted)
                    && operands.holds_bytes(observed)
                    && !operands.holds_bytes(wanted)
                {
                    names.insert(wanted);
                    lookups.push(comparison.into());
                    if general_form(wanted, Some(&operands)).len() < wanted.len() {
                        missing_keys.push(String::from_utf8_lossy(wanted).into());
                    }
                }
            }
        }
        Self { bytes: bytes.into(), depth: sites.len(), leads, missing_keys, lookups }
    }

    /// Writes one guess to `out`, if it can think of any.
    pub fn guess(
        &self,
        trial: &mut Trial<'_, '_>,
        document: &dyn Document,
        parent: &[u8],
        out: &mut Vec<u8>,
    ) -> bool {
        (0..8).any(|_| {
            let stack = trial.knowledge.yields.choose(&mut trial.knowledge.rng);
            let mut mutation = trial.roomy_mutation(parent);
            let rng = &mut *mutation.rng;
            match rng.u8(..8) {
                // The later a comparison, the likelier it is the one that failed.
                0..3 => {
                    self.leads.get(rng.usize(..LEADS).min(rng.usize(..LEADS))).is_some_and(|lead| {
                        let comparison = nudged(lead.comparison(), true, mutation.rng);
                        document.substitute(comparison, &mut mutation, out).is_ok()
                    })
                }
                // A size that the target treats as optional is often zero by default.
                3..6 => {
                    let chosen = self
                        .missing_keys
                        .iter()
                        .rev()
                        .zip(2..)
                        .filter(|(_, rank)| rng.usize(..(*rank).min(8)) == 0)
                        .take(4);
                    let add = |(name, _): (&String, _)| Repair {
                        action: Action::AddKey,
                        name: name.clone(),
                        value: String::new(),
                    };
                    let repairs: Vec<Repair> = chosen.map(add).collect();
                    document.repair(&repairs, &mut mutation, out).is_ok()
                }
                6 => rng.choice(&self.lookups).is_some_and(|lookup| {
                    document.substitute(lookup.comparison(), &mut mutation, out).is_ok()
                }),
                _ => document.mutate(&stack, &mut mutation, out).is_ok(),
            }
        })
    }
}
