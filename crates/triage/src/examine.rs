//! From a pile of files to findings: every file is executed, and grouped by what it shows.

use crate::{
    TriageError,
    decisions::Decisions,
    detail, parallel, read_input,
    regress::{AdmissionManifest, Entry},
};
use crucible_evidence::{
    Admission, Exact, Fault, Observation, Sha256, Stable,
    campaign::Control,
    findings::{self, Finding, InputFile, OtherInput, TriageRecord, Variant},
    store,
};
use crucible_formats::Format;
use crucible_harness::{Replayer, Target, build::Progress};
use parking_lot::Mutex;
use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    time::Duration,
};

#[derive(Clone, Copy)]
pub struct Triage<'a> {
    pub target: &'a Target,
    /// Each input's own format is detected where this is `None`.
    pub format: Option<&'static dyn Format>,
    pub inputs: &'a [PathBuf],
    /// Files among which the nearest valid input is sought, besides the generated ones.
    pub valid_candidates: &'a [PathBuf],
    pub out: &'a Path,
    /// The results of the harness's controls, for the record.
    pub controls: &'a [Control],
    pub jobs: usize,
    /// For all reproducers together.
    pub minimize_time: Duration,
    /// Who admits the inputs. With `None`, only those that `out` has an admission for are judged.
    pub admitted_by: Option<&'a str>,
    pub progress: Progress<'a>,
}

/// The smallest input seen with one Exact identity.
pub(crate) struct Specimen {
    pub input: PathBuf,
    pub size: usize,
    pub fault: Fault,
    pub variant: Variant,
}

struct Tally {
    record: TriageRecord,
    findings: BTreeMap<Stable, Finding>,
    specimens: BTreeMap<Exact, Specimen>,
    entries: BTreeMap<Sha256, Entry>,
    examined: usize,
}

/// Fails now for a record that would make a later triage into `out` fail.
pub fn check_records(out: &Path) -> Result<(), store::StoreError> {
    Decisions::load(out)?;
    AdmissionManifest::load(out)?;
    store::read_optional_record::<TriageRecord>(&out.join(findings::FILE_NAME)).map(drop)
}

/// Writes `findings.json`, the admission manifest and the evidence behind both into `job.out`.
pub fn triage(job: &Triage<'_>) -> Result<TriageRecord, TriageError> {
    let decisions = Decisions::load(job.out)?;
    let earlier = store::read_optional_record::<TriageRecord>(&job.out.join(findings::FILE_NAME))?;
    let source_root = job.target.build.as_ref().map(|build| build.source_root.clone());
    let tally = Mutex::new(Tally {
        record: TriageRecord::new(job.target.record(), source_root),
        findings: BTreeMap::new(),
        specimens: BTreeMap::new(),
        entries: BTreeMap::new(),
        examined: 0,
    });
    let examine_all = |inputs: &[PathBuf]| {
        parallel::for_each(job.target, job.jobs, by_content(inputs).iter(), |replayer, copies| {
            examine(job, replayer, copies, &tally)
        })
    };
    examine_all(job.inputs)?;
    // A second triage into the same folder must not make the first one's findings vanish unseen.
    let seen: HashSet<Sha256> = tally.lock().entries.keys().copied().collect();
    let carried =
        earlier.iter().flat_map(|record| &record.findings).flat_map(|finding| &finding.variants);
    let carried = carried.filter(|variant| !seen.contains(&variant.reproducer.sha256));
    examine_all(
        &carried
            .map(|variant| detail::reproducer_path(job.out, variant.reproducer.sha256))
            .collect::<Vec<_>>(),
    )?;

    let Tally { mut record, mut findings, specimens, entries, .. } = tally.into_inner();
    for (stable, variant) in
        detail::variants(job, specimens.into_values().collect(), earlier.as_ref())?
    {
        findings.entry(stable).and_modify(|finding| finding.add_variant(variant));
    }
    record.controls = job.controls.into();
    record.findings = findings.into_values().collect();
    for finding in &mut record.findings {
        finding.inputs.sort();
        finding.site = finding.variants.first().map_or(&finding.site, |first| &first.site).clone();
    }
    record.other_inputs.sort_by(|a, b| a.path.cmp(&b.path));
    record.sort();
    decisions.apply(&mut record);
    AdmissionManifest { entries: entries.into_values().collect() }.save(job.out)?;
    store::write_record(&job.out.join(findings::FILE_NAME), &record)?;
    Ok(record)
}

/// Files with the same bytes share one run, since the manifest holds one for each hash.
fn by_content(inputs: &[PathBuf]) -> Vec<Vec<&Path>> {
    let mut groups = BTreeMap::<_, Vec<&Path>>::new();
    for path in inputs {
        groups.entry(read_input(path).map(Sha256::of).or(Err(path))).or_default().push(path);
    }
    groups.into_values().collect()
}

fn examine(
    job: &Triage<'_>,
    replayer: &mut Replayer<'_>,
    copies: &[&Path],
    tally: &Mutex<Tally>,
) -> Result<(), TriageError> {
    let set_aside = |observation, reason: String| {
        let record = &mut tally.lock().record;
        for &path in copies {
            record.counts.add(observation);
            let (path, reason) = (path.into(), reason.clone());
            record.other_inputs.push(OtherInput { path, observation, reason });
        }
        Ok(())
    };
    let path = copies[0];
    let input = match read_input(path) {
        Ok(input) => input,
        Err(cause) => return set_aside(Observation::Incomplete, cause.to_string()),
    };
    let admitted_by = match job.admitted_by {
        Some(command) => Some(command.to_owned()),
        // After a rebuild, a campaign admits its own earlier crashes for the new binary.
        None => {
            Admission::load_any(job.out, Sha256::of(&input))?.map(|earlier| earlier.admitted_by)
        }
    };
    let Some(admitted_by) = admitted_by else {
        return set_aside(
            Observation::Unknown,
            "the campaign did not admit this file; hand it to `crucible triage`".into(),
        );
    };
    let (admission, execution, observed) = replayer.examine(&input, &admitted_by)?;
    admission.save_in(job.out)?;
    let entry = Entry::bank(job.out, &execution, &observed, job.target.manifest.clone())?;

    let examined = {
        let mut tally = tally.lock();
        tally.entries.insert(admission.input, entry);
        tally.examined += copies.len();
        tally.examined
    };
    (job.progress)(&format!("replaying: {examined} of {} inputs", job.inputs.len().max(examined)));
    let Some(fault) = observed.finding() else {
        return set_aside(observed.observation, observed.reason);
    };

    let mut tally = tally.lock();
    copies.iter().for_each(|_| tally.record.counts.add(observed.observation));
    let finding = (tally.findings.entry(fault.stable.clone()))
        .or_insert_with(|| Finding::new(fault, observed.observation, job.target.settings.tier));
    finding.observation = finding.observation.min(observed.observation);
    finding.inputs.extend(copies.iter().map(PathBuf::from));
    if tally
        .specimens
        .get(&fault.exact)
        .is_none_or(|best| (input.len(), path) < (best.size, &best.input))
    {
        let variant =
            Variant::new(fault, &execution.text, InputFile::new(path, &input), String::new());
        let specimen =
            Specimen { input: path.into(), size: input.len(), fault: fault.clone(), variant };
        tally.specimens.insert(fault.exact.clone(), specimen);
    }
    Ok(())
}
