//! One build of a harness, ready to be launched in its sandbox.

use crate::{
    HarnessError, Kind, Purpose, Settings,
    binary::{Binary, shared_libraries},
    build::{BuildRecord, Driver, Progress, Recipe, UBSAN_CHECKS, settings_beside},
    environment,
    settings::Sanitizer,
};
use crucible_evidence::{
    Manifest, Sha256, Symbolizer,
    campaign::{Detector, HarnessRecord},
    store::{self, StoreError},
};
use crucible_process::{
    Launch, Sandbox,
    forkserver::{ForkServer, Request},
};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

/// What a user says to pick a target.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// A catalogue name or a path.
    pub harness: String,
    pub source: Option<PathBuf>,
    pub no_sandbox: bool,
    pub time_limit: Option<Duration>,
}

pub struct Target {
    /// What to pass as HARNESS to reach this build again.
    pub name: String,
    pub binary: PathBuf,
    pub digest: Sha256,
    pub kind: Kind,
    pub settings: Settings,
    pub build: Option<BuildRecord>,
    pub manifest: Option<Manifest>,
    pub sandbox: Sandbox,
    pub symbolizer: Symbolizer,
    pub defines_mutator: bool,
    has_asan: bool,
    sources_match: std::sync::OnceLock<()>,
    libraries: Vec<PathBuf>,
}

impl Target {
    /// Builds a catalogue harness if need be.
    pub fn open(selection: &Selection, progress: Progress<'_>) -> Result<Self, HarnessError> {
        let sandbox = if selection.no_sandbox { Sandbox::NONE } else { Sandbox::detect()? };
        let path = Path::new(&selection.harness);
        let recipe = Recipe::catalogue(&selection.harness, selection.source.as_deref());
        let mut target = match recipe {
            Err(HarnessError::Unknown { .. }) if path.exists() && selection.source.is_some() => {
                return Err(HarnessError::SourceForFile(path.into()));
            }
            Err(HarnessError::Unknown { .. }) if path.exists() => Self::at(path, sandbox)?,
            recipe => {
                let recipe = recipe?;
                let mut target = Self::at(&recipe.build(Driver::Crucible, progress)?, sandbox)?;
                if let Recipe::Catalogue { name, source: None } = recipe {
                    target.name = name;
                }
                target
            }
        };
        if let Some(time) = selection.time_limit {
            target.settings.limits.time = time;
        }
        Ok(target)
    }

    pub fn at(path: &Path, sandbox: Sandbox) -> Result<Self, HarnessError> {
        let path = path.canonicalize().map_err(StoreError::reading(path))?;
        let Binary { digest, kind, has_asan, defines_mutator } = Binary::read(&path)?;
        let build = store::read_optional_record::<BuildRecord>(&BuildRecord::path(&path))?;
        let build = build.filter(|record| record.binary == digest);
        Ok(Self {
            name: path.display().to_string(),
            settings: build
                .as_ref()
                .map_or_else(|| settings_beside(&path), |record| Ok(record.settings.clone()))?,
            manifest: Manifest::load_beside(&path)?,
            libraries: shared_libraries(&path),
            symbolizer: Symbolizer::new(),
            binary: path,
            digest,
            kind,
            build,
            sandbox,
            defines_mutator,
            has_asan,
            sources_match: Default::default(),
        })
    }

    /// The same entry point, built for another driver.
    pub fn relink(&self, driver: Driver, progress: Progress<'_>) -> Result<PathBuf, HarnessError> {
        let record =
            self.build.as_ref().ok_or_else(|| HarnessError::NoRecipe(self.binary.clone()))?;
        // Otherwise today's sources would run under this binary's name and hash.
        if self.sources_match.get().is_none() {
            let own =
                if self.kind == Kind::Crucible { Driver::Crucible } else { Driver::LibFuzzer };
            let again = record.recipe.build(own, progress)?;
            if again != self.binary
                && Sha256::of_file(&again).map_err(StoreError::reading(&again))? != self.digest
            {
                return Err(HarnessError::Stale(self.binary.clone()));
            }
            self.sources_match.get_or_init(|| ());
        }
        record.recipe.build(driver, progress)
    }

    /// `sanitizer_options` are added to those of every sanitizer.
    pub fn environment(
        &self,
        purpose: Purpose,
        sanitizer_options: &str,
    ) -> BTreeMap<String, String> {
        let mut variables = environment::variables(&self.settings, purpose, sanitizer_options);
        if let Ok(search_path) = std::env::var("LD_LIBRARY_PATH") {
            variables.entry("LD_LIBRARY_PATH".into()).or_insert(search_path);
        }
        variables
    }

    /// A launch of `program` that may read what this target needs.
    pub fn launch(&self, program: &Path) -> Result<Launch, HarnessError> {
        Ok(Launch::new(program, self.sandbox)?
            .readable(&self.libraries)
            .readable(&self.settings.readable))
    }

    pub fn serve(&self, purpose: Purpose) -> Result<ForkServer, HarnessError> {
        let launch = self.launch(&self.binary)?.envs(self.environment(purpose, ""));
        Ok(ForkServer::start(launch, &self.binary, self.settings.limits.output.0 as usize)?)
    }

    /// An ordinary execution under the harness's limits.
    pub fn request(&self, purpose: Purpose) -> Request {
        Request {
            replay: purpose == Purpose::Replay,
            trace: false,
            fresh: false,
            plant: None,
            time: self.settings.limits.time,
            memory_bytes: self.settings.limits.memory.0,
            // ASan holds the target to the harness's own limit, and reports it better.
            allocation_bytes: u64::MAX,
        }
    }

    /// The flags that pass the harness's limits on to libFuzzer.
    pub fn libfuzzer_limits(&self) -> [String; 3] {
        let limits = self.settings.limits;
        [
            format!("-timeout={}", limits.time.as_secs_f64().ceil()),
            format!("-rss_limit_mb={}", limits.memory.0 >> 20),
            format!("-malloc_limit_mb={}", limits.allocation.0 >> 20),
        ]
    }

    pub fn record(&self) -> HarnessRecord {
        HarnessRecord {
            name: self.name.clone(),
            binary: self.digest,
            format: self.settings.format.clone(),
            tier: self.settings.tier,
            package: self.build.as_ref().and_then(|record| record.package.clone()),
            detectors: self.detectors(),
            limits: self.settings.limits.record(),
            isolation: self.sandbox.isolation(),
        }
    }

    fn detectors(&self) -> Vec<Detector> {
        let detector = |name: &str, blind_spots: &str| Detector {
            name: name.into(),
            blind_spots: blind_spots.into(),
        };
        let mut detectors = vec![detector(
            "Signals, assertions and limits",
            "A wrong result that does not end the process. Assertions that NDEBUG compiles out.",
        )];
        if self.has_asan {
            detectors.push(detector(
                "AddressSanitizer",
                "Overflows within one allocation, such as ggml's arenas and buffers; mapped files; \
                 prebuilt libraries; reads of uninitialized memory; while fuzzing, a use after free \
                 once 4 MiB more have been freed.",
            ));
            detectors.push(detector(
                "LeakSanitizer",
                "It runs when an input is replayed, not while fuzzing.",
            ));
        }
        if self.build.is_some() && self.settings.sanitizers.contains(&Sanitizer::Undefined) {
            let checks = UBSAN_CHECKS.replace(',', ", ");
            detectors.push(detector(
                "UndefinedBehaviorSanitizer",
                &format!("Every check but these: {checks}."),
            ));
        }
        detectors
    }
}
