//! Source paths as a repository knows them.

use std::path::{Component, Path, PathBuf};

/// `file` relative to `root` if it lies below it, and otherwise as it is.
pub fn relative(file: &Path, root: Option<&Path>) -> PathBuf {
    let file = tidy(file);
    root.and_then(|root| file.strip_prefix(tidy(root)).ok()).unwrap_or(&file).to_owned()
}

/// Resolves `.` and `..` without the file system, since the sources may be on another machine.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}
