//! Gate 3: whatever a hash locks is as it was.

use super::Tally;
use crate::WorkflowError;
use crucible_engine::CRASHES;
use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use crucible_triage::{REPRODUCERS, capability};
use std::path::{Path, PathBuf};

/// A file that is absent is gate 4's.
pub fn files_match(folder: &Path, tally: &mut Tally) -> Result<(), WorkflowError> {
    let mut locked = Vec::new();
    for shelf in [REPRODUCERS, CRASHES] {
        let files = store::files_below_if_any(&folder.join(shelf))?.into_iter();
        locked.extend(files.filter_map(|it| Some((it.file_name()?.to_str()?.parse().ok()?, it))));
    }
    for list in lists(folder)? {
        let entries = entries(&list)?.into_iter().filter_map(|(_, entry)| entry);
        locked.extend(entries.filter(|(_, file)| file.is_file()));
    }
    locked.extend(capability::locked_files(folder)?);
    for (hash, file) in locked {
        tally.check(Sha256::of_file(&file).is_ok_and(|found| found == hash), || {
            format!("{} no longer has the hash {hash}", file.display())
        });
    }
    Ok(())
}

/// The lists that a team keeps in the folder with `sha256sum`.
pub fn lists(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let is_list = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name == "sha256sums" || name.ends_with(".sha256")
    };
    Ok(store::files_below(folder)?.into_iter().filter(is_list).collect())
}

/// A line's number, and what it says if it is well formed.
type Line = (usize, Option<(Sha256, PathBuf)>);

pub fn entries(list: &Path) -> Result<Vec<Line>, StoreError> {
    let entry = |line: &str| {
        let (hash, name) = line.split_once(' ')?;
        Some((hash.parse().ok()?, list.parent()?.join(name.strip_prefix([' ', '*'])?)))
    };
    let text = store::read_text(list)?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    Ok(lines.map(|(number, line)| (number, entry(line))).collect())
}
