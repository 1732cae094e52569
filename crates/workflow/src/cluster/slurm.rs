//! A job's shards as a Slurm job array.

use super::Submitted;
use crate::WorkflowError;
use crucible_evidence::store;
use crucible_process::Tool;
use std::path::{Path, PathBuf};

pub struct Slurm(PathBuf);

impl Slurm {
    pub fn find() -> Result<Self, WorkflowError> {
        which::which("sbatch").map(Self).map_err(|_| {
            let advice = "submit from a login node of Slurm, or choose another --scheduler";
            WorkflowError::Refused(format!("sbatch is not on PATH: {advice}"))
        })
    }

    /// `command` lacks only the shard's index. The script and the logs go into `folder`, and
    /// `options` win over Crucible's own. Gives Slurm's id of the array.
    pub fn submit(
        &self,
        Submitted { job, wanted }: &Submitted,
        command: &str,
        folder: &Path,
        options: &[String],
    ) -> Result<String, WorkflowError> {
        let script = folder.join("shard.sh");
        store::write(&script, format!("#!/bin/sh\nexec {command} \"$SLURM_ARRAY_TASK_ID\"\n"))?;
        let printed = Tool::new(&self.0)
            .folder(folder)
            .args(["--parsable", "--requeue", "--nodes=1", "--ntasks=1"])
            // An array that is submitted again waits for the first, so no shard runs twice at once.
            .arg(format!("--job-name=crucible-{}", job.id().short()))
            .arg("--dependency=singleton")
            .args(["--output=shard-%a.log", "--open-mode=append"])
            .arg(format!("--array={}", ranges(wanted)))
            .arg(format!("--cpus-per-task={}", job.jobs))
            .arg(format!("--time={}", job.time_allowed().as_secs().div_ceil(60)))
            .args(options)
            .arg(&script)
            .run()?;
        Ok(printed.trim().split(';').next().unwrap_or_default().into())
    }
}

fn ranges(indexes: &[u16]) -> String {
    let runs = indexes.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}

#[test]
fn neighbouring_indexes_make_a_range() {
    assert_eq!(ranges(&[0, 1, 2, 5, 7, 8]), "0-2,5,7-8");
}
