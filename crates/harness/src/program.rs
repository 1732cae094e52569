//! An executable with a `main` of its own, such as a server, and the evidence that it leaves.

use crate::{
    HarnessError, Purpose, Settings,
    binary::shared_libraries,
    build::settings_beside,
    environment,
    replay::{REPORT_NAME, read_reports},
};
use crucible_evidence::{
    Sha256,
    store::{self, StoreError},
};
use crucible_process::{Launch, Sandbox};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

pub struct Program {
    pub binary: PathBuf,
    pub digest: Sha256,
    pub libraries: Vec<PathBuf>,
    /// From a `harness.toml` beside it.
    pub settings: Settings,
    pub has_asan: bool,
}

impl Program {
    pub fn at(path: &Path) -> Result<Self, HarnessError> {
        let binary = path.canonicalize().map_err(StoreError::reading(path))?;
        let bytes = store::read(&binary)?;
        Ok(Self {
            digest: Sha256::of(&bytes),
            has_asan: memchr::memmem::find(&bytes, b"__asan_init\0").is_some(),
            libraries: shared_libraries(&binary),
            settings: settings_beside(&binary)?,
            binary,
        })
    }

    /// Also gives the environment. `sanitizer_options` are added to those of every sanitizer.
    pub fn launch(
        &self,
        sandbox: Sandbox,
        sanitizer_options: &str,
    ) -> Result<(Launch, BTreeMap<String, String>), HarnessError> {
        let launch = Launch::new(&self.binary, sandbox)?;
        let reports = launch.scratch().join(REPORT_NAME);
        let options = format!("log_path='{}':{sanitizer_options}", reports.display());
        let mut variables = environment::variables(&self.settings, Purpose::Replay, &options);
        if let Ok(search_path) = std::env::var("LD_LIBRARY_PATH") {
            variables.entry("LD_LIBRARY_PATH".into()).or_insert(search_path);
        }
        let launch = launch.readable(&self.libraries).readable(&self.settings.readable);
        Ok((launch.envs(&variables), variables))
    }

    /// What the sanitizers of a launch wrote, and whether that was cut.
    pub fn reports(scratch: &Path) -> Result<(String, bool), StoreError> {
        read_reports(scratch)
    }
}
