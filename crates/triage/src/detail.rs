//! What a maintainer gets for each Exact identity: a reproducer, how reliable it is, a minimized
//! copy, the source line, and the fields that set it apart from a valid input.

use crate::{
    Triage, TriageError, examine::Specimen, minimize::minimize_fault, nearest::ValidInputs,
    parallel, read_input,
};
use crucible_evidence::{
    Isolation, Sha256, Stable,
    findings::{InputFile, TriageRecord, Variant},
    store,
};
use crucible_harness::{Replayer, Settings, Target};
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

const RUNS: u32 = 5;
/// Each run of a fault that ends at a limit takes seconds.
const RUNS_AT_A_LIMIT: u32 = 2;
pub const REPRODUCERS: &str = "reproducers";

pub fn reproduce_command(target: &Target, input: &Path) -> String {
    let input = std::path::absolute(input).unwrap_or(input.into());
    let mut words =
        vec!["crucible".into(), "replay".into(), target.name.clone(), input.display().to_string()];
    let built_with =
        target.build.as_ref().map_or(Settings::default().limits, |build| build.settings.limits);
    if target.settings.limits.time != built_with.time {
        words.push(format!("--timeout={}ms", target.settings.limits.time.as_millis()));
    }
    if target.sandbox.isolation() == Isolation::None {
        words.push("--no-sandbox".into());
    }
    // Quoting fails only on a NUL byte, which no path holds.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

pub fn reproducer_path(out: &Path, input: Sha256) -> PathBuf {
    out.join(REPRODUCERS).join(input.to_string())
}

/// Stores a reproducer in an output folder.
pub fn keep(out: &Path, bytes: &[u8]) -> Result<InputFile, TriageError> {
    let digest = store::write_input(&out.join(REPRODUCERS), bytes)?;
    Ok(InputFile::new(reproducer_path(out, digest), bytes))
}

pub(crate) fn variants(
    job: &Triage<'_>,
    specimens: Vec<Specimen>,
    earlier: Option<&TriageRecord>,
) -> Result<Vec<(Stable, Variant)>, TriageError> {
    if specimens.is_empty() {
        return Ok(Vec::new());
    }
    let valid = ValidInputs::index(job);
    let total = specimens.len();
    let share = job.minimize_time.mul_f64((job.jobs as f64 / total as f64).min(1.0));
    let known = earlier.iter().flat_map(|record| &record.findings).flat_map(|it| &it.variants);
    let minimized: BTreeMap<_, _> =
        known.filter_map(|it| Some((&it.exact, it.minimized.as_ref()?))).collect();
    let variants = Mutex::new(Vec::new());
    parallel::for_each(
        job.target,
        job.jobs,
        specimens.iter().enumerate(),
        |replayer, (index, specimen)| {
            (job.progress)(&format!("minimizing: {} of {total} faults", index + 1));
            let smallest = minimized.get(&specimen.fault.exact).copied();
            let variant = describe(job, replayer, specimen, &valid, smallest, share)?;
            variants.lock().push((specimen.fault.stable.clone(), variant));
            Ok(())
        },
    )?;
    let mut variants = variants.into_inner();
    variants.sort_by_key(|(_, variant)| (variant.site.line, variant.exact.clone()));
    Ok(variants)
}

fn describe(
    job: &Triage<'_>,
    replayer: &mut Replayer<'_>,
    specimen: &Specimen,
    valid: &ValidInputs,
    smallest_earlier: Option<&InputFile>,
    minimize_time: Duration,
) -> Result<Variant, TriageError> {
    let (fault, input) = (&specimen.fault, read_input(&specimen.input)?);
    let reproducer = keep(job.out, &input)?;
    let reproduce_command = reproduce_command(job.target, &reproducer.path);
    let mut variant = Variant { reproducer, reproduce_command, ..specimen.variant.clone() };

    let at_limit = fault.class.is_at_a_limit();
    variant.reproduction.runs = if at_limit { RUNS_AT_A_LIMIT } else { RUNS };
    for _ in 1..variant.reproduction.runs {
        variant.reproduction.reproduced += u32::from(replayer.reproduces(&input, &fault.exact)?);
    }
    if !at_limit && !minimize_time.is_zero() {
        let earlier = smallest_earlier
            .and_then(|file| read_input(&reproducer_path(job.out, file.sha256)).ok());
        let start = match earlier {
            Some(earlier)
                if earlier.len() < input.len()
                    && replayer.reproduces(&earlier, &fault.exact)? =>
            {
                earlier
            }
            _ => input.clone(),
        };
        let minimized =
            minimize_fault(replayer, job.format, &start, fault, Instant::now() + minimize_time)?;
        variant.minimized = (minimized.bytes.len() < input.len())
            .then(|| keep(job.out, &minimized.bytes))
            .transpose()?;
    }
    variant.nearest_valid = valid.nearest(job, replayer, &input)?;
    Ok(variant)
}
