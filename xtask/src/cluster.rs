//! What a second shard adds, and what the exchange costs beside a large store.

use crate::{
    fixtures,
    gates::{ask, json_command},
};
use anyhow::{Context, Result};
use crucible_engine::CORPUS;
use crucible_evidence::Sha256;
use crucible_formats::{Chooser, Mutation, Rng};
use crucible_workflow::cluster::{Batch, Shared};
use serde_json::Value;
use std::{collections::HashSet, path::Path};

const STORED_INPUTS: usize = 100_000;
const BATCH: usize = 1000;

struct Bench<'a> {
    harness: &'a str,
    /// Each job gets a store below it.
    stores: &'a str,
    work: &'a Path,
    time: String,
}

impl Bench<'_> {
    fn submit(&self, name: &str, shards: u16) -> Result<String> {
        let (store, shards) = (format!("{}/{name}", self.stores), format!("--shards={shards}"));
        let mut submit = json_command(&["cluster", "submit", self.harness, "--scheduler=manual"])?;
        ask(submit.args(["--store", &store, &shards, &self.time]))?;
        Ok(store)
    }

    /// Runs them side by side, and gives their executions.
    fn run(&self, what: &str, store: &str, shards: &[u16]) -> Result<f64> {
        let run = |index: u16| {
            let mut shard = json_command(&["cluster", "shard", self.harness, "--store", store])?;
            ask(shard.arg(format!("--index={index}")).arg("--work").arg(self.work))
        };
        let rows = std::thread::scope(|scope| {
            let threads: Vec<_> =
                shards.iter().map(|&index| scope.spawn(move || run(index))).collect();
            threads
                .into_iter()
                .map(|it| it.join().ok().context("it panicked")?)
                .collect::<Result<Vec<_>>>()
        })?;
        let figure =
            |row: &Value, pointer| row.pointer(pointer).and_then(Value::as_f64).unwrap_or(f64::NAN);
        for row in &rows {
            let [transfer, import] = ["/exchange/transfer_seconds", "/exchange/import_seconds"]
                .map(|pointer| 100.0 * figure(row, pointer) / figure(row, "/totals/seconds"));
            let (totals, exchange) = (&row["totals"], &row["exchange"]);
            println!(
                "{what}: {} executions, {} edges; exchange {:.2}% ({transfer:.2}% transfer, \
                 {import:.2}% running imports), {} sent, {} received, {} rounds",
                totals["executions"],
                totals["edges"],
                transfer + import,
                exchange["sent"],
                exchange["received"],
                exchange["rounds"],
            );
        }
        Ok(rows.iter().map(|row| figure(row, "/totals/executions")).sum())
    }
}

pub fn scaling(folder: &Path, harness: &str, seconds: u64) -> Result<()> {
    let stores = &folder.to_string_lossy();
    let bench = Bench { harness, stores, work: folder, time: format!("--time={seconds}s") };
    let one = bench.run("one shard", &bench.submit("one", 1)?, &[0])?;
    let two = bench.run("two shards", &bench.submit("two", 2)?, &[0, 1])?;
    let mut fuzz = json_command(&["fuzz", harness, "--jobs=2", &bench.time, "--out"])?;
    let timeline = ask(fuzz.arg(folder.join("jobs")))?["campaign"]["timeline"].take();
    let jobs = timeline.as_array().and_then(|it| it.last()?["executions"].as_f64());
    println!(
        "two shards: {:.2}x; fuzz --jobs 2: {:.2}x",
        two / one,
        jobs.context("no totals")? / one
    );
    Ok(())
}

pub fn exchange(folder: &Path, stores: Option<String>, seconds: u64) -> Result<()> {
    let stores = &stores.unwrap_or(folder.to_string_lossy().into());
    let time = format!("--time={seconds}s");
    let bench = Bench { harness: "llama/model", stores, work: folder, time };
    let (empty, full) = (bench.submit("empty", 1000)?, bench.submit("full", 1000)?);
    fill(&Shared::open(full.parse().map_err(anyhow::Error::msg)?, false)?)?;
    bench.run("empty store", &empty, &[500])?;
    // Shard 1 holds the inputs. Shard 500 does not follow it, and shard 0 does.
    bench.run("full store, nothing new", &full, &[500])?;
    bench.run("full store, all new", &full, &[0]).map(drop)
}

/// Distinct mutants of the starter seeds, as shard 1's finds.
fn fill(shared: &Shared) -> Result<()> {
    let format = fixtures::gguf()?;
    let (seeds, chooser) = (format.starter_seeds(), Chooser::new(format, false));
    let (mut rng, mut seen) = (Rng::with_seed(1), HashSet::new());
    for number in 0..STORED_INPUTS / BATCH {
        let (mut batch, mut objects) = (Batch::default(), Vec::new());
        let seed = &seeds[number % seeds.len()].bytes;
        let document = format.parse(seed)?;
        while objects.len() < BATCH {
            let (mut mutation, mut mutant) =
                (Mutation::new(&mut rng, seed.len() + 4096), Vec::new());
            let is_made = chooser.mutate(&*document, &mut mutation, &mut mutant).is_ok();
            let input = Sha256::of(&mutant);
            if is_made && seen.insert(input) {
                batch.corpus.push(input);
                objects.push((format!("{CORPUS}/{input}"), mutant));
            }
        }
        shared.remote.put(objects)?;
        shared.put_record(Batch::key(1, number as u64), &batch)?;
    }
    Ok(())
}
