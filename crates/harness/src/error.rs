use crucible_evidence::store::StoreError;
use crucible_process::ProcessError;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum HarnessError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("{name:?} is neither a file nor a harness of the catalogue ({known})")]
    Unknown { name: String, known: String },
    #[error("{name} is unavailable. {reason}")]
    Unavailable { name: String, reason: String },
    #[error("{path}: {cause}")]
    Settings { path: PathBuf, cause: Box<toml::de::Error> },
    #[error("{name} is missing; it is needed {purpose}. Install it with: {install}")]
    Missing { name: &'static str, purpose: &'static str, install: String },
    #[error("cargo did not say where it put the package {0}")]
    PackageNotFound(String),
    #[error("{0} is not a source tree to build: it has no CMakeLists.txt")]
    NotASourceTree(PathBuf),
    #[error("{path} is not an installed build of {name}: it has no {folder}/")]
    NotInstalled { path: PathBuf, name: String, folder: String },
    #[error("{0} is a Python function or a command, which only Crucible's own engine runs")]
    OwnEngineOnly(String),
    #[error("{name} is written in Rust: {why}")]
    RustRuntime { name: String, why: &'static str },
    #[error("--source goes with a harness of the catalogue, and {0} is a file")]
    SourceForFile(PathBuf),
    #[error("there is no cache folder: set HOME, XDG_CACHE_HOME or CRUCIBLE_CACHE")]
    NoCache,
    #[error("another Crucible is using {0}, so nothing was removed: wait until it ends")]
    CacheInUse(PathBuf),
    #[error(
        "{0} is missing, since `cargo install` copies only programs. Copy it there from the release archive, or from target/release after `make build`"
    )]
    NoMutator(PathBuf),
    #[error(
        "{path} is not a harness: {why}. `crucible harness new` starts one for C, C++, Python or a command"
    )]
    NotAHarness { path: PathBuf, why: String },
    #[error(
        "{0} cannot be linked to another engine, because Crucible has no record of building it"
    )]
    NoRecipe(PathBuf),
    #[error("harness.toml: {0}")]
    Binding(String),
    #[error("{0} is not what its sources build now; build it again first")]
    Stale(PathBuf),
    #[error("{0} exists already, and is left as it is")]
    Exists(PathBuf),
    #[error("cannot measure coverage: {0}")]
    Coverage(String),
    #[error("the harness failed its controls, so no result from it could be trusted:{0}")]
    Controls(String),
}
