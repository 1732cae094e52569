//! Many pairs of files, each with its own hashes, policy and limits.

use crate::{
    CEILING_BYTES, Names, Request, ValuesError, diff,
    file::TensorFile,
    manifest::{self, Bound, CEILING_TOTAL_BYTES, Limits, within},
    parallel_map,
};
use crucible_evidence::{
    Sha256,
    store::{self, SCHEMA_VERSION},
    values::{Diff, Policy, Verdict},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

const MAX_PAIRS: u64 = 100_000;

/// The pairs of files that `crucible value-matrix` compares.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[schemars(range(min = 1, max = SCHEMA_VERSION))]
    schema_version: u32,
    /// The most that all files may hold between them, unpacked.
    #[serde(default = "default_total")]
    #[schemars(range(max = CEILING_TOTAL_BYTES))]
    max_total_bytes: u64,
    #[schemars(length(min = 1, max = MAX_PAIRS))]
    pairs: Vec<Pair>,
}

fn default_total() -> u64 {
    1 << 40
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pair {
    /// What the results call it. By default, the reference's path.
    name: Option<String>,
    reference: Bound,
    candidate: Bound,
    #[serde(default)]
    policy: Policy,
    #[serde(default)]
    limits: Limits,
    /// From a tensor's name in the reference to its name in the candidate.
    #[serde(default, skip_serializing_if = "Names::is_empty")]
    names: Names,
}

#[derive(Serialize)]
pub struct Matrix {
    pub verdict: Verdict,
    /// Why no pair was read.
    pub reason: Option<String>,
    pub manifest_sha256: Option<Sha256>,
    pub counts: Counts,
    pub pairs: Vec<NamedDiff>,
}

#[derive(Default, Serialize)]
pub struct Counts {
    pub matched: usize,
    pub diverged: usize,
    pub unknown: usize,
}

#[derive(Serialize)]
pub struct NamedDiff {
    pub name: String,
    #[serde(flatten)]
    pub diff: Diff,
}

pub fn run(path: &Path, jobs: usize) -> Matrix {
    let (manifest_sha256, pairs, reason) = match compare(path, jobs) {
        Ok((sha256, pairs)) => (Some(sha256), pairs, None),
        Err(error) => (None, Vec::new(), Some(error.to_string())),
    };
    let verdicts = || pairs.iter().map(|pair| pair.diff.verdict);
    let [matched, diverged, unknown] = [Verdict::Match, Verdict::Diverged, Verdict::Unknown]
        .map(|kind| verdicts().filter(|&verdict| verdict == kind).count());
    let (verdict, counts) = (verdicts().max(), Counts { matched, diverged, unknown });
    Matrix { verdict: verdict.unwrap_or(Verdict::Unknown), reason, manifest_sha256, counts, pairs }
}

fn check_count(pairs: usize) -> Result<(), ValuesError> {
    if pairs == 0 {
        return Err(ValuesError::Refused("there is no pair to compare".into()));
    }
    within("the number of pairs", pairs as u64, MAX_PAIRS)
}

fn compare(path: &Path, jobs: usize) -> Result<(Sha256, Vec<NamedDiff>), ValuesError> {
    let (Manifest { max_total_bytes, pairs, .. }, sha256, folder) = manifest::load(path)?;
    check_count(pairs.len())?;
    within("max_total_bytes", max_total_bytes, CEILING_TOTAL_BYTES)?;
    pairs.iter().try_for_each(|it| within("max_bytes", it.limits.max_bytes, CEILING_BYTES))?;
    let sizes = parallel_map(&pairs, jobs, |pair| {
        [&pair.reference, &pair.candidate].map(|file| file.size(&folder))
    });
    let sized: Vec<_> = pairs.iter().zip(sizes).collect();
    // A file over its own limit is never read, so it adds no work.
    let to_read = sized
        .iter()
        .flat_map(|(pair, sizes)| sizes.iter().filter(|&&size| size <= pair.limits.max_bytes));
    let total: u64 = to_read.sum();
    within("the size of all files", total, max_total_bytes)?;
    // Each file may unpack to its share of the total, whatever the others turn out to hold.
    let share =
        |size: u64| u128::from(size) * u128::from(max_total_bytes) / u128::from(total.max(1));
    let diffs = parallel_map(&sized, jobs, |(pair, sizes)| {
        let (files, limit) = ([&pair.reference, &pair.candidate], pair.limits.max_bytes);
        let paths = files.map(|file| folder.join(&file.path));
        let diff = diff(&Request {
            paths: [&paths[0], &paths[1]],
            bound: Some(files.map(|file| file.sha256)),
            policy: pair.policy,
            names: &pair.names,
            max_bytes: sizes.map(|size| share(size).max(size.into()).min(limit.into()) as u64),
            draws: false,
        });
        let name = pair.name.clone().unwrap_or_else(|| files[0].path.display().to_string());
        NamedDiff { name, diff }
    });
    Ok((sha256, diffs))
}

/// Whether the name is that of a file of tensors.
pub fn holds_tensors(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["npy", "npz", "safetensors"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Two files are one pair. In two folders, the files of the same name are.
pub fn pair_up(sides: [&Path; 2]) -> Result<Vec<(String, [PathBuf; 2])>, ValuesError> {
    if !sides.iter().any(|side| side.is_dir()) {
        return Ok(vec![(sides[0].display().to_string(), sides.map(Into::into))]);
    }
    let [left, right] = sides.map(|folder| -> Result<BTreeSet<PathBuf>, ValuesError> {
        std::fs::read_dir(folder).map_err(store::StoreError::reading(folder))?;
        let files = store::files_below(folder)?.into_iter().filter(|file| holds_tensors(file));
        Ok(files.filter_map(|file| Some(file.strip_prefix(folder).ok()?.into())).collect())
    });
    let (left, right) = (left?, right?);
    if let Some(lone) = left.symmetric_difference(&right).next() {
        let holder = sides[usize::from(right.contains(lone))].display();
        return Err(ValuesError::Refused(format!("only {holder} has {}", lone.display())));
    }
    let pair = |name: PathBuf| (name.display().to_string(), sides.map(|side| side.join(&name)));
    Ok(left.into_iter().map(pair).collect())
}

/// The part of the map that applies to one shard of a model.
fn names_within(reference: &Path, names: &Names, limits: Limits) -> Names {
    let file = (!names.is_empty()).then(|| TensorFile::open(reference, limits.max_bytes));
    let tensors = file.into_iter().flatten().flat_map(|file| file.tensors);
    let mapped = |name: String| names.get(&name).map(|other| (name.clone(), other.clone()));
    tensors.filter_map(|tensor| mapped(tensor.header.name?)).collect()
}

/// Hashes the files, and writes a manifest in which every pair has the same settings.
pub fn write(
    path: &Path,
    pairs: &[(String, [PathBuf; 2])],
    (policy, limits, names): (Policy, Limits, &Names),
    jobs: usize,
) -> Result<(), ValuesError> {
    check_count(pairs.len())?;
    let folder = manifest::folder_for(path)?;
    let pairs = parallel_map(pairs, jobs, |(name, [reference, candidate])| {
        Ok(Pair {
            name: Some(name.clone()),
            reference: Bound::of(reference)?.relative_to(&folder),
            candidate: Bound::of(candidate)?.relative_to(&folder),
            policy,
            limits,
            names: names_within(reference, names, limits),
        })
    });
    let pairs: Vec<Pair> = pairs.into_iter().collect::<Result<_, ValuesError>>()?;
    let used: BTreeSet<_> = pairs.iter().flat_map(|pair| pair.names.keys()).collect();
    if let Some(name) = names.keys().find(|name| !used.contains(name)) {
        let why = format!("the map of names has {name:?}, which no reference has");
        return Err(ValuesError::Refused(why));
    }
    let max_total_bytes = default_total();
    manifest::save(path, &Manifest { schema_version: SCHEMA_VERSION, max_total_bytes, pairs })?;
    Ok(())
}
