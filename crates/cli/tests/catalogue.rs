//! Each harness of the catalogue on its real runtime. Nothing here depends on a fault in one.

use crate::common::{Project, column, text};
use crucible_harness::{Selection, Target};
use crucible_workflow::{Silent, seeds::Seeds};
use serde_json::Value;

fn rows(project: &Project, support: &[&str]) -> Vec<Value> {
    let mut rows = project.json("harness list", 0)["harnesses"].as_array().unwrap().clone();
    rows.retain(|row| support.iter().any(|label| row["support"] == *label));
    assert!(!rows.is_empty());
    rows
}

fn pass_their_controls_and_find_new_inputs(support: &str) {
    let project = Project::new();
    for row in rows(&project, &[support]) {
        let name = row["name"].as_str().unwrap();
        let line = format!("fuzz {name} --time 2s --jobs 1 --out {name}");
        let campaign = &project.json(&line, 0)["campaign"];
        let results = column(&campaign["controls"], "/result");
        // The planted faults of a sanitizer that the runtime's compiler lacks do not apply.
        assert!(results[..3] == ["passed"; 3] && results.len() >= 11, "{name}: {results:?}");
        assert_eq!(campaign["harness"]["feedback"], row["feedback"], "{name}");
        // Two seconds give a black box too few executions to be sure of more than its seeds' outcome.
        if row["feedback"] == "black-box" {
            let totals = campaign["timeline"].as_array().unwrap().last().unwrap();
            assert!(totals["outcomes"].as_u64() > Some(0), "{name}");
            continue;
        }
        let selection = Selection { harness: name.into(), ..Selection::default() };
        let target = Target::open(&selection, &|_| {}).unwrap();
        let seeds = Seeds::gather(&target, None, None, 1 << 20, &Silent).unwrap().inputs;
        assert!(project.files(&format!("{name}/corpus")).len() > seeds.len(), "{name}");
    }
}

#[test]
fn the_tested_harnesses_work() {
    pass_their_controls_and_find_new_inputs("tested");
}

#[test]
#[ignore = "builds heavy runtimes; `make test-heavy` runs it"]
fn the_verified_harnesses_work() {
    pass_their_controls_and_find_new_inputs("verified");
}

#[test]
fn the_support_table_shows_each_label_earned_at_its_pin() {
    let table = include_str!("../../../docs/support.md");
    for row in rows(&Project::new(), &["tested", "verified"]) {
        let [name, package, tier, feedback, support] =
            ["name", "package", "tier", "feedback", "support"].map(|it| row[it].as_str().unwrap());
        let start = format!("| `{name}` | {package} | {tier} | {feedback} | {support} | ");
        let outcome = table.lines().find_map(|line| line.strip_prefix(&start));
        assert!(
            outcome.is_some_and(|outcome| outcome.starts_with(char::is_numeric)),
            "{name} has not passed: run `crucible harness verify --table docs/support.md`"
        );
    }
}

#[test]
fn a_harness_that_cannot_be_built_is_no_pass() {
    let project = Project::new();
    let passed = project.json("harness verify onnxruntime/load --table passed.md", 0);
    assert_eq!(column(&passed["harnesses"], "/result"), ["passed"]);
    assert!(text(&project.read("passed.md")).contains("| black-box | tested | 10 passed"));

    let mut without_tools = project.command("harness verify --table none.md");
    project.expect(without_tools.env("PATH", "").env("CRUCIBLE_CACHE", project.path("cache")), 2);
    let table = text(&project.read("none.md"));
    let runnable = rows(&project, &["tested", "verified"]).len();
    assert_eq!(table.matches("| NOT RUN: clang-19 is missing").count(), runnable, "{table}");
}

#[test]
fn an_unavailable_harness_says_why() {
    let project = Project::new();
    for row in rows(&project, &["unavailable"]) {
        let [name, reason] = ["name", "reason"].map(|field| row[field].as_str().unwrap());
        project.refuses(&format!("fuzz {name}"), reason);
        project.refuses(&format!("harness verify {name}"), reason);
    }
}

#[test]
fn a_users_build_replaces_the_wheel() {
    let project = Project::new();
    project.write("build/notes.txt", "");
    project.refuses("harness build litert/load --source build", "it has no ai_edge_litert/");
    project.refuses("harness build litert/load --engine libfuzzer", "only Crucible's own engine");

    // Like a sanitized module, it cannot be imported without ASan's runtime.
    let module =
        "import ctypes; ctypes.CDLL(None)['__asan_init']; raise ImportError('my own build')";
    project.write("build/ai_edge_litert/__init__.py", module);
    project.write("build/numpy.py", "");
    project.refuses("fuzz litert/load --source build", "ImportError: my own build");
}
