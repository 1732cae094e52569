//! A command line from the settings, and the files that it needs to see.

use crate::WorkflowError;
use crucible_evidence::store::StoreError;
use crucible_harness::installed_parts;
use crucible_values::manifest::located;
use std::path::{Path, PathBuf};

pub struct CommandLine {
    /// Absolute. A link is kept, because a virtual environment's Python goes by its own name.
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// The program, and each argument that is the path of a file.
    pub files: Vec<PathBuf>,
}

impl CommandLine {
    pub fn new(words: &[String], folder: &Path) -> Result<Self, WorkflowError> {
        let here = folder.to_string_lossy();
        let mut words = words.iter().map(|word| word.replace("{here}", &here));
        let name = words.next().ok_or(WorkflowError::Refused("a command is empty".into()))?;
        let found = match name.contains('/') {
            true => folder.join(&name),
            false => which::which(&name)
                .map_err(|_| WorkflowError::Refused(format!("{name} is not on PATH")))?,
        };
        found.metadata().map_err(StoreError::reading(&found))?;
        let program = located(&found)?;
        let (mut arguments, mut files) = (Vec::new(), vec![program.clone()]);
        for word in words {
            // Any other word may be a subcommand, or the name of an output.
            let is_path = arguments.is_empty() || word.contains('/');
            if is_path && folder.join(&word).is_file() {
                let file = located(&folder.join(&word))?;
                arguments.push(file.to_string_lossy().into());
                files.push(file);
            } else {
                arguments.push(word);
            }
        }
        Ok(Self { program, arguments, files })
    }

    /// The files, and the installation of a program that lies in a `bin` beside a `lib`.
    pub fn readable(&self) -> Vec<PathBuf> {
        let programs = [Some(self.program.clone()), self.program.canonicalize().ok()];
        let folders = programs.iter().flatten().filter_map(|program| program.parent());
        let prefixes = folders.filter(|it| it.ends_with("bin")).filter_map(Path::parent);
        let parts = prefixes.filter(|prefix| prefix.join("lib").is_dir()).flat_map(installed_parts);
        parts.chain(self.files.clone()).collect()
    }

    /// The arguments with their placeholders filled in.
    pub fn filled(&self, model: &Path, inputs: &[&Path], out: &Path) -> Vec<String> {
        let (model, out) = (model.to_string_lossy(), out.to_string_lossy());
        let fill = |word: &String| match word.as_str() {
            "{inputs}" => inputs.iter().map(|input| input.to_string_lossy().into()).collect(),
            _ => {
                let parts = word.split("{model}").map(|part| part.replace("{out}", &out));
                vec![parts.collect::<Vec<_>>().join(&model)]
            }
        };
        self.arguments.iter().flat_map(fill).collect()
    }
}
