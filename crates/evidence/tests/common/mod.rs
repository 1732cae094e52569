//! Executions for tests: real ones of the control target, and described ones.

#![allow(dead_code, reason = "each test binary uses a part")]

use crucible_evidence::*;
use std::{
    fs,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::Command,
};

pub const ASAN: &[&str] =
    &["-fsanitize=address,signed-integer-overflow", "-fno-sanitize-recover=all"];

pub fn facts(text: &TextEvidence, ending: Ending, input: &str) -> ProcessFacts {
    ProcessFacts {
        binary: Sha256::of("binary"),
        input: Sha256::of(input),
        text: text.digest(),
        reached_input: true,
        ending,
        limit: None,
        accepted: None,
        isolation: Isolation::None,
        environment: Default::default(),
    }
}

pub fn admitted(
    text: &TextEvidence,
    facts: &ProcessFacts,
    manifest: Option<&Manifest>,
) -> Observed {
    let admission = Admission::new(facts.input, facts.binary, "test");
    observe(Some(&admission), text, Some(facts), manifest)
}

pub fn control(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../controls/faults").join(file)
}

pub fn compile(compiler: &str, flags: &[&str], sources: &[PathBuf], binary: &Path) {
    let mut command = Command::new(compiler);
    command.arg("-fno-omit-frame-pointer").args(sources).args(flags).arg("-o").arg(binary);
    let result = command.output().unwrap_or_else(|error| panic!("install {compiler}: {error}"));
    assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
}

/// Runs a target as Crucible would, with the sanitizers' reports in a channel of their own.
pub fn run(
    mut command: Command,
    overrides: &str,
    input: &str,
    symbolizer: &Symbolizer,
) -> Observed {
    let folder = tempfile::tempdir().unwrap();
    let options = format!(
        "symbolize=0:handle_abort=1:handle_sigill=1:print_stacktrace=1:exitcode=86:\
         max_allocation_size_mb=512:log_path={}/report:{overrides}",
        folder.path().display()
    );
    command.env("ASAN_OPTIONS", &options).env("UBSAN_OPTIONS", &options);
    let result = command.output().unwrap();
    let reports = store::files_below(folder.path()).unwrap();
    let mut text = TextEvidence {
        report: reports.iter().map(|file| fs::read_to_string(file).unwrap()).collect(),
        output: String::from_utf8_lossy(&result.stderr).into(),
        ..TextEvidence::default()
    };
    let ending = match result.status.code() {
        Some(0) => Ending::Returned,
        Some(code) => Ending::Exited(code),
        None => Ending::Signalled(result.status.signal().unwrap()),
    };
    let limit = match ending {
        Ending::Exited(exit_code::LIBFUZZER_TIMEOUT) => Some(Limit::Time),
        Ending::Exited(exit_code::LIBFUZZER_MEMORY) => Some(Limit::Memory),
        _ => None,
    };
    let mut facts = ProcessFacts { limit, ..facts(&text, ending, input) };
    symbolizer.symbolize_execution(&mut text, &mut facts);
    admitted(&text, &facts, None)
}
