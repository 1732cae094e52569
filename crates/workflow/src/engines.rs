//! The engines that can run a campaign, and the builds that each needs.

use crate::WorkflowError;
use crucible_engine::{
    EngineError, Monitor, Plan,
    external::{self, Afl, External, LibFuzzer},
};
use crucible_harness::{
    Kind, Target,
    build::{Driver, Progress, afl, mutator_library},
};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Crucible,
    LibFuzzer,
    Afl,
}

/// An engine whose binaries are built, so that no build is counted as fuzzing time.
pub struct Ready {
    pub engine: Engine,
    external: Option<Box<dyn External + Send>>,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Self::Crucible => "crucible",
            Self::LibFuzzer => "libfuzzer",
            Self::Afl => "afl",
        }
    }

    /// The one that the binary carries.
    pub fn of(target: &Target) -> Self {
        match target.kind {
            Kind::Crucible => Self::Crucible,
            Kind::LibFuzzer => Self::LibFuzzer,
        }
    }

    /// `mutator` and `dictionary` apply to libFuzzer and AFL++.
    pub fn prepare(
        self,
        target: &Target,
        mutator: bool,
        dictionary: Option<PathBuf>,
        progress: Progress<'_>,
    ) -> Result<Ready, WorkflowError> {
        let external: Option<Box<dyn External + Send>> = match (self, target.kind) {
            (Self::Crucible, Kind::Crucible) => None,
            (Self::Crucible, Kind::LibFuzzer) => {
                let advice = "use --engine libfuzzer, or build its entry point with `crucible harness build --entry`";
                return Err(WorkflowError::Refused(format!(
                    "{} is a libFuzzer binary: {advice}",
                    target.name
                )));
            }
            (Self::LibFuzzer, Kind::LibFuzzer) => {
                Some(Box::new(LibFuzzer { binary: target.binary.clone(), dictionary }))
            }
            (Self::LibFuzzer, Kind::Crucible) => {
                let driver = if mutator { Driver::LibFuzzer } else { Driver::PlainLibFuzzer };
                Some(Box::new(LibFuzzer { binary: target.relink(driver, progress)?, dictionary }))
            }
            (Self::Afl, _) => Some(Box::new(Afl {
                mutator: mutator.then(|| mutator_library("libcrucible_mutator.so")).transpose()?,
                binary: target.relink(Driver::Afl, progress)?,
                cmplog_binary: target.relink(Driver::AflCmpLog, progress)?,
                installation: afl::install(progress)?,
                dictionary,
                copied: Default::default(),
            })),
        };
        Ok(Ready { engine: self, external })
    }
}

impl Ready {
    pub fn run(self, plan: Plan<'_>, monitor: Monitor<'_>) -> Result<(), EngineError> {
        match self.external {
            None => crucible_engine::run(plan, monitor),
            Some(mut engine) => external::run(&mut *engine, plan, monitor),
        }
    }
}
