//! Reading `harness.toml`, building and caching harnesses, running them, and their controls.

mod binary;
pub mod build;
mod cache;
pub mod cache_upkeep;
pub mod catalogue;
pub mod controls;
pub mod coverage;
mod detectors;
mod environment;
mod error;
pub mod hosted;
mod model_files;
pub mod mutator_check;
mod program;
mod replay;
mod settings;
mod target;
pub mod template;
pub mod toolchain;

pub use binary::Kind;
pub use cache::cache_folder;
pub use environment::Purpose;
pub use error::HarnessError;
pub use hosted::{Argument, Command, Preload, Python, installed_parts};
pub use model_files::Files;
pub use program::Program;
pub use replay::{Execution, Replayer, Screening};
pub use settings::{RepairRule, Settings};
pub use target::{Selection, Target};
