//! AFL++, built from the source that the Rust fuzzing project's crate carries.

use super::{Progress, package};
use crate::{HarnessError, cache::Slot, toolchain};
use crucible_process::Tool;
use std::path::PathBuf;

const CRATE: &str = "cargo-afl-common";
const VERSION: &str = "0.18.2";

/// The fuzzer, the compiler with only the passes for edges and CmpLog, and the driver.
const GOALS: [&str; 3] = [
    "afl-fuzz afl-showmap",
    "-f GNUmakefile.llvm afl-cc afl-compiler-rt.o afl-compiler-rt-64.o SanitizerCoveragePCGUARD.so \
     cmplog-routines-pass.so cmplog-instructions-pass.so cmplog-switches-pass.so split-switches-pass.so",
    "-C utils/aflpp_driver libAFLDriver.a",
];

/// The folder that holds `afl-fuzz` and its compilers.
pub fn install(progress: Progress<'_>) -> Result<PathBuf, HarnessError> {
    Slot::open("tools", "afl", [VERSION, &toolchain::compiler_identity()?])?.once(|folder| {
        let llvm_config = toolchain::LLVM_HEADERS.find()?;
        let source = package::fetch(CRATE, VERSION, progress)?.join("AFLplusplus/.");
        progress("building AFL++");
        Tool::new("cp").arg("-R").arg(source).arg(folder).run()?;
        let programs = [
            ("CC", toolchain::CLANG.find()?),
            ("CXX", toolchain::CLANGXX.find()?),
            ("LLVM_CONFIG", llvm_config),
        ];
        for goals in GOALS {
            Tool::new(toolchain::MAKE.find()?)
                .folder(folder)
                .envs(programs.clone())
                .envs([("AFL_NO_X86", "1"), ("NO_PYTHON", "1"), ("NO_NYX", "1")])
                .args(["-j", &toolchain::parallelism()])
                .args(goals.split_whitespace())
                .run()?;
        }
        Ok(())
    })
}
