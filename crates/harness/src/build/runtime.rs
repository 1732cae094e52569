//! Compiling `runtime/`: as objects for a harness binary, and as the host of Python or a command.

use super::flags::sanitizer_flags;
use crate::{
    HarnessError, Settings,
    cache::{self, Slot},
    model_files, toolchain,
};
use crucible_process::Tool;
use include_dir::{Dir, include_dir};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

static RUNTIME: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/runtime");
const FLAGS: [&str; 5] = ["-c", "-O2", "-g", "-fPIC", "-fno-omit-frame-pointer"];
/// What every target has, besides `planted.c`.
const CORE: [&str; 5] = ["comparisons", "coverage", "faults", "input", "server"];

/// What is preloaded into Python or a command.
pub const LIBRARY: &str = "libcrucible_runtime.so";
/// The program that runs a command on each input.
pub const COMMAND_HOST: &str = "crucible-command";
pub const PYTHON_DRIVER: &str = "driver.py";

pub(super) fn sources() -> Result<PathBuf, HarnessError> {
    cache::unpack("runtime", &RUNTIME)
}

pub fn hosted_sources() -> Result<PathBuf, HarnessError> {
    cache::unpack("hosted", RUNTIME.get_dir("hosted").unwrap_or(&RUNTIME))
}

fn clang(folder: &Path) -> Result<Tool, HarnessError> {
    toolchain::SANITIZERS.find()?;
    Ok(Tool::new(toolchain::CLANG.find()?).folder(folder))
}

fn named<'a>(folder: &'a Path, names: &'a [&str], end: &'a str) -> impl Iterator<Item = PathBuf> {
    names.iter().map(move |name| folder.join(name).with_extension(end))
}

/// The runtime is not instrumented, apart from the planted faults. Those get every sanitizer flag
/// that the target gets, so that a detector which the user switched off fails its control.
pub(super) fn objects(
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
    let (sources, plain) = (sources()?, [&CORE[..], &["main"]].concat());
    let key = [format!("{sources:?} {planted_flags:?}"), toolchain::compiler_identity()?];
    let folder = Slot::open("objects", "runtime", key)?.once(|folder| {
        clang(folder)?.args(FLAGS).args(named(&sources, &plain, "c")).run()?;
        clang(folder)?.args(FLAGS).args(&planted_flags).arg(sources.join("planted.c")).run()?;
        Ok(())
    })?;
    let watch = model_files::is_confined(settings).then(hosts).transpose()?;
    let objects = named(&folder, &plain, "o").chain([folder.join("planted.o")]);
    Ok(objects.chain(watch.map(|folder| folder.join("paths.o"))).map(Into::into).collect())
}

/// The folder that holds [`LIBRARY`] and [`COMMAND_HOST`].
pub fn hosts() -> Result<PathBuf, HarnessError> {
    let (sources, hosted) = (sources()?, hosted_sources()?);
    let key = [format!("{sources:?} {hosted:?}"), toolchain::compiler_identity()?];
    Slot::open("objects", "hosts", key)?.once(|folder| {
        toolchain::LINKER.find()?;
        let core = [&CORE[..], &["planted"]].concat();
        (clang(folder)?.args(FLAGS).args(["-DPREBUILT", "-fno-builtin-fopen", "-I"]).arg(&sources))
            .args(named(&sources, &core, "c"))
            .args(named(&hosted, &["command", "guest", "heard", "paths", "python"], "c"))
            .run()?;
        let link = |parts: &[&str], how: &str, product: &str| {
            let objects = named(folder, &core, "o").chain(named(folder, parts, "o"));
            clang(folder)?.args(objects).args([how, "-fuse-ld=lld-19", "-o", product]).run()?;
            Ok(())
        };
        link(&["guest", "heard", "paths", "python"], "-shared", LIBRARY)?;
        // The smallest sanitizer runtime, for the stacks of faults that are planted in the host.
        link(&["command", "heard"], "-fsanitize=return", COMMAND_HOST)
    })
}
