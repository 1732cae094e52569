//! Fixing an experiment's conditions, and holding later runs in its folder to them.

use super::{Experiment, refuse};
use crate::WorkflowError;
use crucible_evidence::{Sha256, experiment::Design, store};
use crucible_harness::{Purpose, Target, coverage::sweep};
use std::path::Path;

pub const FILE: &str = "experiment.json";

pub fn load(folder: &Path) -> Result<Design, WorkflowError> {
    match store::read_optional_record(&folder.join(FILE))? {
        Some(design) => Ok(design),
        None => {
            refuse(format!("{} holds no {FILE}: `experiment run` writes one", folder.display()))
        }
    }
}

/// The design in the experiment's folder, which is written if it is new.
pub fn establish(
    job: &Experiment<'_>,
    judge: &Target,
    seeds: &[Vec<u8>],
) -> Result<Design, WorkflowError> {
    let mut design = Design {
        harness: job.target.record(),
        judge: judge.digest,
        seeds: Sha256::of_set(seeds.iter().map(Sha256::of)),
        environment: environment(job.target),
        time_ms: job.search.time.as_millis() as u64,
        max_len: job.search.max_len,
        count_field: job.count_field.map(Into::into),
        seed_edges: 0,
    };
    if let Some(earlier) = store::read_optional_record::<Design>(&job.out.join(FILE))? {
        let differences = crate::differences(conditions(&earlier), conditions(&design));
        if differences.is_empty() {
            return Ok(earlier);
        }
        return refuse(format!(
            "{} holds an experiment under other conditions; choose another --out:{differences}",
            job.out.display()
        ));
    }
    let folder = job.out.join("seeds");
    let files =
        seeds.iter().map(|seed| Ok(folder.join(store::write_input(&folder, seed)?.to_string())));
    let files = files.collect::<Result<Vec<_>, WorkflowError>>()?;
    let edges = sweep(job.target, job.target.launch(&judge.binary)?, &files)?.edges;
    design.seed_edges = edges.last().copied().unwrap_or(0);
    store::write_record(&job.out.join(FILE), &design)?;
    Ok(design)
}

/// What each trial carries to show that it belongs to this design.
pub fn binding(design: &Design) -> Sha256 {
    let conditions = conditions(design).map(|(_, value)| value);
    Sha256::of_parts(conditions.into_iter().chain([design.seed_edges.to_string()]))
}

fn conditions(design: &Design) -> [(&'static str, String); 7] {
    [
        ("the harness binary", design.harness.binary.to_string()),
        ("the judge binary", design.judge.to_string()),
        ("the hash of the seeds", design.seeds.to_string()),
        ("the hash of the variables, limits and processor", design.environment.to_string()),
        ("--time", format!("{} ms", design.time_ms)),
        ("--max-len", design.max_len.to_string()),
        ("--count-field", design.count_field.clone().unwrap_or("not given".into())),
    ]
}

fn environment(target: &Target) -> Sha256 {
    let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let conditions = serde_json::json!([
        target.environment(Purpose::Campaign, ""),
        target.settings.limits.record(),
        target.sandbox.isolation(),
        processors.lines().find(|line| line.starts_with("model name")),
    ]);
    Sha256::of(conditions.to_string())
}
