//! Compiling an entry point and linking it to an engine.

use super::{Driver, flags::Compiler, runtime};
use crate::{HarnessError, Settings, toolchain};
use crucible_evidence::store::StoreError;
use crucible_process::Tool;
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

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
        let mut arguments: Vec<OsString> = compiler.flags.iter().map(Into::into).collect();
        arguments.extend(["-g".into(), "-I".into(), runtime::sources()?.into()]);
        match driver {
            Driver::Crucible => arguments.extend(runtime::objects(settings, &inputs)?),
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

/// A mutator library. A build has it beside the running program, and an installation in `../lib`.
pub fn mutator_library(name: &str) -> Result<PathBuf, HarnessError> {
    let folder = std::env::current_exe().unwrap_or_default().with_file_name("");
    let installed = folder.with_file_name("lib").join(name);
    let found = [folder.join(name), installed.clone()].into_iter().find(|it| it.is_file());
    found.ok_or(HarnessError::NoMutator(installed))
}
