//! One build of a harness, ready to be launched in its sandbox.

use crate::{
    Files, HarnessError, Kind, Purpose, Settings,
    binary::{Binary, shared_libraries},
    build::{BuildRecord, Driver, Progress, Recipe, settings_beside},
    detectors, environment,
    hosted::Host,
    model_files,
};
use crucible_evidence::{
    Manifest, Sha256, Symbolizer,
    campaign::{Feedback, HarnessRecord},
    store::{self, StoreError},
};
use crucible_process::{
    Launch, Sandbox,
    forkserver::{ForkServer, Request},
};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::OnceLock,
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
    /// For a Python function or a command, what describes it.
    pub binary: PathBuf,
    pub digest: Sha256,
    pub kind: Kind,
    pub settings: Settings,
    pub build: Option<BuildRecord>,
    pub manifest: Option<Manifest>,
    pub sandbox: Sandbox,
    pub symbolizer: Symbolizer,
    pub defines_mutator: bool,
    pub(crate) has_asan: bool,
    pub(crate) host: Option<Host>,
    sources_match: OnceLock<()>,
    seen_instrumented: OnceLock<()>,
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

    /// `path` is a binary, a file that [`crate::hosted::bind`] wrote, or the `harness.toml` of a Python
    /// function or a command, or its folder.
    pub fn at(path: &Path, sandbox: Sandbox) -> Result<Self, HarnessError> {
        let mut path = path.canonicalize().map_err(StoreError::reading(path))?;
        let cache = crate::cache_folder().ok().and_then(|cache| cache.canonicalize().ok());
        if cache.is_some_and(|cache| path.starts_with(cache)) {
            crate::cache_upkeep::hold("harnesses")?;
        }
        if path.ends_with("harness.toml") {
            path.pop();
        }
        let build = store::read_optional_record::<BuildRecord>(&BuildRecord::path(&path))?;
        let binary = Binary::read(&path);
        let digest =
            (binary.as_ref().map(|binary| binary.digest)).or_else(|_| Sha256::of_file(&path));
        let build = build.filter(|record| digest.is_ok_and(|digest| record.binary == digest));
        let settings = match &build {
            Some(record) => record.settings.clone(),
            None if path.is_dir() => settings_beside(&path.join("harness.toml"))?,
            None => settings_beside(&path)?,
        };
        if settings.is_hosted() && build.is_none() && !path.is_dir() {
            return Err(HarnessError::Binding(format!(
                "it has [python] or [command], so its folder is the harness, and not {}",
                path.display()
            )));
        }
        settings.files.iter().try_for_each(Files::check)?;
        let host = settings.is_hosted().then(|| Host::new(&settings)).transpose()?;
        let Binary { digest, kind, has_asan, defines_mutator } =
            host.as_ref().map_or(binary, |host| Ok(host.as_binary()))?;
        Ok(Self {
            name: path.display().to_string(),
            manifest: Manifest::load_beside(&path)?,
            libraries: host
                .as_ref()
                .map_or_else(|| shared_libraries(&path), |it| it.readable.clone()),
            symbolizer: Symbolizer::new(),
            binary: path,
            digest,
            kind,
            settings,
            build,
            sandbox,
            defines_mutator,
            has_asan,
            host,
            sources_match: OnceLock::new(),
            seen_instrumented: OnceLock::new(),
        })
    }

    /// The same entry point, built for another driver.
    pub fn relink(&self, driver: Driver, progress: Progress<'_>) -> Result<PathBuf, HarnessError> {
        if self.host.is_some() {
            return Err(HarnessError::OwnEngineOnly(self.binary.display().to_string()));
        }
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
        self.host.iter().for_each(|host| host.add_to(&mut variables));
        variables
    }

    /// A launch of `program` that may read what this target needs.
    pub fn launch(&self, program: &Path) -> Result<Launch, HarnessError> {
        let launch = Launch::new(program, self.sandbox)?
            .readable(&self.libraries)
            .readable(&self.settings.readable)
            .scratch_limit(self.settings.limits.scratch.0);
        Ok(model_files::place(&self.settings, launch)?)
    }

    pub fn serve(&self, purpose: Purpose) -> Result<ForkServer, HarnessError> {
        let launch = match &self.host {
            Some(host) => self.launch(&host.program)?.named(&host.name).args(&host.arguments),
            None => self.launch(&self.binary)?,
        };
        let launch = launch.envs(self.environment(purpose, ""));
        let server =
            ForkServer::start(launch, &self.binary, self.settings.limits.output.0 as usize)?;
        if self.host.is_some() && server.results().edge_total() > 0 {
            self.seen_instrumented.get_or_init(|| ());
        }
        Ok(server)
    }

    /// Only importing a Python entry point shows whether it loads an instrumented module, so it is
    /// black-box until it has been served.
    pub fn feedback(&self) -> Feedback {
        self.seen_instrumented.get().map_or(self.settings.feedback(), |()| Feedback::Instrumented)
    }

    /// Whether opening a file outside the model's folder is reported.
    pub(crate) fn watches_paths(&self) -> bool {
        let can_watch = self.host.as_ref().map_or(self.kind == Kind::Crucible, Host::is_inside);
        can_watch && model_files::is_confined(&self.settings)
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
            feedback: self.feedback(),
            package: self.build.as_ref().and_then(|record| record.package.clone()),
            detectors: detectors::of(self),
            limits: self.settings.limits.record(),
            isolation: self.sandbox.isolation(),
        }
    }
}
