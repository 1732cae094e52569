//! Holding a process tree until it is torn down.

use crate::{
    Capture, ProcessError, launch::scratch_in, quota::Quota, sandbox::Plan, wait_readable,
    warden::Warden,
};
use crucible_evidence::Ending;
use rustix::process::{Pid, PidfdFlags, pidfd_open};
use std::{
    ffi::CString,
    io::{self, PipeWriter, Write},
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::{
            ffi::OsStrExt,
            process::{CommandExt, ExitStatusExt},
        },
    },
    path::PathBuf,
    process::{Child, Command},
    time::{Duration, Instant},
};
use tempfile::TempDir;

pub struct Finished {
    pub ending: Ending,
    pub timed_out: bool,
    pub output: String,
    pub output_cut: bool,
    /// Still holds the scratch folder.
    pub process: Supervised,
}

/// A running process tree. Dropping it ends all of it.
pub struct Supervised {
    warden: Child,
    ended: OwnedFd,
    lifeline: PipeWriter,
    home: Option<(TempDir, Quota)>,
}

impl Supervised {
    /// `last_step` runs between `fork` and `exec`, and must not allocate.
    pub(crate) fn spawn(
        mut command: Command,
        plan: Plan,
        home: Option<(TempDir, Quota)>,
        last_step: impl Fn() -> io::Result<()> + Send + Sync + 'static,
    ) -> Result<Self, ProcessError> {
        let (watched, lifeline) = io::pipe()?;
        let scratch = home
            .as_ref()
            .and_then(|(home, _)| CString::new(home.path().as_os_str().as_bytes()).ok());
        let quota = home.as_ref().map(|(_, quota)| quota.clone());
        let mut warden =
            Warden { lifeline: watched.as_raw_fd(), scratch, quota, in_pid_namespace: false };
        // SAFETY: the closure and all that it calls make system calls only.
        unsafe {
            command.pre_exec(move || {
                // Ctrl-C reaches Crucible alone, which then decides how its targets end.
                rustix::process::setsid()?;
                warden.in_pid_namespace = plan.prepare()?;
                warden.fork_target()?;
                plan.enter()?;
                last_step()
            });
        }
        let program = PathBuf::from(command.get_program());
        let warden = command.spawn().map_err(|cause| ProcessError::Start { program, cause })?;
        let ended = pidfd_open(Pid::from_child(&warden), PidfdFlags::empty())?;
        Ok(Self { warden, ended, lifeline, home })
    }

    /// The root of the tree.
    pub(crate) fn id(&self) -> u32 {
        self.warden.id()
    }

    pub fn scratch(&self) -> Option<PathBuf> {
        self.home.as_ref().map(|(home, _)| scratch_in(home))
    }

    /// The warden looks only now and then; this looks now.
    pub(crate) fn passed_quota(&self) -> Option<i32> {
        self.home.as_ref()?.1.passed_by(Pid::from_child(&self.warden))
    }

    /// Waits for the end while draining `captures`. `None` means that it still runs.
    pub fn wait(&mut self, captures: &mut [Capture], time: Duration) -> io::Result<Option<Ending>> {
        if !wait_readable(self.ended.as_fd(), captures, Instant::now() + time)? {
            return Ok(None);
        }
        Ok(Some(ending(self.warden.wait()?)))
    }

    pub(crate) fn finish(
        mut self,
        mut capture: Capture,
        time: Duration,
    ) -> Result<Finished, ProcessError> {
        let ended = self.wait(std::slice::from_mut(&mut capture), time)?;
        self.stop();
        let timed_out = ended.is_none() && !crate::interrupted();
        let killed = if timed_out { Ending::Signalled(libc::SIGKILL) } else { Ending::Stopped };
        let (output, output_cut) = capture.take();
        Ok(Finished {
            ending: ended.unwrap_or(killed),
            timed_out,
            output,
            output_cut,
            process: self,
        })
    }

    /// Gives the tree's ending, which is SIGKILL if it still ran.
    pub fn stop(&mut self) -> Ending {
        // The warden may be gone already, and then there is nothing to ask.
        let _ = self.lifeline.write(&[0]);
        self.warden.wait().map_or(Ending::Stopped, ending)
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.stop();
    }
}

pub(crate) fn ending(status: std::process::ExitStatus) -> Ending {
    match (status.code(), status.signal()) {
        (Some(code), _) => Ending::Exited(code),
        (None, Some(signal)) => Ending::Signalled(signal),
        (None, None) => Ending::Stopped,
    }
}
