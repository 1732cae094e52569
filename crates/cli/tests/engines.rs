//! Crucible's mutator inside libFuzzer and AFL++.

use crate::common::{Project, column};

fn finds_the_planted_fault(engine: &str) -> Project {
    let project = Project::new();
    project.build("fixable/fixable.c", "target", "-- -DFIX=0");
    let line = format!("fuzz target --format gguf --engine {engine} --time 4s --jobs 1 --out out");
    let run = (0..5)
        .map(|_| project.json(&line, 0))
        .find(|run| run["findings"][0].is_object())
        .expect("no finding in five runs");
    assert_eq!(column(&run["findings"], "/site/function"), ["read_last_block"]);
    assert_eq!(run["campaign"]["engine"], engine);
    project
}

#[test]
fn libfuzzer_runs_with_the_mutator() {
    finds_the_planted_fault("libfuzzer");
}

#[test]
fn afl_runs_with_the_mutator() {
    let project = finds_the_planted_fault("afl");
    let setup = crate::common::text(&project.read("out/afl/job0/fuzzer_setup"));
    assert!(setup.contains("libcrucible_mutator.so"), "{setup}");

    let arms = "--arms afl,afl-mutator --trials 1 --time 3s --jobs 1";
    project.succeeds(&format!("experiment run target --format gguf {arms} --out both"));
    for (arm, has_mutator) in [("afl", false), ("afl-mutator", true)] {
        let setup = crate::common::text(
            &project.read(&format!("both/trials/{arm}/1/afl/job0/fuzzer_setup")),
        );
        assert_eq!(setup.contains("libcrucible_mutator.so"), has_mutator, "{setup}");
    }
}

#[test]
fn the_mutator_must_be_defined_and_called() {
    let project = Project::new();
    project.write("empty/notes", "");
    project.refuses("verify-mutators empty", "no libFuzzer harness");

    project.build("fixable/fixable.c", "with/mutator", "--engine libfuzzer -- -DFIX=1");
    assert_eq!(
        column(&project.json("verify-mutators with", 0)["harnesses"], "/result"),
        ["called"]
    );

    project.build_foreign("fixable/fixable.c", "with/none", "-DFIX=1");
    project.build_foreign("unsound/unsound.c", "with/other", "-DFLAW=SOUND -DOWN_MUTATOR");
    let results = column(&project.json("verify-mutators with", 1)["harnesses"], "/result");
    assert_eq!(results, ["called", "not_defined", "not_called"]);
}

#[test]
fn a_foreign_binary_runs_under_its_own_engine_with_no_control_claimed() {
    let project = Project::new();
    project.build_foreign("fixable/fixable.c", "foreign", "-DFIX=1");
    project.refuses("fuzz foreign --engine crucible", "is a libFuzzer binary");
    let run = project.json("fuzz foreign --format gguf --time 2s --jobs 1", 0);
    assert_eq!(column(&run["campaign"]["controls"], "/result"), ["not_applicable"; 11]);
}
