//! Finding and reading the files that a user hands in.

use crate::TriageError;
use crucible_evidence::store::{self, StoreError};
use crucible_process::{ProcessError, forkserver::MAX_INPUT};
use foldhash::HashSet;
use std::path::{Path, PathBuf};

/// The inputs below `folder`. Of a fuzzer's whole output folder, only the crashes and hangs count.
pub fn crash_files(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let mut files = store::files_below(folder)?;
    let is_marker = |file: &&PathBuf| {
        file.ends_with("fuzzer_stats") || file.ends_with(crucible_evidence::campaign::FILE_NAME)
    };
    let outputs: HashSet<PathBuf> =
        files.iter().filter(is_marker).filter_map(|marker| Some(marker.parent()?.into())).collect();
    let is_other_output = |file: &Path| {
        let holds_crashes = |folder: &Path| {
            (folder.ends_with("crashes") || folder.ends_with("hangs"))
                && folder.parent().is_some_and(|output| outputs.contains(output))
        };
        file.ancestors().any(|it| outputs.contains(it)) && !file.ancestors().any(holds_crashes)
    };
    // AFL++ leaves a note among its crashes.
    files.retain(|file| !file.ends_with("README.txt") && !is_other_output(file));
    Ok(files)
}

/// Refuses a file that no target could take before reading any of it.
pub fn read_input(path: &Path) -> Result<Vec<u8>, TriageError> {
    let size = path.metadata().map_err(StoreError::reading(path))?.len();
    if size > MAX_INPUT as u64 {
        return Err(ProcessError::InputTooLarge { size, limit: MAX_INPUT as u64 }.into());
    }
    Ok(store::read(path)?)
}
