//! Valid variants of the model, and those on which the runtimes disagree.

use super::{
    Job,
    pipeline::{MANIFEST, Pipeline},
    tool::{Failure, Model},
};
use crate::{Mapped, Status, WorkflowError};
use crucible_evidence::{
    store::{self, StoreError},
    values::Verdict,
};
use crucible_formats::{Chooser, Format, Mutation, Rng};
use crucible_values::{manifest::Bound, parallel_map, receipt::Role, roundtrip::Attribution};
use serde::Serialize;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::OnceLock,
};

/// How much a mutant may grow.
const GROWTH: usize = 1 << 20;
/// How many strategies may decline before one applies.
const ATTEMPTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Agreed,
    /// The outputs differ, and each runtime gave the same again.
    Disagreed,
    /// The outputs differ, and so do those of one runtime from run to run.
    Unstable,
    /// A tool refused it, or no strategy applied.
    Rejected,
    /// A signal or the time limit ended a tool.
    Killed,
    /// An output cannot be compared, or the converted model cannot be loaded.
    Unknown,
}

impl Outcome {
    pub const ALL: [Self; 6] = [
        Self::Agreed,
        Self::Disagreed,
        Self::Unstable,
        Self::Rejected,
        Self::Killed,
        Self::Unknown,
    ];

    pub fn name(self) -> &'static str {
        ["agreed", "disagreed", "unstable", "rejected", "killed", "unknown"][self as usize]
    }
}

#[derive(Serialize)]
pub struct Mutant {
    pub number: usize,
    pub outcome: Outcome,
    pub strategy: Option<&'static str>,
    pub attribution: Option<Attribution>,
    pub reason: Option<String>,
    /// Where its files are kept. Those of a mutant that agreed or was rejected are not.
    pub folder: Option<PathBuf>,
    pub manifest: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Mutants {
    pub seed: u64,
    pub counts: BTreeMap<Outcome, usize>,
    pub results: Vec<Mutant>,
    /// The error after which no further mutant was started.
    pub stopped_by: Option<String>,
}

impl Mutants {
    /// Why they cannot be said to match, though none disagreed.
    pub(super) fn doubt(&self) -> Option<String> {
        let unjudged = [Outcome::Unstable, Outcome::Killed, Outcome::Unknown];
        let unjudged: usize = unjudged.iter().map(|outcome| self.counts[outcome]).sum();
        match (&self.stopped_by, self.counts[&Outcome::Agreed], unjudged) {
            (Some(error), ..) => Some(error.clone()),
            (_, 0, _) => Some("no mutant gave three outputs that could be judged".into()),
            (_, _, 0) => None,
            _ => Some(format!("{unjudged} of the mutants could not be judged")),
        }
    }
}

pub struct Parent {
    bytes: Mapped,
    format: &'static dyn Format,
    file_name: PathBuf,
}

impl Parent {
    /// Refuses a model that has no valid mutants, before any tool has run.
    pub fn open(model: &Model) -> Result<Self, WorkflowError> {
        let (bytes, name) = (Mapped::open(&model.path)?, model.path.to_string_lossy());
        let refused = |why: &str| WorkflowError::Refused(format!("cannot mutate {name}: {why}"));
        if model.files.len() > 1 {
            return Err(refused("it has model_files, and a mutant is one file"));
        }
        let format = crucible_formats::detect_file(&name, &bytes)
            .ok_or_else(|| refused("its format is unknown"))?;
        let problems = format.parse(&bytes).map_err(|it| refused(&it.to_string()))?.problems();
        if let Some(problem) = problems.first() {
            return Err(refused(problem));
        }
        Ok(Self { bytes, format, file_name: model.path.file_name().unwrap_or_default().into() })
    }

    /// One edit only: each further one is another chance that no runtime takes the model.
    fn mutant(&self, seed: u64) -> Option<(Vec<u8>, &'static str)> {
        let (mut rng, mut bytes) = (Rng::with_seed(seed), Vec::new());
        let mut mutation = Mutation::new(&mut rng, self.bytes.len() + GROWTH);
        let document = self.format.parse(&self.bytes).ok()?;
        let chooser = Chooser::new(self.format, true);
        let strategy = (0..ATTEMPTS).find_map(|_| {
            let strategy = *chooser.choose(mutation.rng).first()?;
            document.mutate(&[strategy], &mut mutation, &mut bytes).ok().map(|_| strategy)
        })?;
        Some((bytes, self.format.strategies()[strategy].name))
    }
}

pub fn run(
    job: &Job,
    pipeline: &Pipeline<'_>,
    parent: &Parent,
    out: &Path,
    status: &dyn Status,
) -> Mutants {
    let mut rng = Rng::with_seed(job.seed);
    let seeds: Vec<_> = (0..job.mutants).map(|number| (number, rng.u64(..))).collect();
    let one = |number: usize, seed| -> Result<Mutant, WorkflowError> {
        status.step(&format!("mutant {} of {}", number + 1, job.mutants));
        let mut mutant = Mutant {
            number,
            outcome: Outcome::Rejected,
            strategy: None,
            attribution: None,
            reason: Some("no strategy applied".into()),
            folder: None,
            manifest: None,
        };
        let Some((bytes, strategy)) = parent.mutant(seed) else { return Ok(mutant) };
        let folder = out.join(format!("mutants/{number:06}"));
        let path = folder.join("model").join(&parent.file_name);
        store::write(&path, bytes)?;
        let model = Model { files: vec![Bound::of(&path)?], path };
        mutant.strategy = Some(strategy);
        (mutant.outcome, mutant.attribution, mutant.reason) = examine(pipeline, &model, &folder)?;
        if matches!(mutant.outcome, Outcome::Agreed | Outcome::Rejected) {
            std::fs::remove_dir_all(&folder).map_err(StoreError::writing(&folder))?;
        } else {
            mutant.manifest = Some(folder.join(MANIFEST)).filter(|it| it.exists());
            mutant.folder = Some(folder);
        }
        Ok(mutant)
    };
    let error = OnceLock::new();
    let results = parallel_map(&seeds, job.jobs, |&(number, seed)| {
        let done = error.get().is_none().then(|| one(number, seed))?;
        done.map_err(|cause| error.set(cause.to_string())).ok()
    });
    let results: Vec<_> = results.into_iter().flatten().collect();
    let count = |kind| (kind, results.iter().filter(|it| it.outcome == kind).count());
    let counts = Outcome::ALL.map(count).into();
    Mutants { seed: job.seed, counts, results, stopped_by: error.into_inner() }
}

type Judged = (Outcome, Option<Attribution>, Option<String>);

fn examine(pipeline: &Pipeline<'_>, model: &Model, folder: &Path) -> Result<Judged, WorkflowError> {
    let loaded = match pipeline.load(model, folder, &|_| {})? {
        Ok(loaded) => loaded,
        Err(failure) => return Ok(failed(&failure)),
    };
    let pass = match pipeline.convert(model, loaded.clone(), folder, &|_| {})? {
        Ok(pass) => pass,
        // Two outputs are there all the same.
        Err(failure) => {
            let diff = pipeline.compare(loaded.each_ref());
            if diff.verdict != Verdict::Diverged {
                return Ok(failed(&failure));
            }
            let runs = [(Role::Reference, model, &loaded[0]), (Role::Direct, model, &loaded[1])];
            let why =
                format!("reference and direct differ, and {} {}", failure.role, failure.cause);
            return Ok(match pipeline.instability(runs, folder)? {
                None => (Outcome::Disagreed, None, Some(why)),
                reason => (Outcome::Unstable, None, reason),
            });
        }
    };
    let roundtrip = pipeline.judge(model, &pass, pipeline.policy_among_tools(), folder)?;
    Ok(match roundtrip.verdict {
        Verdict::Match => (Outcome::Agreed, None, None),
        Verdict::Unknown => (Outcome::Unknown, None, roundtrip.reason),
        Verdict::Diverged => match pipeline.instability(pass.runtimes(model), folder)? {
            None => (Outcome::Disagreed, roundtrip.attribution, None),
            reason => (Outcome::Unstable, None, reason),
        },
    })
}

fn failed(failure: &Failure) -> Judged {
    let outcome = match failure.role {
        _ if failure.was_killed => Outcome::Killed,
        // The converter took the model, and wrote what cannot be loaded.
        Role::Reloaded => Outcome::Unknown,
        _ => Outcome::Rejected,
    };
    let last = failure.output.iter().rfind(|line| !line.trim().is_empty());
    let said = last.map(|line| format!(": {line:.300}")).unwrap_or_default();
    (outcome, None, Some(format!("{} {}{said}", failure.role, failure.cause)))
}
