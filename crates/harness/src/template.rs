//! The files that a user's own harness starts from.

use crate::HarnessError;
use crucible_evidence::store::{self, StoreError};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub enum Template<'a> {
    Cpp,
    Python,
    /// Its words, as they would be typed in the working folder.
    Command(&'a [String]),
}

/// Returns the path of the file to edit first.
pub fn write(folder: &Path, template: Template<'_>) -> Result<PathBuf, HarnessError> {
    let settings;
    let files = match template {
        Template::Cpp => vec![
            ("entry.cpp", include_str!("../template/entry.cpp")),
            ("harness.toml", include_str!("../template/harness.toml")),
        ],
        Template::Python => vec![
            ("load.py", include_str!("../template/load.py")),
            ("harness.toml", include_str!("../template/python.toml")),
        ],
        Template::Command(words) => {
            let run = words.iter().enumerate().map(|(at, word)| from_anywhere(word, at == 0));
            let run = toml::Value::from(run.collect::<Result<Vec<_>, _>>()?);
            settings =
                include_str!("../template/command.toml").replace("[\"RUN\"]", &run.to_string());
            vec![("harness.toml", settings.as_str())]
        }
    };
    if let Some(taken) = files.iter().map(|(name, _)| folder.join(name)).find(|path| path.exists())
    {
        return Err(HarnessError::Exists(taken));
    }
    for (name, text) in &files {
        store::write(&folder.join(name), text)?;
    }
    Ok(folder.join(files[0].0))
}

/// The command will run in another folder, so a word that names a file here is made absolute.
fn from_anywhere(word: &str, is_program: bool) -> Result<String, StoreError> {
    let path = Path::new(word);
    if !path.is_file() || is_program && !word.contains('/') {
        return Ok(word.into());
    }
    let parent = Path::new(".").join(path).with_file_name("");
    let parent = parent.canonicalize().map_err(StoreError::reading(path))?;
    Ok(parent.join(path.file_name().unwrap_or_default()).display().to_string())
}
