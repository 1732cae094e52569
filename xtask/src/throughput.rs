use crate::fixtures;
use anyhow::{Context, Result};
use crucible_engine::Plan;
use crucible_evidence::store;
use crucible_harness::Purpose;
use crucible_workflow::engines::Engine;
use parking_lot::Mutex;
use std::{path::Path, time::Duration};

/// Few enough for one command line.
const FILES_PER_LOOP: usize = 20_000;

pub fn run(folder: &Path, seconds: u64) -> Result<()> {
    let (target, format) = (fixtures::catalogue("llama/model")?, fixtures::gguf()?);
    // A bare loop would end at the first crash, so it gets only the mutants that return.
    let survivors = Mutex::new(Vec::new());
    let tap =
        |input: &[u8], survived: bool| survivors.lock().extend(survived.then(|| input.to_vec()));
    let plan =
        Plan { format: Some(format), tap: Some(&tap), ..fixtures::plan(&target, folder, seconds) };
    let seeds: Vec<_> = format.starter_seeds().into_iter().map(|seed| seed.bytes).collect();
    let totals = fixtures::campaign(Engine::Crucible, plan, &seeds)?;

    let survivors = survivors.into_inner();
    let mut bare_seconds = 0.0;
    for inputs in survivors.chunks(FILES_PER_LOOP) {
        let launch = target.launch(&target.binary)?.envs(target.environment(Purpose::Campaign, ""));
        let names: Vec<String> = (0..inputs.len()).map(|number| number.to_string()).collect();
        for (name, input) in names.iter().zip(inputs) {
            store::write(&launch.scratch().join(name), input)?;
        }
        let output = launch.args(names).run(Duration::from_secs(seconds * 10), 1 << 16)?.output;
        let spent = output
            .rsplit_once(" inputs in ")
            .and_then(|(_, rest)| rest.split(' ').next()?.parse::<f64>().ok());
        bare_seconds += spent.context("the bare loop did not run to its end")?;
    }
    let (campaign, bare) =
        (totals.executions as f64 / totals.seconds, survivors.len() as f64 / bare_seconds);
    println!(
        "campaign   {campaign:.0} executions/s, with {} crashes among {} inputs",
        totals.crashes, totals.executions
    );
    println!("bare loop  {bare:.0} executions/s over the {} that returned", survivors.len());
    println!("ratio      {:.0}%", 100.0 * campaign / bare);
    Ok(())
}
