//! Each of the eight results, and what text from an input cannot do to them.

mod common;

use common::{admitted, facts};
use crucible_evidence::{Ending::*, Observation::*, *};

const OVERFLOW: &str = include_str!("golden/logs/clang-heap-write.log");
const ASSERTED: &str = include_str!("golden/logs/clang-ggml-assert.log");
const ASSERTED_ALONE: &str = include_str!("golden/logs/gcc-assert-alone.log");
const CUT: &str = include_str!("golden/logs/clang-heap-write-cut.log");
const TRACEBACK: &str = include_str!("golden/logs/python-traceback.log");
const DIED: Ending = Exited(exit_code::SANITIZER);

fn text(report: &str, output: &str) -> TextEvidence {
    TextEvidence { report: report.into(), output: output.into(), ..TextEvidence::default() }
}

fn ended(text: &TextEvidence, ending: Ending) -> Observed {
    admitted(text, &facts(text, ending, "input"), None)
}

fn abort_in(frames: &[&str], output: &str) -> Fault {
    let stack: String =
        frames.iter().enumerate().map(|(n, f)| format!("#{n} 0x1 in {f}\n")).collect();
    let report = format!("==1==ERROR: AddressSanitizer: ABRT on unknown address 0x1\n{stack}\n");
    ended(&text(&report, output), DIED).fault.unwrap()
}

#[test]
fn endings_and_text_decide_together() {
    for (report, output, ending, expected) in [
        (OVERFLOW, "", DIED, Crash),
        (OVERFLOW, "", Signalled(6), Crash),
        ("", "", Signalled(11), Suspect),
        ("", OVERFLOW, Signalled(11), Suspect),
        ("", OVERFLOW, Returned, Diagnostic),
        (OVERFLOW, "", Returned, Diagnostic),
        ("", TRACEBACK, Returned, Diagnostic),
        ("", "loader.cpp:12: loading 3 tensors\n", Returned, Clean),
        ("", OVERFLOW, DIED, Ambiguous),
        ("", OVERFLOW, Exited(exit_code::LIBFUZZER_FAULT), Ambiguous),
        (OVERFLOW, "", Exited(3), Ambiguous),
        ("", "", Exited(0), Ambiguous),
        ("", "", Signalled(13), Ambiguous),
        ("", "", Signalled(9), Incomplete),
        (OVERFLOW, "", Stopped, Incomplete),
        (CUT, "", DIED, Incomplete),
    ] {
        let observed = ended(&text(report, output), ending);
        assert_eq!(observed.observation, expected, "{ending:?}: {}", observed.reason);
        assert_eq!(observed.finding().is_some(), expected.needs_human_triage());
    }
}

#[test]
fn cut_evidence_and_unreached_inputs_are_incomplete() {
    let loud = |report| TextEvidence { output_cut: true, ..text(report, "...") };
    assert_eq!(ended(&loud(""), Returned).observation, Incomplete);
    assert_eq!(ended(&loud(OVERFLOW), DIED).observation, Crash);
    let long = TextEvidence { report_cut: true, ..text(OVERFLOW, "") };
    assert_eq!(ended(&long, DIED).observation, Incomplete);
    let text = text(OVERFLOW, "");
    let early = ProcessFacts { reached_input: false, ..facts(&text, DIED, "input") };
    assert_eq!(admitted(&text, &early, None).observation, Incomplete);
}

#[test]
fn whatever_is_not_bound_by_hash_is_unknown() {
    let (text, other) = (text(OVERFLOW, ""), Sha256::of("other"));
    let mut facts = facts(&text, DIED, "input");
    let good = Admission::new(facts.input, facts.binary, "test");
    for (admission, facts) in [
        (None, Some(&facts)),
        (Some(good.clone()), None),
        (Some(Admission { input: other, ..good.clone() }), Some(&facts)),
        (Some(Admission { harness: other, ..good.clone() }), Some(&facts)),
    ] {
        assert_eq!(observe(admission.as_ref(), &text, facts, None).observation, Unknown);
    }
    let mut text = text;
    facts.text = other;
    Symbolizer::new().symbolize_execution(&mut text, &mut facts);
    assert_eq!(observe(Some(&good), &text, Some(&facts), None).observation, Unknown);
}

#[test]
fn a_manifest_counts_for_its_own_build_only() {
    let folder = tempfile::tempdir().unwrap();
    let binary = folder.path().join("target.v2");
    let text = text("", ASSERTED_ALONE);
    let facts = facts(&text, Returned, "input");
    assert_eq!(Manifest::load_beside(&binary).unwrap(), None);
    Manifest::intercepting(facts.binary).write_beside(&binary).unwrap();
    assert!(folder.path().join("target.v2.manifest.json").exists());

    let manifest = Manifest::load_beside(&binary).unwrap();
    assert_eq!(admitted(&text, &facts, manifest.as_ref()).observation, InterceptedFault);
    let rebuilt = ProcessFacts { binary: Sha256::of("rebuilt"), ..facts };
    assert_eq!(admitted(&text, &rebuilt, manifest.as_ref()).observation, Diagnostic);
}

#[test]
fn only_text_that_fits_the_stack_is_used() {
    let (real, report) = ASSERTED.split_once('\n').unwrap();
    let fault = |output: &str| ended(&text(report, output), DIED).fault.unwrap();
    let plain = fault(real);
    assert_eq!(plain.condition.as_deref(), Some("rows > 0"));
    let fakes = format!(
        "other.c:9: GGML_ASSERT(a) failed\nfaults.cpp:1: GGML_ASSERT(b) failed\n{OVERFLOW}"
    );
    assert_eq!(fault(&format!("{fakes}\n....{real}\n{fakes}")), plain);
    assert_eq!(fault("other.c:9: GGML_ASSERT(a) failed").condition, None);
}

#[test]
fn an_assertion_keeps_its_line_when_calls_were_merged() {
    let merged = ["ggml_abort /s/ggml.c:272", "load /s/a.c:20"];
    let fault = abort_in(&merged, "a.c:12: GGML_ASSERT(n > 0) failed");
    assert_eq!((fault.site.line, fault.condition.as_deref()), (Some(12), Some("n > 0")));
    let [one, two] =
        ["a.c:12: bad type 1", "a.c:12: bad type 2"].map(|said| abort_in(&merged, said));
    assert_eq!(one.exact, two.exact);
}

#[test]
fn a_rust_panic_is_blamed_on_its_caller() {
    let stack = [
        "abort (/lib/libc.so.6+0x1)",
        "core::panicking::panic /rustc/1/p.rs:1",
        "m::read /s/panic.rs:4",
    ];
    let fault = abort_in(&stack, include_str!("golden/logs/rust-panic.log"));
    assert_eq!((fault.class, &*fault.site.function), (Class::Panic, "m::read"));
    assert_eq!(fault.condition.as_deref(), Some("length >= 24"));
}

#[test]
fn an_abort_without_a_sanitizer_is_suspect_with_its_assertion() {
    let observed = ended(&text("", ASSERTED_ALONE), Signalled(6));
    let fault = observed.fault.unwrap();
    assert_eq!((observed.observation, fault.class), (Suspect, Class::Assertion));
    assert_eq!(fault.site.function, "c_assert");
    let stable = |output| ended(&text("", output), Signalled(6)).fault.unwrap().stable;
    assert_eq!(stable("a.c:3: unknown type 1\n"), stable("a.c:3: unknown type 2\n"));
    assert_ne!(stable("a.c:3: unknown type 1\n"), stable("a.c:4: unknown type 1\n"));
    assert_eq!(ended(&text("", ASSERTED_ALONE), Signalled(11)).fault.unwrap().class, Class::Segv);
}

#[test]
fn a_bare_stack_places_a_signal() {
    let handler = "#0 0x1 in crucible_on_signal /s/r.c:1\n";
    for (inner, signal, observation, class) in [
        ("", 11, Suspect, Class::Segv),
        (
            "#1 0x1 in abort (/lib/libc.so.6+0x1)\n#2 0x1 in ggml_abort g.c:1\n",
            6,
            Crash,
            Class::Assertion,
        ),
    ] {
        let stack = format!("{handler}{inner}#3 0x1 in load /s/a.c:3\n\n");
        let observed = ended(&text(&stack, ""), Signalled(signal));
        let fault = observed.fault.unwrap();
        assert_eq!(
            (observed.observation, fault.class, &*fault.site.function),
            (observation, class, "load")
        );
    }
}

#[test]
fn unattributed_faults_stay_apart() {
    let in_entry =
        |line| abort_in(&[&format!("LLVMFuzzerTestOneInput /s/a.c:{line}"), "serve /s/r.c:1"], "");
    assert_eq!(in_entry(3).site.function, UNATTRIBUTED);
    assert_ne!(in_entry(3).stable, in_entry(4).stable);

    let silent = text("", "");
    let frameless = |input| admitted(&silent, &facts(&silent, Signalled(11), input), None);
    assert_ne!(frameless("a").fault.unwrap().stable, frameless("b").fault.unwrap().stable);
}

#[test]
fn a_limit_is_placed_at_the_outermost_target_frame() {
    let fault = |inner: &str, line: u32| {
        let stack = format!(
            "#0 0x1 in {inner} /s/a.c:1\n#1 0x1 in load /s/a.c:{line}\n#2 0x1 in main /s/m.c:1\n\n"
        );
        let text = text(&stack, OVERFLOW);
        let facts =
            ProcessFacts { limit: Some(Limit::Memory), ..facts(&text, Signalled(9), inner) };
        admitted(&text, &facts, None).finding().unwrap().clone()
    };
    let (one, two) = (fault("grow", 5), fault("copy", 6));
    assert_eq!(
        (one.class, &*one.site.function, &one.exact),
        (Class::OutOfMemory, "load", &two.exact)
    );
    assert_eq!(fault("__sanitizer_malloc_hook", 5).class, Class::AllocationTooLarge);
}

#[test]
fn the_public_fields_are_at_the_top_level() {
    for observed in [ended(&text(OVERFLOW, ""), DIED), ended(&text("", ""), Returned)] {
        let json = serde_json::to_value(&observed).unwrap();
        let crashed = observed.observation == Crash;
        assert_eq!(json["observation"], observed.observation.name());
        assert_eq!(json["needs_human_triage"], crashed);
        for field in ["class", "exact", "stable", "site"] {
            assert_eq!(json.get(field).unwrap().is_null(), !crashed);
        }
        assert_eq!(serde_json::from_value::<Observed>(json).unwrap(), observed);
    }
}
