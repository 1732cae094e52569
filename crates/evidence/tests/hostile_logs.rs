//! Any text can reach the parsers. None may make them panic, stall or see a crash.

mod common;

use crucible_evidence::*;
use std::{
    fs,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

fn golden_logs() -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden/logs");
    store::files_below(&folder).unwrap().iter().map(|log| fs::read(log).unwrap()).collect()
}

#[test]
fn damaged_logs_never_make_a_survivor_a_finding() {
    let (logs, symbolizer) = (golden_logs(), Symbolizer::new());
    let pieces =
        ["é", "(", ")", "<", ">", " /", ":", "\n", "operator", "+0x", "99999999999999999999"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..600 {
        let mut log = random.choice(&logs).unwrap().clone();
        log.truncate(2000);
        for _ in 0..random.usize(1..20) {
            let start = random.usize(..=log.len());
            let end = random.usize(start..=log.len().min(start + 12));
            log.splice(start..end, random.choice(pieces).unwrap().bytes());
        }
        let log = String::from_utf8_lossy_owned(log);
        let text =
            TextEvidence { report: symbolizer.symbolize(&log), output: log, ..Default::default() };
        let observe = |ending| common::admitted(&text, &common::facts(&text, ending, ""), None);
        assert_eq!(observe(Ending::Returned).finding(), None);
        assert!(observe(Ending::Signalled(6)).fault.is_some());
    }
}

#[test]
fn repetition_costs_no_more_than_its_length() {
    let abort = "==1==ERROR: AddressSanitizer: ABRT on 0x1\n#0 0x1 in ggml_abort g.c:1\n#1 0x1 in f b.c:1\n\n";
    for (start, unit, end) in [
        ("", "==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0\n", ""),
        ("", "Traceback (most recent call last):\n", ""),
        ("", "a.c:1: x\n", abort),
        ("", "a.c:1: ", "' failed."),
        ("==1==ERROR: AddressSanitizer: stack-overflow on 0\n", "#0 0x1 in f a.c:1\n", ""),
        ("a.c:1: runtime error: x\n#0 0x1 in ", "<(operator ", ""),
        ("a.c:1: runtime error: x\n#0 0x1 in _Z", "N1a", ""),
    ] {
        let time = |count| {
            let log = format!("{start}{}{end}", unit.repeat(count));
            let once = |_| {
                let started = Instant::now();
                observe_log(&log);
                started.elapsed()
            };
            (0..3).map(once).min().unwrap()
        };
        // Sixteen times the text would take a quadratic parser 256 times as long.
        assert!(time(8000) < time(500) * 80 + Duration::from_millis(100), "{unit}");
    }
}

#[test]
fn only_regular_elf_files_of_the_right_build_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let own = std::env::current_exe().unwrap();
    let symbolizer = Symbolizer::new();
    for module in [&pipe, folder.path(), &common::control("faults.cpp"), Path::new("/missing")] {
        let report = format!("    #0 0x1  ({}+0x10)\n", module.display());
        assert_eq!(symbolizer.symbolize(&report), report);
    }

    let named = |offset: &u64| symbolizer.frames(&own, *offset)[0].function.is_some();
    let offset = (0..).step_by(4096).take(10_000).find(named).unwrap();
    let frame = format!("    #0 0x1  ({}+{offset:#x})", own.display());
    assert!(symbolizer.symbolize(&format!("{frame}\n")).contains(" in "));
    assert!(!symbolizer.symbolize(&format!("{frame} (BuildId: 00)\n")).contains(" in "));
}
