//! Whether a libFuzzer harness really uses Crucible's mutator.

use crate::{HarnessError, Purpose, Target};
use crucible_evidence::store;
use serde::Serialize;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Linkage {
    Called,
    /// No mutator was linked in, or the linker dropped it.
    NotDefined,
    /// A mutator is defined, but Crucible's never ran.
    NotCalled,
    /// The harness ended before libFuzzer asked for a mutant.
    NeverMutated,
}

/// Fuzzes briefly from `seed`, which must be in a format that the mutator knows.
pub fn check(target: &Target, seed: &[u8]) -> Result<Linkage, HarnessError> {
    if !target.defines_mutator {
        return Ok(Linkage::NotDefined);
    }
    let launch = target.launch(&target.binary)?;
    let (corpus, proof) = (launch.scratch().join("corpus"), launch.scratch().join("proof"));
    store::write_input(&corpus, seed)?;
    let finished = launch
        .envs(target.environment(Purpose::Campaign, ""))
        .envs([("CRUCIBLE_MUTATOR_PROOF", &proof)])
        .args(target.libfuzzer_limits())
        .args(["-runs=200", "-seed=1"])
        .args([&corpus])
        .run(Duration::from_secs(60), 1 << 16)?;
    Ok(match proof.exists() {
        true => Linkage::Called,
        false if finished.output.contains("INITED") => Linkage::NotCalled,
        false => Linkage::NeverMutated,
    })
}
