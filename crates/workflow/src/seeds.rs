//! The inputs that a campaign starts from, and their format.

use crate::{Mapped, Status, WorkflowError, formats};
use crucible_evidence::{campaign::Control, store};
use crucible_formats::{Format, Seed};
use crucible_harness::{Target, controls};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Skipped files beyond this many are counted and not named.
const NAMED_SKIPS: usize = 10;

pub struct Seeds {
    pub format: Option<&'static dyn Format>,
    pub inputs: Vec<Vec<u8>>,
    /// False if they are guesses, because neither a format nor files were named.
    known_valid: bool,
}

/// Those that the harness names, if it names any.
fn named(target: &Target, mut seeds: Vec<Seed>) -> impl Iterator<Item = Vec<u8>> {
    let names = &target.settings.seeds;
    seeds.retain(|seed| names.is_empty() || names.iter().any(|name| name == seed.name));
    seeds.into_iter().map(|seed| seed.bytes)
}

/// The few generated files that the harness is sure to accept.
pub fn starters(target: &Target, format: &dyn Format) -> Vec<Vec<u8>> {
    let names_none = target.settings.seeds.is_empty();
    named(target, if names_none { format.starter_seeds() } else { format.generate() }).collect()
}

impl Seeds {
    /// The user's files if there are any, else the harness's and generated ones. The format is the
    /// harness's, else that of the files. Without files it may be the `likely` one.
    pub fn gather(
        target: &Target,
        likely: Option<&'static dyn Format>,
        files: Option<&Path>,
        max_len: usize,
        status: &dyn Status,
    ) -> Result<Self, WorkflowError> {
        let places = files.map_or_else(|| target.settings.seed_paths(), |files| vec![files.into()]);
        let (chosen, found) = (formats::of_target(target)?, files_in(&places)?);
        let format = chosen.or_else(|| prevailing_format(&found));
        let guessed = format.or(likely.filter(|_| found.is_empty()));
        let generated = guessed.map(Format::generate).unwrap_or_default();
        let known: Vec<_> = generated.iter().map(|it| it.name).collect();
        if let Some(name) =
            target.settings.seeds.iter().find(|name| !known.contains(&name.as_str()))
        {
            return Err(WorkflowError::Refused(format!(
                "harness.toml names the seed {name:?}, which its format does not generate ({})",
                known.join(", ")
            )));
        }
        let generated = named(target, generated).filter(|seed| seed.len() <= max_len);
        if !found.is_empty() {
            let mut seeds = Self::read(&found, format, max_len, status)?;
            seeds.inputs.extend(generated.filter(|_| files.is_none() && chosen.is_some()));
            return Ok(seeds);
        }
        let inputs: Vec<Vec<u8>> = match guessed {
            Some(_) => generated.collect(),
            None => vec![(0..64).take(max_len).collect(), vec![0]],
        };
        if inputs.is_empty() {
            return Err(WorkflowError::Refused(format!(
                "no generated seed fits in {max_len} bytes; raise --max-len"
            )));
        }
        Ok(Self { format: guessed, inputs, known_valid: guessed.is_some() })
    }

    fn read(
        files: &[PathBuf],
        format: Option<&'static dyn Format>,
        max_len: usize,
        status: &dyn Status,
    ) -> Result<Self, WorkflowError> {
        let (mut inputs, mut skipped) = (Vec::new(), Vec::new());
        for file in files {
            let bytes = Mapped::open(file)?;
            match fit(&bytes, format, max_len) {
                Ok(input) => {
                    if input.len() < bytes.len() {
                        status.note(&format!(
                            "{} was cut down from {} to {} bytes",
                            file.display(),
                            bytes.len(),
                            input.len()
                        ));
                    }
                    inputs.push(input);
                }
                Err(why) => skipped.push(format!("{}: {why}", file.display())),
            }
        }
        if skipped.len() > NAMED_SKIPS {
            let more = skipped.drain(NAMED_SKIPS..).count();
            skipped.push(format!("and {more} more"));
        }
        if inputs.is_empty() {
            return Err(WorkflowError::Refused(format!(
                "no seed can be used:\n  {}",
                skipped.join("\n  ")
            )));
        }
        skipped.iter().for_each(|why| status.note(&format!("seed left out: {why}")));
        // The controls try the first few, so the well-formed ones go there.
        let malformed = |input: &Vec<u8>| {
            format
                .and_then(|format| format.parse(input).ok())
                .is_some_and(|document| !document.problems().is_empty())
        };
        inputs.sort_by_cached_key(malformed);
        Ok(Self { format, inputs, known_valid: true })
    }

    /// Runs the harness's controls. A user's seeds may all be rejected, as vocabularies are by a
    /// model loader, so generated files stand behind them as valid inputs.
    pub fn run_controls(&self, target: &Target) -> Result<Vec<Control>, WorkflowError> {
        let generated = self.format.map(|format| starters(target, format)).unwrap_or_default();
        let own =
            self.inputs.iter().take(controls::SEEDS_TRIED.saturating_sub(generated.len()).max(1));
        let valid: Vec<&[u8]> = own.chain(&generated).map(Vec::as_slice).collect();
        let results = controls::run(target, &valid, self.known_valid)?;
        controls::require_passed(&results)?;
        Ok(results)
    }
}

fn files_in(places: &[PathBuf]) -> Result<Vec<PathBuf>, WorkflowError> {
    let mut files = Vec::new();
    for place in places {
        let found = store::files_below(place)?;
        if found.is_empty() {
            let advice = "put a model in it, or leave it out to use generated ones";
            return Err(WorkflowError::Refused(format!(
                "the seed folder {} is empty: {advice}",
                place.display()
            )));
        }
        files.extend(found);
    }
    Ok(files)
}

/// The format that most of the bytes are in, since a model's folder also holds notes and settings.
fn prevailing_format(files: &[PathBuf]) -> Option<&'static dyn Format> {
    let mut totals = BTreeMap::<&str, usize>::new();
    for file in files {
        let Ok(bytes) = Mapped::open(file) else { continue };
        let detected = crucible_formats::detect_file(&file.to_string_lossy(), &bytes);
        // A name alone, such as `.bin`, may point to a format that refuses the file.
        if let Some(format) = detected.filter(|format| format.parse(&bytes).is_ok()) {
            *totals.entry(format.name()).or_default() += bytes.len();
        }
    }
    let (name, _) = totals.into_iter().max_by_key(|&(_, total)| total)?;
    crucible_formats::by_name(name)
}

fn fit(bytes: &[u8], format: Option<&dyn Format>, max_len: usize) -> Result<Vec<u8>, String> {
    let document =
        format.map(|format| format.parse(bytes)).transpose().map_err(|cause| cause.to_string())?;
    let too_large = format!("its {} bytes pass --max-len ({max_len})", bytes.len());
    match document {
        _ if bytes.len() <= max_len => Ok(bytes.into()),
        Some(document) => {
            document.cut_down(max_len).map_err(|cause| format!("{too_large}, and {cause}"))
        }
        None => Err(format!("{too_large}, and without a format it cannot be cut down")),
    }
}
