//! The catalogue's own programs, which run once as steps of a build.

use super::Progress;
use crate::{HarnessError, Python, cache::Slot, hosted};
use crucible_evidence::store::StoreError;
use crucible_process::Tool;
use std::{
    fs,
    path::{Path, PathBuf},
};

const IMPORT: &str = "import runpy, sys; sys.path[:0] = sys.argv[2:]; runpy.run_path(sys.argv[1])";

/// The folder that `write` has filled. It holds nothing else, so all of it can be seeds.
fn written(
    key: String,
    write: impl FnOnce(&Path) -> Result<(), HarnessError>,
) -> Result<PathBuf, HarnessError> {
    const FILES: &str = "files";
    let slot = Slot::open("written", FILES, [key])?.once(|slot| {
        let folder = slot.join(FILES);
        // What an interrupted writer left.
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).map_err(StoreError::writing(&folder))?;
        write(&folder)
    })?;
    Ok(slot.join(FILES))
}

/// What a C or C++ program writes into its working folder.
pub(super) fn written_by(program: &Path) -> Result<PathBuf, HarnessError> {
    written(format!("{program:?}"), |folder| {
        let program = Tool::new(program).envs([("ASAN_OPTIONS", "detect_leaks=0")]);
        program.folder(folder).run()?;
        Ok(())
    })
}

pub(super) fn written_by_python(python: &Python) -> Result<PathBuf, HarnessError> {
    written(format!("{python:?}"), |folder| hosted::write_seeds(python, folder))
}

/// Leaves compiled files for just the modules that the entry point uses. A target cannot write
/// them, and would compile each module again at every start.
pub(super) fn import_once(python: &Python, progress: Progress<'_>) -> Result<(), HarnessError> {
    let Python { interpreter, entry, path, .. } = python;
    Slot::open("written", "imported", [format!("{interpreter:?} {entry:?} {path:?}")])?.once(
        |folder| {
            progress("importing the runtime for the first time");
            Tool::new(interpreter)
                .folder(folder)
                .args(["-c", IMPORT])
                .arg(entry)
                .args(path)
                .run()?;
            Ok(())
        },
    )?;
    Ok(())
}
