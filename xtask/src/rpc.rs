//! Sequence and graph mutation against plain libFuzzer on the raw byte stream.
//!
//! The harnesses link the same objects, and their own code counts no edge. Each corpus is judged by
//! plain libFuzzer, on the harness that made it.

use crate::{
    fixtures::{self, quiet},
    topology::{heading, row},
};
use anyhow::{Context, Result};
use crucible_engine::{CORPUS, Plan};
use crucible_evidence::store;
use crucible_harness::{build::Driver, coverage::sweep};
use crucible_workflow::{engines::Engine, formats, seeds::starters};
use std::path::Path;

/// The first is the peer. The second shows how much is owed to live handles alone.
const ARMS: [(&str, Engine); 4] = [
    ("rpc/raw", Engine::LibFuzzer),
    ("rpc/commands", Engine::LibFuzzer),
    ("rpc/commands", Engine::Crucible),
    ("rpc/graph", Engine::Crucible),
];

/// The edges of the seeds, and of the corpus at the end.
fn trial((name, engine): (&str, Engine), folder: &Path, seconds: u64) -> Result<[u64; 2]> {
    let target = &fixtures::catalogue(name)?;
    let format = formats::of_target(target)?.context("the harness names no format")?;
    let (seeds, neutral) =
        (starters(target, format), target.relink(Driver::PlainLibFuzzer, &quiet)?);
    let edges = || -> Result<u64> {
        let files = store::files_below(&folder.join(CORPUS))?;
        Ok(sweep(target, target.launch(&neutral)?, &files)?.edges.pop().unwrap_or(0))
    };
    for seed in &seeds {
        store::write_input(&folder.join(CORPUS), seed)?;
    }
    let before = edges()?;
    let plan =
        Plan { format: Some(format), max_len: 64 << 10, ..fixtures::plan(target, folder, seconds) };
    fixtures::campaign(engine, plan, &[])?;
    Ok([before, edges()?])
}

pub fn run(folder: &Path, seconds: u64) -> Result<()> {
    // No trial shares the machine with a build.
    for (name, _) in ARMS {
        fixtures::catalogue(name)?.relink(Driver::PlainLibFuzzer, &quiet)?;
    }
    let mut results = Vec::new();
    for round in ARMS.chunks(std::thread::available_parallelism()?.get()) {
        std::thread::scope(|scope| {
            let start = |&arm: &(&'static str, Engine)| {
                scope.spawn(move || trial(arm, &folder.join(arm.0).join(arm.1.name()), seconds))
            };
            for thread in round.iter().map(start).collect::<Vec<_>>() {
                results.push(thread.join().ok().context("a trial panicked")??);
            }
            anyhow::Ok(())
        })?;
    }
    print!("{}", heading(&["Harness", "Engine", "Seeds", "Edges", "Ratio", "Ratio of gains"]));
    let [peer_seeds, peer] = results[0].map(|edges| edges as f64);
    for ((name, engine), [seeds, edges]) in ARMS.into_iter().zip(results) {
        let ratios = [edges as f64 / peer, (edges as f64 - seeds as f64) / (peer - peer_seeds)];
        let [total, gain] = ratios.map(|ratio| format!("{ratio:.2}"));
        print!(
            "{}",
            row(&[
                &format!("`{name}`"),
                engine.name(),
                &seeds.to_string(),
                &edges.to_string(),
                &total,
                &gain
            ])
        );
    }
    Ok(())
}
