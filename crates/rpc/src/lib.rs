//! ggml-rpc: the wire profile, a typed client, stateful checks and sequence mutation.
//!
//! The client reaches only a server that [`Server`] launched. Nothing here takes an address.

pub mod checks;
mod client;
pub mod compare;
pub mod fuzz;
mod graph;
mod message;
mod oracle;
mod play;
mod profile;
mod script;
mod sequence;
mod server;
mod text;
mod transcript;
mod view;

pub use profile::Profile;
pub use script::Script;
pub use sequence::{Marker, Sequence};
pub use server::{HARNESS, Launching, Server};
pub use transcript::{Answer, Overlap, Played, StepResult, Transcript};

use crucible_evidence::{Sha256, store::StoreError};
use crucible_harness::HarnessError;
use crucible_process::ProcessError;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum RpcError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Harness(#[from] HarnessError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("{path} gives no wire profile: {why}")]
    NoProfile { path: PathBuf, why: String },
    #[error(
        "{path} is the profile of another build ({}), and this one is {}. `crucible rpc profile` derives its own",
        .profile.short(), .build.short()
    )]
    OtherBuild { path: PathBuf, profile: Sha256, build: Sha256 },
    #[error("the profile is of protocol {profile}, and the server's handshake says {server}")]
    OtherVersion { profile: String, server: String },
    #[error("line {line}: {why}")]
    Sequence { line: usize, why: String },
    #[error("port {0} has a listener that is not the server's, so nothing was sent to it")]
    NotOurs(u16),
    #[error("the server listens on more than 127.0.0.1, so it was stopped and nothing was sent")]
    Exposed,
    #[error("{0}")]
    Refused(String),
}

impl From<std::io::Error> for RpcError {
    fn from(cause: std::io::Error) -> Self {
        ProcessError::from(cause).into()
    }
}
