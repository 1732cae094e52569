//! What a target may see and do, and the two ways to enforce it.

mod landlock;
mod namespaces;
mod seccomp;

use crate::{Launch, ProcessError};
use crucible_evidence::{Ending, Isolation};
use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

const SYSTEM_PATHS: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/sys/devices/system/cpu",
];
const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/urandom"];

/// A way of isolating targets that has been seen to work on this host.
#[derive(Clone, Copy, Debug)]
pub struct Sandbox(Isolation);

impl Sandbox {
    /// Teardown and limits only.
    pub const NONE: Self = Self(Isolation::None);

    /// Prefers namespaces, whose teardown the kernel guarantees.
    pub fn detect() -> Result<Self, ProcessError> {
        Self::probe(Isolation::Namespaces).or_else(|namespaces| {
            Self::probe(Isolation::LandlockSeccomp)
                .map_err(|landlock| ProcessError::NoSandbox { namespaces, landlock })
        })
    }

    /// Runs a trivial program under `isolation`, or says why that fails.
    pub fn probe(isolation: Isolation) -> Result<Self, String> {
        let sandbox = Self(isolation);
        let run = Launch::new(Path::new("/bin/true"), sandbox)
            .and_then(|launch| launch.run(Duration::from_secs(20), 4096));
        match run {
            Ok(finished) if finished.ending == Ending::Exited(0) => Ok(sandbox),
            Ok(finished) => Err(format!("a trial program ended with {:?}", finished.ending)),
            Err(ProcessError::Start { cause, .. }) => Err(cause.to_string()),
            Err(error) => Err(error.to_string()),
        }
    }

    pub fn isolation(self) -> Isolation {
        self.0
    }

    /// Does all that needs allocation, before the fork. `staging` is an empty folder.
    pub(crate) fn plan(self, access: &Access, staging: &Path, listens: bool) -> io::Result<Plan> {
        let present = |paths: &[&str]| -> Vec<PathBuf> {
            paths.iter().map(PathBuf::from).filter(|path| path.exists()).collect()
        };
        let access = Access {
            readable: [present(SYSTEM_PATHS), access.readable.clone()].concat(),
            writable: [present(DEVICES), access.writable.clone()].concat(),
        };
        Ok(match self.0 {
            Isolation::None => Plan::Open,
            Isolation::Namespaces => Plan::Namespaces(
                namespaces::Plan::new(&access, staging)?,
                seccomp::filter(&[], listens)?,
            ),
            Isolation::LandlockSeccomp => Plan::Landlock(
                landlock::Plan::new(&access)?,
                seccomp::filter(landlock::UNGUARDED, listens)?,
            ),
        })
    }
}

/// Absolute paths of files and folders.
#[derive(Default)]
pub(crate) struct Access {
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

pub(crate) enum Plan {
    Open,
    Namespaces(namespaces::Plan, seccomp::Filter),
    Landlock(landlock::Plan, seccomp::Filter),
}

impl Plan {
    /// The warden's part. Says whether its children will be in a new PID namespace.
    pub fn prepare(&self) -> io::Result<bool> {
        match self {
            Self::Namespaces(plan, _) => plan.unshare().map(|()| true),
            _ => Ok(false),
        }
    }

    /// The target's part, just before `exec`.
    pub fn enter(&self) -> io::Result<()> {
        match self {
            Self::Open => Ok(()),
            Self::Namespaces(plan, filter) => plan.enter().and_then(|()| filter.apply()),
            Self::Landlock(plan, filter) => plan.enter().and_then(|()| filter.apply()),
        }
    }
}
