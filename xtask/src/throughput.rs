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
    let (survivors, in_the_others) = (Mutex::new(Vec::new()), Mutex::new(Duration::ZERO));
    let tap = |input: &[u8], survived: bool, cost| match survived {
        true => survivors.lock().push(input.to_vec()),
        false => *in_the_others.lock() += cost,
    };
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
    let bare = survivors.len() as f64 / bare_seconds;
    let same = survivors.len() as f64 / (totals.seconds - in_the_others.lock().as_secs_f64());
    let all = totals.executions as f64 / totals.seconds;
    println!("bare loop over the {} mutants that return: {bare:.0}/s", survivors.len());
    println!("campaign over the same mutants: {same:.0}/s, {:.0}%", 100.0 * same / bare);
    println!(
        "campaign with its {} crashes and hangs: {all:.0}/s, {:.0}%",
        totals.crashes,
        100.0 * all / bare
    );
    Ok(())
}
