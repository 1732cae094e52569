//! Jobs on the ggml-rpc server: stateful checks, and fuzzing whose findings are replayed on it.

mod bank;
mod build;
pub mod fuzz;
pub mod run;

pub use build::{Build, Choice, Subject, read_requests};
