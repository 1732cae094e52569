//! The valid input that a reproducer differs from least, field by field.

use crate::{Triage, TriageError, read_input};
use crucible_evidence::{
    findings::{FieldDifference, NearestValid},
    store,
};
use crucible_formats::{Field, Format, differences};
use crucible_harness::{Kind, Replayer};
use foldhash::{HashSet, fast::FixedState};
use std::{hash::BuildHasher, path::PathBuf, sync::OnceLock};

/// How many of the nearest candidates are run before giving up, on our harness and on another.
const TRIES: [usize; 2] = [400, 12];
/// Each is held against every fault, so a larger corpus is sampled.
const MOST_CANDIDATES: usize = 4096;
const LARGEST_CANDIDATE: u64 = 16 << 20;

enum Origin {
    File(PathBuf),
    Generated(Vec<u8>),
}

struct Candidate {
    origin: Origin,
    field_hashes: Vec<u64>,
    accepted: OnceLock<bool>,
}

/// Well-formed files. Whether the target takes one is found out when it is first needed.
pub(crate) struct ValidInputs(Vec<Candidate>);

fn fields(format: Option<&dyn Format>, bytes: &[u8], must_be_valid: bool) -> Option<Vec<Field>> {
    let document = format.or_else(|| crucible_formats::detect(bytes))?.parse(bytes).ok()?;
    (!must_be_valid || document.problems().is_empty()).then(|| document.fields())
}

fn hashes(fields: &[Field]) -> impl Iterator<Item = u64> {
    fields.iter().map(|field| FixedState::default().hash_one((&field.path, &field.value)))
}

impl ValidInputs {
    pub fn index(job: &Triage<'_>) -> Self {
        let candidate = |bytes: &[u8], origin| {
            let field_hashes = hashes(&fields(job.format, bytes, true)?).collect();
            Some(Candidate { origin, field_hashes, accepted: OnceLock::new() })
        };
        let small = job
            .valid_candidates
            .iter()
            .step_by(job.valid_candidates.len().div_ceil(MOST_CANDIDATES).max(1))
            .filter(|path| path.metadata().is_ok_and(|file| file.len() <= LARGEST_CANDIDATE));
        let files =
            small.filter_map(|path| candidate(&read_input(path).ok()?, Origin::File(path.clone())));
        let formats = job.format.as_ref().map_or(crucible_formats::all(), std::slice::from_ref);
        let seeds = formats.iter().flat_map(|format| format.generate());
        let generated =
            seeds.filter_map(|seed| candidate(&seed.bytes, Origin::Generated(seed.bytes.clone())));
        Self(files.chain(generated).collect())
    }

    pub fn nearest(
        &self,
        job: &Triage<'_>,
        replayer: &mut Replayer<'_>,
        input: &[u8],
    ) -> Result<Option<NearestValid>, TriageError> {
        let Some(own_fields) = fields(job.format, input, false) else { return Ok(None) };
        let own: HashSet<u64> = hashes(&own_fields).collect();
        let mut by_distance: Vec<&Candidate> =
            self.0.iter().filter(|candidate| candidate.accepted.get() != Some(&false)).collect();
        by_distance.sort_by_cached_key(|candidate| {
            let shared = candidate.field_hashes.iter().filter(|hash| own.contains(hash)).count();
            (own.len() + candidate.field_hashes.len()).saturating_sub(2 * shared)
        });
        for candidate in
            by_distance.into_iter().take(TRIES[usize::from(job.target.kind != Kind::Crucible)])
        {
            let bytes = match &candidate.origin {
                Origin::File(path) => read_input(path)?,
                Origin::Generated(bytes) => bytes.clone(),
            };
            let accepted = match candidate.accepted.get() {
                Some(known) => known,
                None => {
                    let accepted = replayer.takes(&bytes)?;
                    candidate.accepted.get_or_init(|| accepted)
                }
            };
            let Some(valid_fields) = fields(job.format, &bytes, false).filter(|_| *accepted) else {
                continue;
            };
            let path = match &candidate.origin {
                Origin::File(path) => path.clone(),
                Origin::Generated(_) => job
                    .out
                    .join("valid")
                    .join(store::write_input(&job.out.join("valid"), &bytes)?.to_string()),
            };
            let changes = differences(&valid_fields, &own_fields).into_iter();
            let differences = changes.map(|change| FieldDifference {
                path: change.path,
                before: change.before,
                after: change.after,
            });
            return Ok(Some(NearestValid { input: path, differences: differences.collect() }));
        }
        Ok(None)
    }
}
