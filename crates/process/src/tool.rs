//! Running a compiler or package client: trusted with the user's rights, but torn down like a target.

use crate::{Capture, ProcessError, Supervised, sandbox::Plan};
use crucible_evidence::Ending;
use std::{
    ffi::OsStr,
    io::{Read, Seek},
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

const KEPT_OUTPUT: usize = 8 << 10;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

pub struct Tool(Command);

impl Tool {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self(Command::new(program))
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(arguments);
        self
    }

    pub fn envs(
        mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        self.0.envs(variables);
        self
    }

    pub fn folder(mut self, folder: &Path) -> Self {
        self.0.current_dir(folder);
        self
    }

    /// Runs it to its end and gives its standard output.
    pub fn run(self) -> Result<String, ProcessError> {
        self.run_with_progress(&|_| {})
    }

    /// Like [`Self::run`], and shows `progress` the newest line of output now and then.
    pub fn run_with_progress(mut self, progress: &dyn Fn(&str)) -> Result<String, ProcessError> {
        let program = self.0.get_program().into();
        let mut log = tempfile::NamedTempFile::new()?;
        let (mut errors, writer) = Capture::new(KEPT_OUTPUT)?;
        self.0.stdin(Stdio::null()).stdout(log.reopen()?).stderr(writer);
        let mut process = Supervised::spawn(self.0, Plan::Open, None, || Ok(()))?;
        let mut output = Vec::new();
        let ending = loop {
            let ending = process.wait(std::slice::from_mut(&mut errors), PROGRESS_INTERVAL)?;
            let seen = log.stream_position()? as usize;
            log.read_to_end(&mut output)?;
            match ending {
                Some(ending) => break ending,
                None if crate::interrupted() => return Err(ProcessError::Interrupted),
                None => String::from_utf8_lossy(&output[seen..])
                    .lines()
                    .last()
                    .into_iter()
                    .for_each(progress),
            }
        };
        let how = match ending {
            Ending::Exited(0) => return Ok(String::from_utf8_lossy_owned(output)),
            Ending::Exited(code) => format!("exit code {code}"),
            _ => "killed".into(),
        };
        Err(ProcessError::Failed { program, how, output: errors.take().0.trim_end().into() })
    }
}
