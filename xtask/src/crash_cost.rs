use crate::fixtures;
use anyhow::Result;
use crucible_harness::build::Driver;
use crucible_workflow::engines::Engine;
use std::path::Path;

/// The target's own work is negligible, so the campaign's time is the cost of its crashes.
pub fn run(folder: &Path) -> Result<()> {
    let target = fixtures::control("crashy/crashy.c", false, Driver::Crucible, folder)?;
    let mut costs = Vec::new();
    for engine in [Engine::Crucible, Engine::LibFuzzer] {
        let out = folder.join(engine.name());
        let totals = fixtures::campaign(engine, fixtures::plan(&target, &out, 10), &[vec![0; 32]])?;
        let cost = 1e3 * totals.seconds / totals.crashes as f64;
        println!("{:<10} {cost:.2} ms a crash ({} crashes)", engine.name(), totals.crashes);
        costs.push(cost);
    }
    println!("ratio      1/{:.0}", costs[1] / costs[0]);
    Ok(())
}
