//! Starting a target in its sandbox.

use crate::{
    Capture, Finished, ProcessError, Sandbox, Supervised,
    loopback::Handover,
    quota::{Quota, SCRATCH_LIMIT},
    sandbox::Access,
};
use rustix::process::{Resource, Rlimit, setrlimit};
use std::{
    ffi::{CString, OsStr},
    fs, io,
    os::{
        fd::{AsRawFd, OwnedFd, RawFd},
        unix::{ffi::OsStrExt, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};
use tempfile::TempDir;

/// The largest file that a target may write.
const FILE_SIZE_LIMIT: u64 = 1 << 30;

/// A target about to start, with an empty environment and a scratch folder of its own.
pub struct Launch {
    command: Command,
    pub(crate) sandbox: Sandbox,
    pub(crate) handover: Option<Handover>,
    access: Access,
    passed: Vec<(OwnedFd, RawFd)>,
    limits: Vec<(Resource, u64)>,
    home: TempDir,
    scratch_limit: u64,
}

impl Launch {
    pub fn new(program: &Path, sandbox: Sandbox) -> Result<Self, ProcessError> {
        let cannot = |cause| ProcessError::Start { program: program.into(), cause };
        let program = program.canonicalize().map_err(cannot)?;
        // Loaders that take a path get a file per execution, so memory is the better place.
        let mut builder = tempfile::Builder::new();
        builder.prefix("crucible-");
        let home = builder.tempdir_in("/dev/shm").or_else(|_| builder.tempdir())?;
        let mut launch = Self {
            command: Command::new(&program),
            sandbox,
            handover: None,
            access: Access { readable: vec![program], writable: Vec::new() },
            passed: Vec::new(),
            limits: vec![(Resource::Core, 0), (Resource::Fsize, FILE_SIZE_LIMIT)],
            home,
            scratch_limit: SCRATCH_LIMIT,
        };
        let scratch = launch.scratch();
        fs::create_dir(&scratch)?;
        launch.command.env_clear().current_dir(&scratch);
        launch.command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        launch.access.writable.push(scratch.clone());
        Ok(launch
            .envs([("HOME", &scratch), ("TMPDIR", &scratch)])
            .envs([("PATH", "/usr/bin:/bin")]))
    }

    /// The target's working folder.
    pub fn scratch(&self) -> PathBuf {
        scratch_in(&self.home)
    }

    /// Sets the name that the target sees as its own.
    pub fn named(mut self, name: &str) -> Self {
        self.command.arg0(name);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn envs(
        mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        self.command.envs(variables);
        self
    }

    /// Lets the target read these absolute paths.
    pub fn readable(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.access.readable.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Lets the target write below this absolute path.
    pub fn writable(mut self, folder: &Path) -> Self {
        self.access.writable.push(folder.into());
        self
    }

    /// How much the target may add to what its scratch folder holds when it starts.
    pub fn scratch_limit(mut self, bytes: u64) -> Self {
        self.scratch_limit = bytes;
        self
    }

    /// Bounds each file that the target writes, and the private memory of each of its processes.
    /// A sanitizer's shadow memory would count, so this is for targets without one.
    pub fn limited(mut self, file_bytes: u64, memory_bytes: u64) -> Self {
        self.limits.retain(|(resource, _)| *resource != Resource::Fsize);
        self.limits.extend([(Resource::Fsize, file_bytes), (Resource::Data, memory_bytes)]);
        self
    }

    /// Gives the target `fd` under `number`, which must be above any that Crucible has open.
    pub(crate) fn pass(mut self, fd: impl Into<OwnedFd>, number: RawFd) -> Self {
        self.passed.push((fd.into(), number));
        self
    }

    /// Sends standard output and error to one capture.
    pub fn captured(mut self, limit: usize) -> io::Result<(Self, Capture)> {
        let capture = capture_output(&mut self.command, limit)?;
        Ok((self, capture))
    }

    pub fn spawn(mut self) -> Result<Supervised, ProcessError> {
        let staging = self.home.path().join("root");
        fs::create_dir(&staging)?;
        let plan = self.sandbox.plan(&self.access, &staging, self.handover.is_some())?;
        let scratch =
            CString::new(self.scratch().as_os_str().as_bytes()).map_err(io::Error::from)?;
        // Copies above every wanted number cannot be overwritten on their way there.
        let above = self.passed.iter().map(|(_, number)| number + 1).max().unwrap_or(0);
        for (fd, _) in &mut self.passed {
            *fd = rustix::io::fcntl_dupfd_cloexec(&*fd, above)?;
        }
        let (handover, limits) = (self.handover, self.limits);
        let (passed, quota) = (self.passed, Quota::new(scratch.clone(), self.scratch_limit)?);
        Supervised::spawn(self.command, plan, Some((self.home, quota)), move || {
            rustix::process::chdir(&*scratch)?;
            handover.iter().try_for_each(Handover::send)?;
            for &(resource, most) in &limits {
                let most = Some(
                    rustix::process::getrlimit(resource)
                        .maximum
                        .map_or(most, |hard| hard.min(most)),
                );
                setrlimit(resource, Rlimit { current: most, maximum: most })?;
            }
            // SAFETY: descriptors that Crucible itself inherited are marked to close on `exec`,
            // and `dup2` gives the passed ones numbers that nothing in this child uses.
            unsafe {
                libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
                for (fd, number) in &passed {
                    if libc::dup2(fd.as_raw_fd(), *number) < 0 {
                        return Err(io::Error::last_os_error());
                    }
                }
            }
            Ok(())
        })
    }

    /// Runs the target to its end, or for `time` at most.
    pub fn run(self, time: Duration, output_limit: usize) -> Result<Finished, ProcessError> {
        let (launch, capture) = self.captured(output_limit)?;
        launch.spawn()?.finish(capture, time)
    }
}

pub(crate) fn scratch_in(home: &TempDir) -> PathBuf {
    home.path().join("scratch")
}

fn capture_output(command: &mut Command, limit: usize) -> io::Result<Capture> {
    let (capture, writer) = Capture::new(limit)?;
    command.stdout(writer.try_clone()?).stderr(writer);
    Ok(capture)
}
