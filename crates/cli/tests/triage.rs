//! `replay`, `triage`, `minimize`, `report` and `decide`, on planted faults.

use crate::common::{Project, column};
use serde_json::json;
use std::collections::BTreeSet;

const FAULTS: &str = "abcdefghijklmnopqrstuz";

#[test]
fn planted_faults_are_neither_merged_nor_split_on_our_harness_or_a_libfuzzer_binary() {
    let project = Project::new();
    project.build("faults/faults.cpp", "ours", "");
    project.build_foreign("faults/faults.cpp", "foreign", "");
    // The layout of AFL++, whose queue and note are no crashes.
    for letter in FAULTS.chars().chain(['y', 'x']) {
        for value in ['1', 'z'] {
            project.write(
                &format!("afl/default/crashes/id:{letter},{value}"),
                format!("{letter}!{value} and some padding"),
            );
        }
    }
    for other in ["crashes/README.txt", "queue/id:0", "fuzzer_stats"] {
        project.write(&format!("afl/default/{other}"), "a!");
    }
    let identities = ["ours", "foreign"].map(|harness| {
        let run = project.json(&format!("triage afl --harness {harness} --timeout 1s --minimize-time 0 --out {harness}-out"), 0);
        let counts = json!({ "crash": 42, "suspect": 2, "diagnostic": 2, "clean": 2, "intercepted_fault": 0, "ambiguous": 0, "incomplete": 0, "unknown": 0 });
        assert_eq!(run["counts"], counts, "{harness}: {}", run["other_inputs"]);
        for finding in run["findings"].as_array().unwrap() {
            let letters: Vec<_> = column(&finding["inputs"], "").iter().map(|path| path.split(',').next().unwrap().to_owned()).collect();
            assert!(letters.len() == 2 && letters[0] == letters[1], "{harness}: {finding}");
            assert_eq!((&finding["severity"], &finding["affected_versions"]), (&json!("UNRATED"), &json!("unknown")));
        }
        column(&run["findings"], "/stable").into_iter().collect::<BTreeSet<_>>()
    });
    assert_eq!(identities[0].len(), FAULTS.len());
    // Only our build checks for a division by zero; in the other the processor does.
    assert_eq!(identities[0].difference(&identities[1]).count(), 1);
}

#[test]
fn text_alone_proves_nothing() {
    let project = Project::new();
    project.build("faults/faults.cpp", "faults", "");
    project.write("fake", "y!");
    project.write("fake-then-abort", "z!");
    let fake = project.json("replay faults fake", 0);
    assert_eq!(
        (&fake["observation"], &fake["needs_human_triage"]),
        (&json!("diagnostic"), &json!(false))
    );
    let real = project.json("replay faults fake-then-abort", 0);
    assert_eq!(
        (&real["class"], &real["site"]["function"]),
        (&json!("abort"), &json!("fake_then_abort"))
    );

    project.write("log", real["text"]["report"].as_str().unwrap().replace('\n', "\r\n"));
    let log = project.json("replay --log log", 2);
    assert_eq!((&log["observation"], &log["stable"]), (&json!("unknown"), &real["stable"]));
}

#[test]
fn a_manifest_holds_until_the_next_build() {
    let project = Project::new();
    project.write("fake", "y!");
    project.build("faults/faults.cpp", "faults", "--intercepts-faults");
    assert_eq!(project.json("replay faults fake", 0)["observation"], "intercepted_fault");
    project.build("faults/faults.cpp", "faults", "-- -O0");
    assert_eq!(project.json("replay faults fake", 0)["observation"], "diagnostic");
}

#[test]
fn an_exit_is_ambiguous_and_a_flood_is_incomplete_in_bounded_memory() {
    let project = Project::new();
    project.write("trigger", "!");
    project.build("unsound/unsound.c", "exits", "-- -DFLAW=EXITS");
    assert_eq!(project.json("replay exits trigger", 2)["observation"], "ambiguous");
    project.build("unsound/unsound.c", "floods", "-- -DFLAW=FLOODS");
    assert!(project.peak_memory("replay floods trigger --timeout 1m", 2) < 150);
}

#[test]
fn minimizing_keeps_the_fault_and_a_finding_shows_the_field() {
    let project = Project::new();
    project.build("fixable/fixable.c", "ours", "-- -DFIX=0");
    project.model_with_blocks("crashes/zero", 0);
    let before = project.json("replay ours crashes/zero", 0);
    let minimized = project.json("minimize ours crashes/zero --out small", 0);
    assert!(minimized["finished"] == true && project.read("small").len() < 40);
    assert_eq!(project.json("replay ours small", 0)["exact"], before["exact"]);
    project.refuses("minimize ours seeds/tiny-llama.gguf --out never", "shows no fault");

    let run = project.json("triage crashes --harness ours --out out", 0);
    let variant = &run["findings"][0]["variants"][0];
    assert_eq!(
        variant["nearest_valid"]["differences"],
        json!([{ "path": "llama.block_count", "before": "1", "after": "0" }])
    );
    assert_eq!(variant["reproduction"], json!({ "reproduced": 5, "runs": 5 }));
    assert_eq!(variant["source"]["line_text"], "sink = table[blocks - 1];");
    assert!(project.run("report out --format html", 0).contains("llama.block_count"));
}

#[test]
fn minimizing_does_not_drift_to_a_nearer_fault() {
    let project = Project::new();
    project.build_foreign("faults/faults.cpp", "foreign", "");
    // Dropping its first two bytes leaves another fault.
    project.write("input", "r!s!n!");
    project.run("minimize foreign input --out small", 0);
    assert_eq!(project.read("small"), b"r!");
}

#[test]
fn decisions_are_recorded_and_outlast_another_triage() {
    let project = Project::new();
    project.build("faults/faults.cpp", "faults", "");
    project.write("first/a", "a!");
    project.write("second/n", "n!");
    let stable =
        column(&project.json("triage first --harness faults --out out", 0)["findings"], "/stable")
            .remove(0);
    project.refuses(
        &format!("decide out {stable} --by operator --cvss high"),
        "not a valid CVSS vector",
    );
    project.refuses("decide out s1-0 --by operator --confirm", "no finding");
    let vector = "CVSS:3.1/AV:L/AC:L/PR:N/UI:R/S:U/C:N/I:N/A:H";
    project.run(
        &format!(
            "decide out {stable} --by operator --cvss {vector} --advisory ADV-1 --legacy 00Ab"
        ),
        0,
    );

    let run = project.json("triage second --harness faults --out out", 0);
    assert_eq!(column(&run["findings"], "/severity"), ["MEDIUM", "UNRATED"]);
    let first = &project.json("report out --format json", 0)["findings"][0];
    assert_eq!(
        [&first["cvss"]["ratified_by"], &first["advisory"], &first["legacy"]],
        ["operator", "ADV-1", "00Ab"]
    );
    let sarif: serde_json::Value =
        serde_json::from_str(&project.run("report out --format sarif", 0)).unwrap();
    assert_eq!(column(&sarif["runs"][0]["results"], "/level"), ["error", "warning"]);

    project.run(&format!("decide out {stable} --by operator --dismiss"), 0);
    let summary =
        project.run("triage first --harness faults --known out/decisions.json --out elsewhere", 0);
    assert!(
        summary.contains("0 findings, and 1 dismissed") && !summary.contains("heap_read"),
        "{summary}"
    );

    project.edit_record("out/findings.json", |record| record["schema_version"] = json!(99));
    project.refuses("report out", "upgrade Crucible");
    project.write("out/findings.json", "{");
    project.refuses("report out", "damaged");
}
