//! `crucible gates` on a user's own folder, and each of its gates with what it guards broken.

use crate::common::{Project, text};
use serde_json::{Value, json};
use std::{fs, process::Command};

fn with_a_finding() -> (Project, Value) {
    let project = Project::new();
    project.build("faults/faults.cpp", "faults", "");
    project.write("crashes/one", "a!and more");
    project.write("whole/about.txt", "\u{feff}<b>Planted</b> | [x](y)\r\n");
    let finding =
        project.succeeds("triage crashes --harness faults --out whole")["findings"][0].take();
    (project, finding)
}

#[test]
fn each_evidence_gate_fails_when_what_it_guards_is_broken() {
    let (project, finding) = with_a_finding();
    let open = |code| -> Vec<_> {
        let gates = project.json("gates out", code)["gates"].take();
        let open = gates.as_array().unwrap().iter().filter(|gate| gate["verdict"] != "holds");
        open.map(|gate| gate["number"].as_u64().unwrap()).collect()
    };
    // A copy also shows that nothing depends on where the folder lies.
    let after = |damage: &dyn Fn(), code| {
        let mut copy = Command::new("sh");
        project.expect(
            copy.current_dir(project.path("")).args(["-c", "rm -rf out; cp -r whole out"]),
            0,
        );
        damage();
        open(code)
    };
    assert_eq!(after(&|| {}, 3), [5]);
    let stable = finding["stable"].as_str().unwrap();
    project.succeeds(&format!("decide whole {stable} --by operator --confirm --advisory ADV-1"));
    assert_eq!(after(&|| {}, 0), [0; 0]);
    let [catalogue, chart] =
        ["md", "svg"].map(|end| text(&project.read(&format!("out/catalogue.{end}"))));
    assert!(catalogue.contains("| ADV-1 |") && catalogue.contains(r"\<b\>Planted"), "{catalogue}");
    assert!(
        chart.contains("&lt;b&gt;Planted") && chart.contains("heap-buffer-overflow"),
        "{chart}"
    );

    let edit = |pointer: &'static str, value: Value| {
        let project = &project;
        move || {
            project.edit_record("out/findings.json", |it| {
                *it.pointer_mut(pointer).unwrap() = value.clone()
            });
            project.succeeds("report out --refresh");
        }
    };
    let reproducer = finding["variants"][0]["reproducer"]["sha256"].as_str().unwrap();
    let file = format!("out/reproducers/{reproducer}");
    let sums = |lines: String| project.write("out/SHA256SUMS", lines);
    let rewrite = |name: &str, from: &str, to: &str| {
        project.write(name, text(&project.read(name)).replace(from, to));
    };
    assert_eq!(after(&edit("/findings/0/exact", json!([])), 1), [2, 4]);
    assert_eq!(after(&edit("/findings/0/site/line", json!(1)), 1), [4]);
    assert_eq!(after(&|| project.write("out/campaign.json", "{"), 2)[0], 2);
    assert_eq!(after(&|| project.write(&file, "changed"), 1), [3]);
    assert_eq!(
        after(&|| sums(format!("\u{feff}{reproducer}  reproducers/{reproducer}\r\n\r\n")), 0),
        [0; 0]
    );
    assert_eq!(after(&|| sums(format!("{reproducer}  findings.json")), 1), [3]);
    assert_eq!(after(&|| sums("no hash".into()), 1), [4]);
    assert_eq!(after(&|| fs::remove_file(project.path(&file)).unwrap(), 1), [4]);
    let excerpt =
        edit("/findings/0/variants/0/report_excerpt", json!("AddressSanitizer: double-free"));
    assert_eq!(after(&excerpt, 1), [4]);
    assert_eq!(after(&|| rewrite("out/manifest.json", "heap_read", "elsewhere"), 1), [4, 5]);
    assert_eq!(after(&edit("/findings", json!([])), 1), [4]);
    assert_eq!(after(&edit("/findings/0/variants/0/site/line", json!(1)), 1), [4]);
    assert_eq!(after(&edit("/findings/0/variants/0/report_excerpt", json!("")), 1), [4]);
    assert_eq!(after(&|| rewrite("out/catalogue.md", "ADV-1", "ADV-2"), 1), [7]);
    assert_eq!(after(&|| rewrite("out/catalogue.md", "\n", "\r\n"), 0), [0; 0]);
    assert_eq!(after(&|| rewrite("out/catalogue.svg", "1 finding", "2 findings"), 1), [8]);
    assert_eq!(after(&|| fs::remove_file(project.path("out/catalogue.svg")).unwrap(), 2), [8]);
    assert_eq!(after(&edit("/findings/0/severity", json!("CRITICAL")), 1), [9]);
    assert_eq!(after(&edit("/findings/0/affected_versions", json!("all")), 1), [9]);
    assert_eq!(after(&edit("/findings/0/advisory", json!("ADV-2")), 1), [9]);
    assert_eq!(after(&|| rewrite("out/report.md", "UNRATED", "CRITICAL"), 1), [9]);

    let lock_and_change = || {
        let id =
            project.json("capability-capture faults crashes --out out", 2)["captures"][0]["id"]
                .take();
        project.succeeds(&format!(
            "capability-lock out {} --by operator --positive",
            id.as_str().unwrap()
        ));
        project.write(&format!("out/inputs/{reproducer}"), "changed");
    };
    assert_eq!(after(&lock_and_change, 1), [3]);
    assert!(project.run("gates crashes", 2).contains("INCOMPLETE"));
    project.write("harmless/one", "nothing");
    project.succeeds("triage harmless --harness faults --out none");
    project.succeeds("gates none");
}

#[test]
fn copies_of_an_input_share_a_run_and_a_finding_waits_once() {
    let (project, _) = with_a_finding();
    project.write("crashes/copy", "a!and more");
    project.write("crashes/other", "a!");
    let triaged = project.succeeds("triage crashes --harness faults --out out");
    assert_eq!(triaged["findings"][0]["inputs"].as_array().unwrap().len(), 3);
    assert_eq!((&triaged["counts"]["crash"], project.files("out/evidence").len()), (&json!(3), 2));
    assert_eq!(project.run("gates out", 3).matches("nobody has confirmed").count(), 1);
}
