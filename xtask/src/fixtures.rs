//! The targets and inputs that the benchmarks share.

use anyhow::{Context, Result};
use crucible_engine::{CORPUS, Plan};
use crucible_evidence::{Exact, campaign::Progress, store};
use crucible_formats::{Chooser, Format, Mutation, Rng};
use crucible_harness::{
    Replayer, Selection, Target,
    build::{Driver, Recipe, library_arguments},
};
use crucible_process::Sandbox;
use crucible_workflow::engines::Engine;
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

pub fn quiet(_: &str) {}

pub fn gguf() -> Result<&'static dyn Format> {
    crucible_formats::by_name("gguf").context("no GGUF support")
}

pub fn catalogue(name: &str) -> Result<Target> {
    Ok(Target::open(&Selection { harness: name.into(), ..Selection::default() }, &quiet)?)
}

/// A control target from `controls/`, with or without llama.cpp linked in.
pub fn control(entry: &str, with_llama: bool, driver: Driver, folder: &Path) -> Result<Target> {
    let entry = crate::root().join("controls").join(entry);
    let arguments =
        if with_llama { library_arguments("llama/model", driver, &quiet)? } else { Vec::new() };
    let binary = folder.join(format!("{driver:?}"));
    Recipe::entry(&entry, arguments)?.build_to(driver, &binary, &quiet)?;
    Ok(Target::at(&binary, Sandbox::detect()?)?)
}

pub fn plan<'a>(target: &'a Target, folder: &'a Path, seconds: u64) -> Plan<'a> {
    Plan::new(target, folder, Duration::from_secs(seconds))
}

pub fn campaign(engine: Engine, plan: Plan<'_>, seeds: &[Vec<u8>]) -> Result<Progress> {
    for seed in seeds {
        store::write_input(&plan.folder.join(CORPUS), seed)?;
    }
    let mut totals = Progress::default();
    engine.prepare(plan.target, false, None, &quiet)?.run(plan, &mut |progress| {
        totals = progress;
        Ok(())
    })?;
    Ok(totals)
}

/// Distinct mutants of the starter seeds that hit one of the faults planted in `controls/large`.
pub fn planted_crashes(
    target: &Target,
    count: usize,
    folder: &Path,
) -> Result<Vec<(PathBuf, Exact)>> {
    let (format, mut rng) = (gguf()?, Rng::with_seed(1));
    let (chooser, seeds) = (Chooser::new(format, true), format.starter_seeds());
    let (mut replayer, mut mutant) = (Replayer::new(target), Vec::new());
    let mut crashes = std::collections::BTreeMap::new();
    for seed in seeds.iter().cycle() {
        if crashes.len() == count {
            break;
        }
        let made = chooser.mutate(
            &*format.parse(&seed.bytes)?,
            &mut Mutation::new(&mut rng, 1 << 16),
            &mut mutant,
        );
        if made.is_err()
            || replayer
                .screen(&mutant, Some(Duration::from_secs(1)))?
                .is_some_and(|run| run.survived)
        {
            continue;
        }
        let observed = replayer.examine(&mutant, "benchmark")?.2;
        if let Some(fault) = observed.finding().filter(|fault| {
            fault.site.file.as_ref().is_some_and(|file| file.ends_with("large.cpp"))
        }) {
            crashes.insert(
                folder.join(format!("crash-{}", crucible_evidence::Sha256::of(&mutant))),
                (mutant.clone(), fault.exact.clone()),
            );
        }
    }
    crashes
        .into_iter()
        .map(|(path, (bytes, exact))| Ok(store::write(&path, bytes).map(|()| (path, exact))?))
        .collect()
}
