//! Corpus upkeep: copying just the files that are needed to keep every edge. Nothing is deleted.

use crate::{Status, WorkflowError};
use crucible_evidence::{
    Ending,
    campaign::Feedback,
    store::{self, StoreError},
};
use crucible_harness::{HarnessError, Kind, Purpose, Target};
use crucible_process::forkserver::{ForkServer, Request};
use crucible_triage::read_input;
use serde::Serialize;
use std::{
    collections::HashMap,
    panic::resume_unwind,
    path::{Path, PathBuf},
    sync::mpsc,
};

/// How far one job may get ahead of the slowest.
const FILES_AHEAD: usize = 64;

#[derive(Debug, Serialize)]
pub struct Merged {
    pub examined: usize,
    pub copied: usize,
    /// Files that crashed or passed a limit, and so were not copied.
    pub unfinished: Vec<PathBuf>,
    pub edges_before: usize,
    pub edges: usize,
}

/// Fills the new or empty folder `out` with files of `corpus` that reach all that it reaches.
pub fn minimize(
    target: &Target,
    corpus: &Path,
    out: &Path,
    jobs: usize,
    status: &dyn Status,
) -> Result<Merged, WorkflowError> {
    if out.exists() && !store::files_below(out)?.is_empty() {
        return Err(WorkflowError::Refused(format!(
            "{} is not empty: name a new folder, or add to this one with `corpus merge`",
            out.display()
        )));
    }
    merge(target, &[corpus.into()], out, jobs, status)
}

/// Copies to `into` the files of `sources` that reach edges which it lacks, preferring small ones.
pub fn merge(
    target: &Target,
    sources: &[PathBuf],
    into: &Path,
    jobs: usize,
    status: &dyn Status,
) -> Result<Merged, WorkflowError> {
    let mut candidates = Vec::new();
    for source in sources {
        candidates.extend(store::files_below(source)?);
    }
    if candidates.is_empty() {
        return Err(WorkflowError::Refused("the corpus holds no files".into()));
    }
    candidates.sort_by_cached_key(|file| file.metadata().map_or(0, |file| file.len()));
    let own = store::files_below_if_any(into)?;
    let files: Vec<_> = own.iter().chain(&candidates).collect();

    let (mut holders, mut edges_before) = (Holders::default(), 0);
    let (mut chosen, mut unfinished) = (Vec::new(), Vec::new());
    trace(target, &files, jobs, |done, edges| {
        status.step(&format!("tracing {done} of {} inputs", files.len()));
        match edges {
            _ if done < own.len() => {
                holders.add(&edges.unwrap_or_default());
                edges_before = holders.0.len();
            }
            None => unfinished.push(files[done].clone()),
            Some(edges) if edges.iter().all(|edge| holders.0.contains_key(edge)) => {}
            Some(edges) => {
                holders.add(&edges);
                chosen.push((files[done], edges));
            }
        }
    })?;
    std::fs::create_dir_all(into).map_err(StoreError::writing(into))?;
    // A later file may have made an earlier one needless.
    chosen.retain(|(_, edges)| !holders.release(edges));
    for (file, _) in &chosen {
        store::write_input(into, &read_input(file)?)?;
    }
    let (examined, copied) = (candidates.len(), chosen.len());
    Ok(Merged { examined, copied, unfinished, edges_before, edges: holders.0.len() })
}

/// Hands over each file's place and edges in order, so that the number of jobs changes no choice.
fn trace(
    target: &Target,
    files: &[&PathBuf],
    jobs: usize,
    mut take: impl FnMut(usize, Option<Vec<u32>>),
) -> Result<(), WorkflowError> {
    std::thread::scope(|scope| {
        let start = |job| {
            let (sender, results) = mpsc::sync_channel(FILES_AHEAD);
            let thread = scope.spawn(move || -> Result<(), WorkflowError> {
                let mut tracer = Tracer::start(target)?;
                for file in files.iter().skip(job).step_by(jobs) {
                    if sender.send(tracer.edges(file)?).is_err() {
                        break;
                    }
                }
                Ok(())
            });
            (thread, results)
        };
        let (threads, results): (Vec<_>, Vec<_>) = (0..jobs.min(files.len())).map(start).unzip();
        let in_order = results.iter().cycle().map_while(|results| results.recv().ok());
        in_order.enumerate().for_each(|(done, edges)| take(done, edges));
        drop(results);
        threads.into_iter().try_for_each(|it| it.join().unwrap_or_else(|it| resume_unwind(it)))
    })
}

/// For each edge, how many of the kept files reach it.
#[derive(Default)]
struct Holders(HashMap<u32, usize>);

impl Holders {
    fn add(&mut self, edges: &[u32]) {
        edges.iter().for_each(|&edge| *self.0.entry(edge).or_default() += 1);
    }

    /// Lets a file go if others reach all of its edges.
    fn release(&mut self, edges: &[u32]) -> bool {
        let needless = edges.iter().all(|edge| self.0[edge] > 1);
        if needless {
            edges.iter().for_each(|&edge| *self.0.entry(edge).or_default() -= 1);
        }
        needless
    }
}

struct Tracer<'a> {
    target: &'a Target,
    server: ForkServer,
}

impl<'a> Tracer<'a> {
    fn start(target: &'a Target) -> Result<Self, WorkflowError> {
        if target.kind != Kind::Crucible {
            return Err(WorkflowError::Refused(format!(
                "{} is a libFuzzer binary: use its own -merge=1, or build its entry point with `crucible harness build --entry`",
                target.name
            )));
        }
        let server = target.serve(Purpose::Campaign)?;
        if target.feedback() == Feedback::BlackBox {
            return Err(WorkflowError::Refused(format!(
                "{} is black-box: without coverage, no file can be shown to be needless",
                target.name
            )));
        }
        Ok(Self { target, server })
    }

    /// `None` if the file did not run to its end.
    fn edges(&mut self, file: &Path) -> Result<Option<Vec<u32>>, WorkflowError> {
        if self.server.is_lost() {
            *self = Self::start(self.target)?;
        }
        // A fresh process each, so that a file's edges do not depend on which ran before it.
        let request =
            Request { trace: true, fresh: true, ..self.target.request(Purpose::Campaign) };
        let outcome = self.server.run(&read_input(file)?, &request).map_err(HarnessError::from)?;
        let finished = outcome.ending == Ending::Returned;
        let edges = self.server.results().edges().iter().map(|edge| edge.index() as u32);
        Ok(finished.then(|| edges.collect()))
    }
}
