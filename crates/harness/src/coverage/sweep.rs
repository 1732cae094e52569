//! Running a list of files in order on a libFuzzer binary, going on past those that crash.
//!
//! libFuzzer's merge does just that. It logs its work in a control file, and takes the order from
//! that file if it exists beforehand.

use crate::{HarnessError, Purpose, Target};
use crucible_evidence::{
    Ending,
    store::{self, StoreError},
};
use crucible_process::{Launch, ProcessError};
use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
    time::Duration,
};

/// For each file, on top of its own time limit: a crash means starting the binary again.
const RESTART_TIME: Duration = Duration::from_secs(10);
const KEPT_OUTPUT: usize = 4 << 10;

pub struct Sweep {
    /// For each file, the edges that it and those before it cover together.
    pub edges: Vec<u64>,
    /// How many files crashed or passed a limit. They add no edges.
    pub unfinished: usize,
}

/// `launch` starts a libFuzzer build of `target`.
pub fn sweep(target: &Target, launch: Launch, files: &[PathBuf]) -> Result<Sweep, HarnessError> {
    let mut listing = format!("{}\n0\n", files.len());
    let (mut folders, mut largest) = (BTreeSet::new(), 1);
    for file in files {
        let file = file.canonicalize().map_err(StoreError::reading(file))?;
        let name = file.to_str().filter(|name| !name.contains('\n')).ok_or_else(|| {
            HarnessError::Coverage(format!("libFuzzer cannot list the name {file:?}; rename it"))
        })?;
        listing.extend([name, "\n"]);
        largest = largest.max(file.metadata().map_err(StoreError::reading(&file))?.len());
        folders.extend(file.parent().map(Path::to_owned));
    }
    let scratch = launch.scratch();
    let control = scratch.join("control");
    store::write(&control, &listing)?;
    // libFuzzer wants two folders and a file in one of them, though the listing overrides both.
    store::write(&scratch.join("from/placeholder"), [0])?;
    std::fs::create_dir(scratch.join("into")).map_err(StoreError::writing(&scratch))?;

    let time = (target.settings.limits.time + RESTART_TIME) * (files.len() as u32 + 1);
    let finished = (launch.readable(folders).envs(target.environment(Purpose::Campaign, "")))
        .args(target.libfuzzer_limits())
        .args([format!("-max_len={largest}")])
        .args(["-detect_leaks=0", "-merge=1", "-merge_control_file=control", "into", "from"])
        .run(time, KEPT_OUTPUT)?;
    if crucible_process::interrupted() {
        return Err(ProcessError::Interrupted.into());
    }
    let log = String::from_utf8_lossy_owned(store::read(&control)?);
    let log = log.strip_prefix(&listing).filter(|_| finished.ending == Ending::Exited(0));
    log.map(read_log).filter(|sweep| sweep.edges.len() == files.len()).ok_or_else(|| {
        HarnessError::Coverage(format!("libFuzzer did not run every file:\n{}", finished.output))
    })
}

/// A file gets a line `STARTED index size`, and if it ends well, `COV index edge...`. A process
/// names each edge once, so after a restart they come again.
fn read_log(log: &str) -> Sweep {
    let (mut seen, mut edges, mut finished) = (HashSet::new(), Vec::new(), 0);
    for line in log.lines() {
        let mut words = line.split_ascii_whitespace();
        match (words.next(), edges.last_mut()) {
            (Some("STARTED"), _) => edges.push(seen.len() as u64),
            (Some("COV"), Some(total)) => {
                seen.extend(words.skip(1));
                *total = seen.len() as u64;
                finished += 1;
            }
            _ => {}
        }
    }
    Sweep { unfinished: edges.len().saturating_sub(finished), edges }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_named_again_after_a_crash_count_once() {
        let log =
            "STARTED 0 9\nFT 0 70 71\nCOV 0 4 5\nSTARTED 1 9\nSTARTED 2 9\nFT 2 70\nCOV 2 4 5 6\n";
        let sweep = read_log(log);
        assert_eq!((sweep.edges, sweep.unfinished), (vec![2, 2, 3], 1));
    }
}
