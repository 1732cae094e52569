use crate::fixtures;
use anyhow::Result;
use crucible_engine::{CORPUS, Plan, repaired_seeds};
use crucible_evidence::store;
use crucible_harness::{Replayer, Target};
use std::{collections::BTreeMap, path::Path, time::Instant};

pub fn run(folder: &Path, target: &Target) -> Result<()> {
    let format = fixtures::gguf()?;
    for seed in format.starter_seeds() {
        store::write_input(&folder.join(CORPUS), &seed.bytes)?;
    }
    let started = Instant::now();
    let files =
        repaired_seeds(Plan { format: Some(format), ..fixtures::plan(target, folder, 300) })?;
    let seconds = started.elapsed().as_secs_f64();
    let (mut replayer, mut furthest) = (Replayer::new(target), BTreeMap::new());
    for file in &files {
        let architecture = format
            .parse(file)?
            .fields()
            .into_iter()
            .find(|field| field.path == "general.architecture");
        let stages = replayer.screen(file, None)?.and_then(|run| run.stages).unwrap_or(0);
        let best = furthest.entry(architecture.map(|field| field.value)).or_insert(0);
        *best = stages.max(*best);
    }
    let reach = |stage| furthest.values().filter(|&&stages| stages >= stage).count();
    println!(
        "{} files in {seconds:.0} s: {} architectures load, {} decode",
        files.len(),
        reach(1),
        reach(2)
    );
    Ok(())
}
