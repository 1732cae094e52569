//! How a target is compiled and which engine it is linked to.

use super::{Progress, afl};
use crate::{HarnessError, Settings, settings::Sanitizer, toolchain};
use std::path::PathBuf;

/// The checks for undefined behaviour that bad input provokes in a loader. Those that working
/// loaders trip on valid files (alignment, pointer overflow, enum, function) would hide all else.
pub const UBSAN_CHECKS: &str = "signed-integer-overflow,integer-divide-by-zero,shift-exponent,\
                                array-bounds,bool,vla-bound,builtin,return,unreachable";

/// Each call keeps its own return address, so that different faults have different stacks.
const DISTINCT_STACKS: &[&str] = &[
    "-fno-omit-frame-pointer",
    "-fno-optimize-sibling-calls",
    "-mllvm=-enable-tail-merge=false",
    "-mllvm=-simplifycfg-sink-common=false",
];

/// Relocation lets the counters live in the profile's own file, where a crash cannot lose them.
const LINE_COUNTERS: [&str; 3] =
    ["-fprofile-instr-generate", "-fcoverage-mapping", "-mllvm=-runtime-counter-relocation"];

/// What calls the entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    Crucible,
    /// libFuzzer with Crucible's mutator archive.
    LibFuzzer,
    /// libFuzzer with none of Crucible's code: a peer, and the judge of coverage.
    PlainLibFuzzer,
    Afl,
    /// The second binary that AFL++ runs to log comparisons.
    AflCmpLog,
    /// Plain libFuzzer, with counters for lines and functions.
    Coverage,
}

impl Driver {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Crucible => "crucible",
            Self::LibFuzzer => "libfuzzer",
            Self::PlainLibFuzzer => "plain",
            Self::Afl => "afl",
            Self::AflCmpLog => "afl-cmplog",
            Self::Coverage => "coverage",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Compiler {
    pub c: PathBuf,
    pub cxx: PathBuf,
    pub flags: Vec<String>,
    pub environment: Vec<(&'static str, &'static str)>,
}

impl Compiler {
    /// Crucible and both libFuzzer drivers get the same compiler, and so share their objects.
    pub fn new(
        driver: Driver,
        sanitizers: &[Sanitizer],
        progress: Progress<'_>,
    ) -> Result<Self, HarnessError> {
        let mut flags = sanitizer_flags(sanitizers);
        flags.extend(DISTINCT_STACKS.iter().map(|&flag| flag.into()));
        let (c, cxx) = (toolchain::CLANG.find()?, toolchain::CLANGXX.find()?);
        if driver == Driver::Coverage {
            flags.extend(LINE_COUNTERS.map(Into::into));
            return Ok(Self { c, cxx, flags, environment: Vec::new() });
        }
        if !matches!(driver, Driver::Afl | Driver::AflCmpLog) {
            flags.push("-fsanitize=fuzzer-no-link".into());
            return Ok(Self { c, cxx, flags, environment: Vec::new() });
        }
        let afl = afl::install(progress)?;
        let mut environment = vec![("AFL_QUIET", "1"), ("AFL_DONT_OPTIMIZE", "1")];
        if driver == Driver::AflCmpLog {
            environment.push(("AFL_LLVM_CMPLOG", "1"));
        }
        Ok(Self {
            c: afl.join("afl-clang-fast"),
            cxx: afl.join("afl-clang-fast++"),
            flags,
            environment,
        })
    }
}

/// What instruments a library in the user's own build, for an entry point or for Python to load.
pub fn compiler_flags() -> Result<Vec<String>, HarnessError> {
    let compiler = Compiler::new(Driver::Crucible, &Settings::default().sanitizers, &|_| {})?;
    Ok([compiler.flags, vec!["-g".into(), "-fPIC".into()]].concat())
}

pub(super) fn sanitizer_flags(sanitizers: &[Sanitizer]) -> Vec<String> {
    let checks = sanitizers.iter().map(|sanitizer| match sanitizer {
        Sanitizer::Address => "-fsanitize=address".into(),
        Sanitizer::Undefined => format!("-fsanitize={UBSAN_CHECKS}"),
    });
    ["-O1".into(), "-fno-sanitize-recover=all".into()].into_iter().chain(checks).collect()
}
