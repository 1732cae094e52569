//! Compiling an entry point and linking it to an engine.

use super::{
    Driver,
    flags::{Compiler, sanitizer_flags},
};
use crate::{
    HarnessError, Settings,
    cache::{self, Slot},
    toolchain,
};
use crucible_evidence::store::StoreError;
use crucible_process::Tool;
use include_dir::{Dir, include_dir};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

static RUNTIME: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../runtime");
const PLANTED: &str = "planted.c";

/// One compiler command, ready to run.
#[derive(Debug)]
pub(super) struct Link {
    compiler: Compiler,
    arguments: Vec<OsString>,
}

impl Link {
    /// `inputs` are the entry point and whatever it needs: sources, libraries and flags.
    pub fn new(
        driver: Driver,
        compiler: Compiler,
        settings: &Settings,
        inputs: Vec<OsString>,
    ) -> Result<Self, HarnessError> {
        let runtime = cache::unpack("runtime", &RUNTIME)?;
        let mut arguments: Vec<OsString> = compiler.flags.iter().map(Into::into).collect();
        arguments.extend(["-g".into(), "-I".into(), runtime.clone().into()]);
        match driver {
            Driver::Crucible => arguments.extend(runtime_objects(&runtime, settings, &inputs)?),
            Driver::LibFuzzer => arguments.extend([
                "-fsanitize=fuzzer".into(),
                "-Wl,-u,LLVMFuzzerCustomMutator,-u,LLVMFuzzerCustomCrossOver".into(),
                mutator_library("libcrucible_mutator.a")?.into(),
            ]),
            Driver::PlainLibFuzzer | Driver::Coverage => arguments.push("-fsanitize=fuzzer".into()),
            Driver::Afl | Driver::AflCmpLog => {
                arguments
                    .push(compiler.c.with_file_name("utils/aflpp_driver/libAFLDriver.a").into());
            }
        }
        Ok(Self::finish(compiler, arguments, inputs))
    }

    /// For a program that has its own `main`.
    pub fn without_engine(compiler: Compiler, inputs: Vec<OsString>) -> Self {
        let arguments = compiler.flags.iter().map(Into::into).chain(["-g".into()]).collect();
        Self::finish(compiler, arguments, inputs)
    }

    fn finish(compiler: Compiler, mut arguments: Vec<OsString>, inputs: Vec<OsString>) -> Self {
        arguments.extend(inputs);
        // The C driver picks each file's language by its name, so C++ support is asked for here.
        let ending = ["-fsanitize-link-c++-runtime", "-lstdc++", "-lm", "-fuse-ld=lld-19"];
        arguments.extend(ending.map(Into::into));
        Self { compiler, arguments }
    }

    /// Changes when the command does, or an archive that it names.
    pub fn fingerprint(&self) -> String {
        let archives = self
            .arguments
            .iter()
            .map(Path::new)
            .filter(|path| path.extension().is_some_and(|end| end == "a"));
        let times: Vec<_> =
            archives.map(|path| path.metadata().and_then(|file| file.modified()).ok()).collect();
        format!("{self:?} {times:?}")
    }

    /// Runs in `folder`, and replaces `binary` only with a whole one.
    pub fn run(&self, folder: &Path, binary: &Path) -> Result<(), HarnessError> {
        toolchain::LINKER.find()?;
        toolchain::SANITIZERS.find()?;
        let parent = binary.parent().unwrap_or(folder);
        let staging = std::fs::create_dir_all(parent)
            .and_then(|()| tempfile::Builder::new().prefix(".link-").tempdir_in(parent))
            .map_err(StoreError::writing(binary))?;
        let linked = staging.path().join("harness");
        let compiler =
            Tool::new(&self.compiler.c).envs(self.compiler.environment.clone()).folder(folder);
        compiler.args(&self.arguments).arg("-o").arg(&linked).run()?;
        Ok(std::fs::rename(linked, binary).map_err(StoreError::writing(binary))?)
    }
}

/// The runtime is not instrumented, apart from the planted faults. Those get every sanitizer flag
/// that the target gets, so that a detector which the user switched off fails its control.
fn runtime_objects(
    sources: &Path,
    settings: &Settings,
    inputs: &[OsString],
) -> Result<Vec<OsString>, HarnessError> {
    let mut planted_flags = sanitizer_flags(&settings.sanitizers);
    let users = inputs.iter().filter_map(|argument| argument.to_str());
    planted_flags.extend(
        users
            .filter(|flag| flag.starts_with("-fsanitize") || flag.starts_with("-fno-sanitize"))
            .map(Into::into),
    );
    let files: Vec<&Path> = RUNTIME
        .files()
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|end| end == "c"))
        .collect();
    let key = [format!("{sources:?} {planted_flags:?}"), toolchain::compiler_identity()?];
    let folder = Slot::open("objects", "runtime", key)?.once(|folder| {
        toolchain::SANITIZERS.find()?;
        for file in &files {
            let flags = if *file == Path::new(PLANTED) { &planted_flags[..] } else { &[] };
            let common = ["-c", "-O2", "-g", "-fPIC", "-fno-omit-frame-pointer"];
            Tool::new(toolchain::CLANG.find()?)
                .folder(folder)
                .args(common)
                .args(flags)
                .arg(sources.join(file))
                .run()?;
        }
        Ok(())
    })?;
    Ok(files.iter().map(|file| folder.join(file).with_extension("o").into()).collect())
}

/// A mutator library, which lies beside the running program.
pub fn mutator_library(name: &str) -> Result<PathBuf, HarnessError> {
    let library = std::env::current_exe().unwrap_or_default().with_file_name(name);
    if library.is_file() { Ok(library) } else { Err(HarnessError::NoMutator(library)) }
}
