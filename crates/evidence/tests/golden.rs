//! Real logs and what is read from them. The identities in `expected.txt` are frozen: if one
//! changes while its log does not, that identity's version must change too.
//!
//! `UPDATE_GOLDEN=1` rewrites the expectations.

use crucible_evidence::{Observation, observe_log, store};
use std::{fs, path::PathBuf};

fn golden(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name)
}

fn describe(log: PathBuf) -> String {
    let observed = observe_log(&fs::read_to_string(&log).unwrap());
    assert_eq!(observed.observation, Observation::Unknown);
    let fault = observed.fault.unwrap_or_else(|| panic!("no fault in {}", log.display()));
    let lines = [
        Some(format!("{} {} {}", fault.class, fault.stable, fault.exact)),
        Some(format!(
            "in {} at {}",
            fault.site.function,
            fault.site.location().unwrap_or("?".into())
        )),
        fault.access.map(|access| format!("access: {}", access.name())),
        fault.condition.map(|condition| format!("condition: {condition}")),
        fault.message.map(|message| format!("message: {message}")),
    ];
    let lines: String = lines.iter().flatten().map(|line| format!("    {line}\n")).collect();
    format!("{}\n{lines}", log.file_stem().unwrap().display())
}

#[test]
fn logs_read_as_recorded() {
    let logs = store::files_below(&golden("logs")).unwrap();
    let actual: String = logs.into_iter().map(describe).collect();
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(golden("expected.txt"), &actual).unwrap();
    }
    let expected = fs::read_to_string(golden("expected.txt")).unwrap();
    for (actual, expected) in actual.lines().zip(expected.lines()) {
        assert_eq!(actual, expected);
    }
    assert_eq!(actual.lines().count(), expected.lines().count());
}

#[test]
fn the_form_of_a_log_does_not_change_its_fault() {
    let fault = |name: &str| {
        let log = fs::read_to_string(golden(&format!("logs/{name}.log"))).unwrap();
        observe_log(&log).fault.unwrap()
    };
    for variant in ["clang-heap-write-colour", "clang-overflow-colour", "clang-ggml-assert-crlf"] {
        assert_eq!(fault(variant).exact, fault(variant.rsplit_once('-').unwrap().0).exact);
    }
    for name in ["heap-write", "double-free", "null", "overflow", "assert", "exception", "tsan"] {
        assert_eq!(fault(&format!("clang-{name}")).stable, fault(&format!("gcc-{name}")).stable);
    }
}
