//! One of the user's tools, run under supervision.

use super::{command::CommandLine, settings::Settings};
use crate::WorkflowError;
use crucible_evidence::{
    Ending,
    store::{self, StoreError},
};
use crucible_process::{Finished, Launch, Sandbox};
use crucible_values::{
    manifest::{Bound, located},
    matrix::holds_tensors,
    receipt::{Identity, Invocation, Role},
    roundtrip::Step,
};
use serde::Serialize;
use std::{
    path::{Path, PathBuf},
    time::Instant,
};

/// What a scratch folder may hold in all.
const FILES_OF_FULL_SIZE: u64 = 4;

const LOG_TAIL: usize = 12;

/// What a tool is given.
pub struct Model {
    /// What `{model}` stands for.
    pub path: PathBuf,
    pub files: Vec<Bound>,
}

/// Why a tool gave no output.
#[derive(Serialize)]
pub struct Failure {
    pub role: Role,
    /// A signal or the time limit ended it, and not its own decision.
    pub was_killed: bool,
    pub cause: String,
    /// The last lines that it printed.
    pub output: Vec<String>,
}

pub struct Tool<'a> {
    role: Role,
    settings: &'a Settings,
    sandbox: Sandbox,
    command: CommandLine,
    identity: Identity,
}

impl<'a> Tool<'a> {
    pub fn new(
        role: Role,
        settings: &'a Settings,
        sandbox: Sandbox,
    ) -> Result<Self, WorkflowError> {
        let own = settings.tool(role);
        let refused = |why: String| WorkflowError::Refused(format!("[{role}] {why}"));
        let command = CommandLine::new(&own.command, &settings.folder)
            .map_err(|cause| refused(cause.to_string()))?;
        // A command that ignores the model would agree on every mutant.
        for needed in ["{model}", "{out}"] {
            if !command.arguments.iter().any(|word| word.contains(needed)) {
                return Err(refused(format!("the command has no {needed}")));
            }
        }
        let mut identity = Identity::named(own.name.clone().unwrap_or(own.command[0].clone()));
        for file in &command.files {
            identity.files.insert(file.to_string_lossy().into(), Bound::of(file)?.sha256);
        }
        let inherited = settings.access.inherit.iter().filter(|it| std::env::var_os(it).is_some());
        identity.environment.extend(inherited.map(|name| (name.clone(), None)));
        let stated = settings.access.environment.iter().chain(&own.environment);
        identity.environment.extend(stated.map(|(name, it)| (name.clone(), Some(it.clone()))));
        let mut tool = Self { role, settings, sandbox, command, identity };
        if let Some(words) = &own.version {
            let command = CommandLine::new(words, &settings.folder)?;
            let finished = tool.finish(tool.launch(&command)?.args(&command.arguments))?;
            let output = finished.output.trim();
            if let Some(cause) = tool.bad_ending(&finished) {
                return Err(refused(format!("the version command {cause}:\n{output}")));
            }
            tool.identity.version = Some(output.into());
        }
        Ok(tool)
    }

    fn launch(&self, command: &CommandLine) -> Result<Launch, WorkflowError> {
        let Settings { folder, access, limits, .. } = self.settings;
        let existing = |path: &PathBuf| {
            let path = folder.join(path);
            path.metadata().map_err(StoreError::reading(&path)).and_then(|_| located(&path))
        };
        let variables = self.identity.environment.iter().filter_map(|(name, value)| {
            Some((name, value.as_ref().map(Into::into).or_else(|| std::env::var_os(name))?))
        });
        let mut launch = Launch::new(&command.program, self.sandbox)?
            .named(&command.program.to_string_lossy())
            .limited(limits.file.0, limits.memory.0)
            .scratch_limit(limits.file.0.saturating_mul(FILES_OF_FULL_SIZE))
            .envs(variables)
            .readable(command.readable())
            .readable(access.readable.iter().map(existing).collect::<Result<Vec<_>, _>>()?);
        for path in access.writable.iter().chain(&access.devices) {
            launch = launch.writable(&existing(path)?);
        }
        Ok(launch)
    }

    fn finish(&self, launch: Launch) -> Result<Finished, WorkflowError> {
        Ok(launch.run(self.settings.limits.time, self.settings.limits.output.0 as usize)?)
    }

    fn bad_ending(&self, finished: &Finished) -> Option<String> {
        Some(match finished.ending {
            _ if finished.timed_out => format!("ran longer than {:?}", self.settings.limits.time),
            Ending::Exited(0) => return None,
            Ending::Exited(code) => format!("exited with code {code}"),
            Ending::Signalled(signal) => format!("was killed by signal {signal}"),
            _ => "was stopped".into(),
        })
    }

    /// Runs it with a new folder, `out`, as its own. What it prints is kept beside that.
    pub fn run(
        &self,
        model: &Model,
        inputs: &[Bound],
        out: &Path,
    ) -> Result<Result<Step, Failure>, WorkflowError> {
        std::fs::create_dir_all(out).map_err(StoreError::writing(out))?;
        let input_paths: Vec<_> = inputs.iter().map(|input| input.path.as_path()).collect();
        let arguments = self.command.filled(&model.path, &input_paths, out);
        let files = model.files.iter().chain(inputs).map(|file| &file.path);
        let launch = self.launch(&self.command)?.args(&arguments).readable(files).writable(out);
        let started = Instant::now();
        let finished = self.finish(launch.readable([&model.path]))?;
        let seconds = started.elapsed().as_secs_f64();
        store::write(&out.with_extension("log"), &finished.output)?;
        let outputs = match self.bad_ending(&finished).map_or_else(|| self.outputs(out), Err) {
            Ok(files) => files.iter().map(|file| Bound::of(file)).collect::<Result<_, _>>()?,
            Err(cause) => {
                let lines: Vec<_> = finished.output.lines().map(String::from).collect();
                let output = lines[lines.len().saturating_sub(LOG_TAIL)..].into();
                let was_killed = !matches!(finished.ending, Ending::Exited(_));
                return Ok(Err(Failure { role: self.role, was_killed, cause, output }));
            }
        };
        let command = [vec![self.command.program.to_string_lossy().into()], arguments].concat();
        let isolation = self.sandbox.isolation();
        let invocation = Some(Invocation { command, exit_code: 0, seconds, isolation });
        Ok(Ok(Step { identity: self.identity.clone(), invocation, outputs }))
    }

    fn outputs(&self, out: &Path) -> Result<Vec<PathBuf>, String> {
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(out).sort_by_file_name() {
            let entry = entry.map_err(|cause| format!("left what cannot be read: {cause}"))?;
            match entry.file_type() {
                kind if kind.is_dir() => {}
                kind if kind.is_file() => files.push(entry.into_path()),
                // A link would make Crucible read a file that the sandbox hid from the tool.
                _ => return Err(format!("left {:?}, which is no regular file", entry.file_name())),
            }
        }
        if self.role == Role::Converter {
            return Some(files).filter(|it| !it.is_empty()).ok_or("wrote nothing to {out}".into());
        }
        files.retain(|file| holds_tensors(file));
        match files.len() {
            1 => Ok(files),
            count => {
                Err(format!("wrote {count} .npy, .npz or safetensors files to {{out}}, not 1"))
            }
        }
    }
}
