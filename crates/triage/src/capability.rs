//! Whether the faults that a harness once detected are still detected. A capture is raw; a person
//! locks it; only then can a gate hold a build to it.

use crate::{TriageError, Verdict, read_input};
use crucible_evidence::{
    Admission, Class, Manifest, Observation, Sha256, Stable, observe,
    store::{self, StoreError},
};
use crucible_harness::{Execution, Replayer};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize)]
struct Capture {
    harness: String,
    captured_from: PathBuf,
    manifest: Option<Manifest>,
    #[serde(flatten)]
    execution: Execution,
}

#[derive(Debug, Serialize)]
pub struct Captured {
    pub id: String,
    pub input: PathBuf,
    /// False if an earlier capture was there, and was left as it is.
    pub stored: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lock {
    pub input: Sha256,
    /// The hash of the capture's file, as it was judged.
    pub capture: Sha256,
    pub locked_by: String,
    pub positive: bool,
    pub harness: String,
    pub class: Option<Class>,
    pub stable: Option<Stable>,
}

fn record_path(folder: &Path, kind: &str, id: &str) -> PathBuf {
    folder.join(kind).join(id).with_extension("json")
}

fn ids(folder: &Path, kind: &str) -> Result<Vec<String>, StoreError> {
    let files = store::files_below_if_any(&folder.join(kind))?;
    Ok(files.iter().filter_map(|file| Some(file.file_stem()?.to_str()?.into())).collect())
}

pub fn capture(
    replayer: &mut Replayer<'_>,
    input: &Path,
    folder: &Path,
) -> Result<Captured, TriageError> {
    let (target, bytes) = (replayer.target(), read_input(input)?);
    let id = Sha256::of_parts([Sha256::of(&bytes).to_string(), target.digest.to_string()]).short();
    let path = record_path(folder, "captures", &id);
    let stored = !path.exists();
    if stored {
        let execution = replayer.run(&bytes)?;
        store::write_input(&folder.join("inputs"), &bytes)?;
        let capture = Capture {
            harness: target.name.clone(),
            captured_from: input.into(),
            manifest: target.manifest.clone(),
            execution,
        };
        store::write_record(&path, &capture)?;
    }
    Ok(Captured { id, input: input.into(), stored })
}

/// A person's word that a capture shows a real fault (`positive`), or does not.
pub fn lock(folder: &Path, id: &str, by: &str, positive: bool) -> Result<Lock, TriageError> {
    let refuse = |why: String| Err(TriageError::Refused(why));
    if !ids(folder, "captures")?.iter().any(|known| known == id) {
        return Err(TriageError::NoSuchId {
            folder: folder.into(),
            what: "capture",
            id: id.into(),
        });
    }
    let (capture_path, lock_path) =
        (record_path(folder, "captures", id), record_path(folder, "locks", id));
    if lock_path.exists() {
        return refuse(format!(
            "{id} is locked already; to judge it again, remove {}",
            lock_path.display()
        ));
    }
    if by.trim().is_empty() {
        return refuse("a lock needs the name of the person who judged the capture".into());
    }
    let Capture { harness, manifest, execution: Execution { text, facts }, .. } =
        store::read_record(&capture_path)?;
    let observed = observe(
        Some(&Admission::new(facts.input, facts.binary, by)),
        &text,
        Some(&facts),
        manifest.as_ref(),
    );
    let fault = observed.finding();
    if positive && fault.is_none() {
        return refuse(format!(
            "{id} cannot be a positive; it is {}: {}",
            observed.observation, observed.reason
        ));
    }
    let lock = Lock {
        input: facts.input,
        capture: Sha256::of(store::read(&capture_path)?),
        locked_by: by.into(),
        positive,
        harness,
        class: fault.map(|fault| fault.class),
        stable: fault.map(|fault| fault.stable.clone()),
    };
    store::write_record(&lock_path, &lock)?;
    Ok(lock)
}

impl Lock {
    /// Its input and its capture, each with the hash that it had.
    fn files(&self, folder: &Path, id: &str) -> [(Sha256, PathBuf); 2] {
        let input = folder.join("inputs").join(self.input.to_string());
        [(self.input, input), (self.capture, record_path(folder, "captures", id))]
    }
}

pub fn locked_files(folder: &Path) -> Result<Vec<(Sha256, PathBuf)>, StoreError> {
    let mut files = Vec::new();
    for id in ids(folder, "locks")? {
        let lock: Lock = store::read_record(&record_path(folder, "locks", &id))?;
        files.extend(lock.files(folder, &id));
    }
    Ok(files)
}

#[derive(Debug, Serialize)]
pub struct Checked {
    pub id: String,
    pub verdict: Verdict,
    pub reason: String,
}

#[derive(Debug, Serialize)]
pub struct Receipt {
    pub verdict: Verdict,
    pub positives: Vec<Checked>,
    /// Captures that nobody has judged. They are no part of the verdict.
    pub unlocked: Vec<String>,
}

/// Replays every locked positive on the replayer's harness.
pub fn check(replayer: &mut Replayer<'_>, folder: &Path) -> Result<Receipt, TriageError> {
    folder.metadata().map_err(StoreError::reading(folder))?;
    let locked = ids(folder, "locks")?;
    let mut positives = Vec::new();
    for id in &locked {
        let checked = check_one(replayer, folder, id)
            .unwrap_or_else(|cause| Some((Verdict::CannotTell, format!("skipped: {cause}"))));
        positives.extend(checked.map(|(verdict, reason)| Checked {
            id: id.clone(),
            verdict,
            reason,
        }));
    }
    let mut unlocked = ids(folder, "captures")?;
    unlocked.retain(|id| locked.binary_search(id).is_err());
    let verdict =
        positives.iter().map(|checked| checked.verdict).max().unwrap_or(Verdict::CannotTell);
    Ok(Receipt { verdict, positives, unlocked })
}

fn check_one(
    replayer: &mut Replayer<'_>,
    folder: &Path,
    id: &str,
) -> Result<Option<(Verdict, String)>, TriageError> {
    let lock: Lock = store::read_record(&record_path(folder, "locks", id))?;
    if !lock.positive {
        return Ok(None);
    }
    let [(_, input), (_, capture)] = lock.files(folder, id);
    let cannot_tell = |why: &str| Ok(Some((Verdict::CannotTell, why.into())));
    let (Some(class), Some(stable)) =
        (lock.class, lock.stable.filter(|stable| !stable.as_str().is_empty()))
    else {
        return cannot_tell("its lock has no class or no Stable identity");
    };
    let input = read_input(&input)?;
    if Sha256::of(&input) != lock.input || Sha256::of(store::read(&capture)?) != lock.capture {
        return cannot_tell("its input or its capture has changed since it was locked");
    }
    let (_, _, observed) = replayer.examine(&input, &lock.locked_by)?;
    Ok(Some(match (observed.finding(), observed.observation) {
        (Some(fault), _) if fault.stable == stable => {
            (Verdict::Holds, format!("{class} is still detected"))
        }
        (Some(fault), _) => (
            Verdict::Fails,
            format!("{class} is lost: the input now shows {} ({})", fault.class, fault.stable),
        ),
        (None, Observation::Clean | Observation::Diagnostic) => {
            (Verdict::Fails, format!("{class} is lost: {}", observed.reason))
        }
        (None, observation) => {
            (Verdict::CannotTell, format!("its replay is {observation}: {}", observed.reason))
        }
    }))
}
