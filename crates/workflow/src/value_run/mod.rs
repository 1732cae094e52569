//! Running the user's converter and runtimes, and comparing what they compute.

mod command;
mod mutants;
mod pipeline;
mod settings;
mod tool;

pub use mutants::{Mutant, Mutants, Outcome};
pub use tool::Failure;

use crate::{Status, WorkflowError};
use crucible_evidence::{
    store::{self, StoreError},
    values::Verdict,
};
use crucible_process::Sandbox;
use crucible_values::{manifest::Bound, roundtrip::Roundtrip};
use mutants::Parent;
use pipeline::{MANIFEST, Pipeline};
use serde::Serialize;
use settings::Settings;
use std::path::{Path, PathBuf};
use tool::Model;

pub struct Job {
    pub settings: PathBuf,
    /// Takes the place of the model that the settings name.
    pub model: Option<PathBuf>,
    pub out: Option<PathBuf>,
    pub mutants: usize,
    pub seed: u64,
    pub jobs: usize,
    pub no_sandbox: bool,
}

#[derive(Serialize)]
pub struct Run {
    pub verdict: Verdict,
    /// Why the verdict is unknown.
    pub reason: Option<String>,
    pub out: PathBuf,
    /// The tool that did not take the model itself.
    pub failure: Option<Failure>,
    pub manifest: Option<PathBuf>,
    pub roundtrip: Option<Roundtrip>,
    pub mutants: Option<Mutants>,
}

pub fn run(job: &Job, status: &dyn Status) -> Result<Run, WorkflowError> {
    let settings = Settings::read(&job.settings)?;
    let model = source(job, &settings)?;
    let parent = (job.mutants > 0).then(|| Parent::open(&model)).transpose()?;
    let sandbox = if job.no_sandbox { Sandbox::NONE } else { Sandbox::detect()? };
    let pipeline = Pipeline::new(&settings, sandbox)?;
    let (out, _lock) = claim(job.out.clone())?;
    let mut run = Run {
        verdict: Verdict::Unknown,
        reason: None,
        out: out.clone(),
        failure: None,
        manifest: None,
        roundtrip: None,
        mutants: None,
    };
    match pipeline.run(&model, &out, &|role| status.step(&format!("{role} is running")))? {
        Err(failure) => {
            run.reason = Some(format!("{} {}", failure.role, failure.cause));
            run.failure = Some(failure);
        }
        Ok(pass) => {
            let mut roundtrip = pipeline.judge(&model, &pass, settings.policy, &out)?;
            // A runtime that differs from itself would be blamed for what is only noise.
            if roundtrip.verdict == Verdict::Diverged
                || roundtrip.verdict == Verdict::Match && parent.is_some()
            {
                status.step("checking that each runtime agrees with itself");
                if let reason @ Some(_) = pipeline.instability(pass.runtimes(&model), &out)? {
                    (roundtrip.verdict, roundtrip.attribution) = (Verdict::Unknown, None);
                    roundtrip.reason = reason;
                }
            }
            (run.verdict, run.reason) = (roundtrip.verdict, roundtrip.reason.clone());
            (run.manifest, run.roundtrip) = (Some(out.join(MANIFEST)), Some(roundtrip));
        }
    }
    if let (Some(parent), None) = (&parent, &run.reason) {
        let mutants = mutants::run(job, &pipeline, parent, &out, status);
        if mutants.counts[&Outcome::Disagreed] > 0 {
            run.verdict = Verdict::Diverged;
        } else if run.verdict == Verdict::Match {
            run.reason = mutants.doubt();
        }
        run.mutants = Some(mutants);
    }
    if run.reason.is_some() {
        run.verdict = Verdict::Unknown;
    }
    store::write_record(&out.join("run.json"), &run)?;
    Ok(run)
}

fn source(job: &Job, settings: &Settings) -> Result<Model, WorkflowError> {
    let named = settings.model.as_ref().map(|model| settings.folder.join(model));
    let path = job.model.clone().or(named).ok_or_else(|| {
        WorkflowError::Refused(
            "there is no model: name one in the settings, or pass --model".into(),
        )
    })?;
    if path.is_dir() {
        let path = path.canonicalize().map_err(StoreError::reading(&path))?;
        let files = store::files_below(&path)?;
        refuse_links_out_of(&path, &files, settings)?;
        let files = files.iter().map(|file| Bound::of(file)).collect::<Result<_, _>>()?;
        return Ok(Model { path, files });
    }
    let mut files = vec![Bound::of(&path)?];
    for file in &settings.model_files {
        files.push(Bound::of(&settings.folder.join(file))?);
    }
    Ok(Model { path: files[0].path.clone(), files })
}

/// The tools may read each of the model's files, so a downloaded link must not choose them.
fn refuse_links_out_of(
    folder: &Path,
    files: &[PathBuf],
    settings: &Settings,
) -> Result<(), WorkflowError> {
    let readable = settings.access.readable.iter().map(|path| settings.folder.join(path));
    let allowed: Vec<_> =
        readable.flat_map(|path| path.canonicalize()).chain([folder.into()]).collect();
    for file in files {
        let real = file.canonicalize().map_err(StoreError::reading(file))?;
        if !allowed.iter().any(|place| real.starts_with(place)) {
            return Err(WorkflowError::Refused(format!(
                "{} leads out of the model's folder, to {}; `readable` under [access] allows that",
                file.display(),
                real.display()
            )));
        }
    }
    Ok(())
}

/// A run never shares its folder, so no old output can pass for a new one, and none is lost.
fn claim(out: Option<PathBuf>) -> Result<(PathBuf, store::Lock), WorkflowError> {
    let numbered =
        (1..u32::MAX).map(|run| Path::new("crucible-out/value-run").join(run.to_string()));
    let out = out.or_else(|| numbered.into_iter().find(|it| !it.exists())).unwrap_or_default();
    if out.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        let why = format!("{} is not empty: choose another --out", out.display());
        return Err(WorkflowError::Refused(why));
    }
    let lock = store::lock(&out)?;
    Ok((out.canonicalize().map_err(StoreError::reading(&out))?, lock))
}
