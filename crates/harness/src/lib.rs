//! Reading `harness.toml`, building and caching harnesses, and their controls.

pub mod build;
mod cache;
pub mod catalogue;
mod error;
mod settings;
pub mod toolchain;

pub use cache::cache_folder;
pub use error::HarnessError;
pub use settings::Settings;
