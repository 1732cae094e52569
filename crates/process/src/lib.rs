//! The only code that starts a process: limits, isolation and teardown.

mod affinity;
mod capture;
pub mod forkserver;
mod launch;
mod loopback;
mod quota;
mod sandbox;
mod supervised;
mod tool;
mod warden;

pub use affinity::Core;
pub use capture::{Capture, wait_readable};
pub use launch::Launch;
pub use loopback::{Listener, Listening, MAX_CONNECTIONS};
pub use quota::SCRATCH_LIMIT;
pub use sandbox::Sandbox;
pub use supervised::{Finished, Supervised};
pub use tool::Tool;

use std::{io, path::PathBuf, sync::atomic::AtomicBool};

/// Set by the program's signal handler. Every wait in this crate ends soon after.
pub static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn interrupted() -> bool {
    INTERRUPTED.load(std::sync::atomic::Ordering::Relaxed)
}

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("cannot start {program}: {cause}")]
    Start { program: PathBuf, cause: io::Error },
    #[error("cannot supervise the target: {0}")]
    Supervise(#[from] io::Error),
    #[error(
        "this host cannot isolate a target (namespaces: {namespaces}; Landlock: {landlock}). \
         Pass --no-sandbox to run it with your own rights"
    )]
    NoSandbox { namespaces: String, landlock: String },
    #[error("{program} failed ({how}):\n{output}")]
    Failed { program: PathBuf, how: String, output: String },
    #[error("the input has {size} bytes, and a target takes at most {limit}")]
    InputTooLarge { size: u64, limit: u64 },
    #[error("interrupted")]
    Interrupted,
}

impl From<rustix::io::Errno> for ProcessError {
    fn from(errno: rustix::io::Errno) -> Self {
        Self::Supervise(errno.into())
    }
}
