//! A slice of time spent on random mutants of one input.

use super::{
    trial::{Repairs, Trial},
    yields::Builtin,
};
use crucible_formats::Document;
use libafl::{
    Error, HasScheduler,
    corpus::{Corpus, CorpusId},
    inputs::BytesInput,
    mutators::{HavocScheduledMutator, MutationResult, Mutator, havoc_mutations},
    state::HasCorpus,
};

/// Byte edits are stacked up to two to this power. Deeper stacks leave no file readable.
const BYTE_STACK_POWER: usize = 3;

pub fn run_slice(
    trial: &mut Trial<'_, '_>,
    input: &[u8],
    document: Option<&dyn Document>,
) -> Result<(), Error> {
    let donor = CorpusId(trial.knowledge.rng.usize(..trial.state.corpus().count()));
    let donor = trial.fuzzer.scheduler_mut().resident.input(trial.state, donor)?;
    let mut havoc = HavocScheduledMutator::with_max_stack_pow(havoc_mutations(), BYTE_STACK_POWER);
    let bytes_strategy = trial.knowledge.yields.index(Builtin::Bytes);
    let mut mutant = Vec::new();
    while trial.has_time() {
        let stack = trial.knowledge.yields.choose(&mut trial.knowledge.rng);
        if let Some(document) = document.filter(|_| !stack.is_empty()) {
            let applied = document
                .mutate(&stack, &mut trial.mutation(input, Some(&donor)), &mut mutant)
                .unwrap_or_default();
            for &strategy in stack.iter().filter(|strategy| !applied.contains(strategy)) {
                trial.knowledge.yields.declined(strategy);
            }
            // After a decline the next draw is tried, and byte mutation is among the draws.
            if !applied.is_empty() {
                trial.run(&mut mutant, Repairs::AsTheyPay(input), &applied)?;
            }
            continue;
        }
        // LibAFL's byte mutators cannot grow an empty input.
        let mut bytes = BytesInput::new(if input.is_empty() {
            vec![trial.knowledge.rng.u8(..)]
        } else {
            input.into()
        });
        let changed = havoc.mutate(trial.state, &mut bytes)? == MutationResult::Mutated;
        mutant = bytes.into();
        if changed && mutant.len() <= trial.pool.plan.max_len {
            trial.run(&mut mutant, Repairs::None, &[bytes_strategy])?;
        } else {
            trial.knowledge.yields.declined(bytes_strategy);
        }
    }
    Ok(())
}
