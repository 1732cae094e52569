//! Any program, started anew for each input by `runtime/hosted/command.c`.

use super::{Start, find_program};
use crate::{
    HarnessError, Settings,
    binary::{possible_preload, shared_libraries},
    build::runtime::COMMAND_HOST,
};
use crucible_evidence::store::StoreError;
use serde::{Deserialize, Serialize};
use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

/// An upgrade of what lies here makes no other target.
const SYSTEM_LIBRARIES: [&str; 2] = ["/usr/lib", "/usr/lib64"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Command {
    /// `@@` stands for the model's path. Without it, the model comes on standard input.
    pub run: Vec<String>,
    /// The exit codes by which it refuses a model.
    pub rejections: Vec<u8>,
}

impl Default for Command {
    fn default() -> Self {
        Self { run: Vec::new(), rejections: vec![1, 255] }
    }
}

fn is_shell(program: &Path) -> bool {
    let mut start = [0; 64];
    let read = File::open(program).and_then(|mut file| file.read(&mut start)).unwrap_or(0);
    let start = String::from_utf8_lossy(&start[..read]);
    let interpreter = start.strip_prefix("#!").and_then(|rest| rest.lines().next());
    let line = interpreter.unwrap_or(program.to_str().unwrap_or_default());
    line.split([' ', '/']).any(|word| ["sh", "bash", "dash", "zsh"].contains(&word))
}

impl Command {
    pub(super) fn start(&self, settings: &Settings, runtime: &Path) -> Result<Start, HarnessError> {
        let Some((name, arguments)) = self.run.split_first() else {
            return Err(HarnessError::Binding("`run` under [command] is empty".into()));
        };
        let program = find_program(Path::new(name))?;
        let program = program.canonicalize().map_err(StoreError::reading(&program))?;
        // The controls would be planted in the shell, and vouch for a program that they never reached.
        if !arguments.iter().any(|word| word.contains("@@")) && is_shell(&program) {
            let why = "a shell or its script must hand the model on by its path, with @@";
            return Err(HarnessError::Binding(why.into()));
        }
        let preload = settings.preload.map_or_else(|| possible_preload(&program), Ok)?;

        let is_file = |word: &&String| word.starts_with('/') && Path::new(word).is_file();
        let mut files: Vec<PathBuf> = arguments.iter().filter(is_file).map(Into::into).collect();
        // A wrapper's arguments, or `readable`, name the program that it runs.
        let programs = files.iter().chain(&settings.readable).chain([&program]);
        let libraries: Vec<_> = programs.flat_map(|file| shared_libraries(file)).collect();
        files.extend(libraries.into_iter().chain([program.clone()]));
        let is_own = |file: &&PathBuf| {
            **file == program || !SYSTEM_LIBRARIES.iter().any(|folder| file.starts_with(folder))
        };

        let codes: String = self.rejections.iter().map(|code| format!("{code},")).collect();
        let own = [format!(",{codes}"), preload.list(settings)?, program.display().to_string()];
        let words: Vec<_> = arguments.iter().filter(|word| !is_file(word)).collect();
        Ok(Start {
            program: runtime.join(COMMAND_HOST),
            name: COMMAND_HOST.into(),
            arguments: [&own[..], &self.run].concat(),
            code: files.iter().filter(is_own).cloned().collect(),
            readable: files,
            description: format!("{words:?} {codes}"),
            preload,
            // The host preloads into the command, and needs nothing itself.
            variables: vec![("LD_PRELOAD", String::new())],
        })
    }
}
