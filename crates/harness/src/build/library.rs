//! Building a runtime's instrumented libraries with CMake.

use super::{Progress, flags::Compiler};
use crate::{
    HarnessError,
    cache::Slot,
    catalogue::{Cmake, Harness},
    toolchain,
};
use crucible_evidence::store;
use crucible_process::Tool;
use std::path::{Path, PathBuf};

/// Line tables with qualified names: enough to symbolize, and far smaller than full debug data.
const DEBUG_FLAGS: &str = "-gline-tables-only -fdebug-info-for-profiling";

/// Gives the build folder. A pinned source is built once. A user's checkout may have changed, so CMake looks each time.
pub(super) fn build(
    harness: &Harness,
    cmake: &Cmake,
    source: &Path,
    pinned: bool,
    compiler: &Compiler,
    progress: Progress<'_>,
) -> Result<PathBuf, HarnessError> {
    if let Some(manifest) = &cmake.cargo {
        return super::cargo::build(harness, manifest, source, pinned, compiler, progress);
    }
    let script = cmake.script.as_ref().map(|name| {
        harness.files.get_file(harness.files.path().join(name)).map_or(&[][..], |it| it.contents())
    });
    if script.is_none() && !source.join("CMakeLists.txt").is_file() {
        return Err(HarnessError::NotASourceTree(source.into()));
    }
    let flags = format!("{} {DEBUG_FLAGS}", compiler.flags.join(" "));
    let mut defines = vec!["-DCMAKE_BUILD_TYPE=Release".to_owned()];
    for (language, program) in [("C", &compiler.c), ("CXX", &compiler.cxx)] {
        defines.push(format!("-DCMAKE_{language}_COMPILER={}", program.display()));
        defines.push(format!("-DCMAKE_{language}_FLAGS={flags}"));
        defines.push(format!("-DCMAKE_{language}_FLAGS_RELEASE=-DNDEBUG"));
    }
    defines.extend(cmake.defines.iter().map(|(name, value)| format!("-D{name}={value}")));

    let whole = cmake.part_of.as_ref().unwrap_or(&cmake.targets);
    let key = format!("{source:?} {defines:?} {:?} {whole:?}", compiler.environment);
    let slot =
        Slot::open("libraries", &harness.package.folder, [key, toolchain::compiler_identity()?])?;
    let mut project = source.to_owned();
    if let Some(script) = script {
        project = slot.folder.join("project");
        defines.push(format!("-DSOURCE={}", source.display()));
        // A changed script keeps its folder, so that only what it changes is compiled again.
        let file = project.join("CMakeLists.txt");
        if store::read(&file).ok().as_deref() != Some(script) {
            slot.forget()?;
            store::write(&file, script)?;
        }
    }
    let run_cmake = |folder: &Path| {
        toolchain::MAKE.find()?;
        toolchain::SANITIZERS.find()?;
        for needed in toolchain::OPTIONAL.iter().filter(|it| cmake.needs.contains(&it.name.into()))
        {
            needed.find()?;
        }
        let tool = || {
            Ok::<_, HarnessError>(
                Tool::new(toolchain::CMAKE.find()?).envs(compiler.environment.clone()),
            )
        };
        let step = format!("building {} with sanitizers", harness.runtime());
        progress(&format!("{step} (some minutes, the first time)"));
        if !folder.join("Makefile").exists() {
            tool()?
                .args(["-G", "Unix Makefiles", "-S"])
                .arg(&project)
                .arg("-B")
                .arg(folder)
                .args(&defines)
                .run()?;
        }
        let build =
            tool()?.arg("--build").arg(folder).args(["--parallel", &toolchain::parallelism()]);
        build.arg("--target").args(&cmake.targets).run_with_progress(&|line| {
            if let Some((percent, _)) =
                line.strip_prefix('[').and_then(|line| line.split_once("%]"))
            {
                progress(&format!("{step}: {}%", percent.trim()));
            }
        })?;
        Ok(())
    };
    if pinned && cmake.part_of.is_some() {
        return slot.part_once(&cmake.targets.join("-"), run_cmake);
    }
    if pinned { slot.once(run_cmake) } else { run_cmake(&slot.folder).map(|()| slot.folder) }
}
