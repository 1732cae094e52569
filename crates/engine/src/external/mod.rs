//! A campaign run by libFuzzer or AFL++, with or without Crucible's mutator, in the same sandbox
//! and with the same folders.

mod afl;
mod libfuzzer;

pub use afl::Afl;
pub use libfuzzer::LibFuzzer;

use crate::{CRASHES, EngineError, Monitor, Plan, bank::admit, campaign::REPORT_INTERVAL};
use crucible_evidence::{campaign::Progress, store};
use crucible_process::{INTERRUPTED, Launch, ProcessError};
use std::{
    path::{Path, PathBuf},
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

const KEPT_OUTPUT: usize = 16 << 10;
const FINISH_TIME: Duration = Duration::from_secs(30);

pub trait External {
    fn name(&self) -> &'static str;

    /// The processes to start. `plan.folder` is absolute.
    fn launches(&self, plan: &Plan<'_>) -> Result<Vec<Launch>, EngineError>;

    /// Asks the engine to hand in what it holds in memory. Says whether it will then end by itself.
    fn ask_to_finish(&self, _scratch: &Path) -> bool {
        false
    }

    /// Brings new finds into `corpus/`, updates the totals, and lists crash files to be moved.
    fn collect(
        &mut self,
        plan: &Plan<'_>,
        output: &str,
        totals: &mut Progress,
    ) -> Result<Vec<PathBuf>, EngineError>;
}

/// The folder in which an engine keeps its own files.
fn workplace(plan: &Plan<'_>, name: &str) -> Result<PathBuf, store::StoreError> {
    let folder = plan.folder.join(name);
    std::fs::create_dir_all(&folder).map_err(store::StoreError::writing(&folder))?;
    Ok(folder)
}

/// Tells the mutator, if the engine carries it, how the campaign reads its inputs.
fn with_format(launch: Launch, plan: &Plan<'_>) -> Launch {
    let settings = &plan.target.settings;
    (launch.readable(&settings.schema))
        .envs(plan.format.map(|format| ("CRUCIBLE_FORMAT", format.name())))
        .envs(settings.schema.iter().map(|schema| ("CRUCIBLE_SCHEMA", schema)))
        .envs(settings.root.iter().map(|root| ("CRUCIBLE_ROOT", root)))
}

/// The plain files in a folder that the target can write to. A link could point anywhere.
fn plain_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let is_real = !folder.is_symlink();
    entries
        .filter(move |entry| is_real && entry.file_type().is_ok_and(|kind| kind.is_file()))
        .map(|entry| entry.path())
}

pub fn run(
    engine: &mut dyn External,
    plan: Plan<'_>,
    monitor: Monitor<'_>,
) -> Result<(), EngineError> {
    let folder = plan.folder.canonicalize().map_err(store::StoreError::reading(plan.folder))?;
    let plan = Plan { folder: &folder, ..plan };
    // What a killed run left behind.
    for file in engine.collect(&plan, "", &mut Progress::default())? {
        bank_file(&plan, &file, true)?;
    }
    let started = Instant::now();
    let (mut processes, mut captures) = (Vec::new(), Vec::new());
    for launch in engine.launches(&plan)? {
        let (launch, capture) =
            with_format(launch, &plan).captured(KEPT_OUTPUT).map_err(ProcessError::from)?;
        processes.push(launch.spawn()?);
        captures.push(capture);
    }
    let (mut totals, mut banked) = (Progress::default(), 0);
    loop {
        let pause = REPORT_INTERVAL.min(plan.time.saturating_sub(started.elapsed()));
        let mut ended = false;
        for (process, pause) in
            processes.iter_mut().zip([pause].into_iter().chain(std::iter::repeat(Duration::ZERO)))
        {
            ended |= process.wait(&mut captures, pause).map_err(ProcessError::from)?.is_some();
        }
        let over = started.elapsed() >= plan.time || crucible_process::interrupted();
        totals.seconds = started.elapsed().as_secs_f64();
        if over {
            if processes[0].scratch().is_some_and(|scratch| engine.ask_to_finish(&scratch)) {
                // Only a second interrupt cuts this wait short.
                let interrupted = INTERRUPTED.swap(false, Relaxed);
                processes[0].wait(&mut captures, FINISH_TIME).map_err(ProcessError::from)?;
                INTERRUPTED.fetch_or(interrupted, Relaxed);
            }
            processes.iter_mut().for_each(|process| _ = process.stop());
        }
        let output: String = captures.iter_mut().map(|capture| capture.take().0).collect();
        for file in engine.collect(&plan, &output, &mut totals)? {
            banked += u64::from(bank_file(&plan, &file, over || ended)?);
        }
        totals.crashes = totals.crashes.max(banked);
        monitor(totals)?;
        if over {
            return Ok(());
        }
        if ended {
            return Err(EngineError::External { engine: engine.name(), output });
        }
    }
}

/// Moves a crash file into `crashes/`, unless the engine may still be writing it.
fn bank_file(
    plan: &Plan<'_>,
    file: &Path,
    engine_stopped: bool,
) -> Result<bool, store::StoreError> {
    let age = file
        .metadata()
        .and_then(|file| file.modified())
        .ok()
        .and_then(|written| written.elapsed().ok());
    if !engine_stopped && age.is_none_or(|age| age < REPORT_INTERVAL) {
        return Ok(false);
    }
    let input = store::read(file)?;
    admit(plan.folder, plan.target, &input)?;
    store::write_input(&plan.folder.join(CRASHES), &input)?;
    std::fs::remove_file(file).map_err(store::StoreError::writing(file))?;
    Ok(true)
}
