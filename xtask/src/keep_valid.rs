use crate::fixtures;
use anyhow::Result;
use crucible_formats::{Chooser, Mutation, Rng};
use crucible_harness::Replayer;

const MUTANTS_PER_SEED: usize = 2000;

pub fn run() -> Result<()> {
    let (target, format) = (fixtures::catalogue("llama/gguf")?, fixtures::gguf()?);
    let (mut reader, chooser) = (Replayer::new(&target), Chooser::new(format, true));
    let (mut rng, mut mutant, donors) = (Rng::with_seed(1), Vec::new(), format.starter_seeds());
    for seed in format.generate() {
        if !reader.takes(&seed.bytes)? {
            println!("{:<16} ggml does not read this form", seed.name);
            continue;
        }
        let (document, mut read) = (format.parse(&seed.bytes)?, 0);
        for donor in donors.iter().cycle().take(MUTANTS_PER_SEED) {
            let mut mutation =
                Mutation { donor: Some(&donor.bytes), ..Mutation::new(&mut rng, 1 << 20) };
            chooser.mutate(&*document, &mut mutation, &mut mutant)?;
            read += usize::from(reader.takes(&mutant)?);
        }
        println!("{:<16} {read} of {MUTANTS_PER_SEED} read", seed.name);
    }
    Ok(())
}
