//! What Crucible measured about an execution, and what may be concluded from it.

pub mod campaign;
mod digest;
mod facts;
pub mod store;

pub use digest::Sha256;
pub use facts::{Ending, Isolation, Limit, ProcessFacts, TextEvidence, exit_code};
