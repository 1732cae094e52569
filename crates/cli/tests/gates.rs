//! `regress`, `capability` and `verify-fix`, with each of their exit codes.

use crate::common::{Project, column};
use serde_json::{Value, json};

/// The builds of `controls/fixable`, by the value of its FIX.
fn fixable(builds: &[&str]) -> Project {
    let project = Project::new();
    for fix in builds {
        project.build("fixable/fixable.c", fix, &format!("-- -DFIX={fix}"));
    }
    project.model_with_blocks("crashes/zero", 0);
    project
}

#[test]
fn regress_gives_the_first_exit_code_that_applies() {
    let project = fixable(&["NONE"]);
    project.model_with_blocks("crashes/clean", 1);
    let stable =
        column(&project.json("triage crashes --harness NONE --out out", 0)["findings"], "/stable")
            .remove(0);
    assert_eq!(project.json("regress out/manifest.json", 3)["await_decision"], 1);
    project.run(&format!("decide out {stable} --by operator --confirm"), 0);
    assert_eq!(project.json("regress out", 0)["agree"], 2);

    let manifest = project.record("out/manifest.json");
    let crash = manifest["entries"]
        .as_array()
        .unwrap()
        .iter()
        .position(|entry| entry["observation"] == "crash")
        .unwrap();
    let entry = &manifest["entries"][crash];
    let with_edit = |file: &str, edit: &dyn Fn(&mut Value), code| {
        let original = project.read(file);
        project.edit_record(file, edit);
        let receipt = project.json("regress out", code);
        project.write(file, original);
        receipt["entries"][crash].clone()
    };
    for (field, other) in [
        ("class", json!("abort")),
        ("exact", json!("e1-0")),
        ("stable", json!("s1-0")),
        ("site", json!({ "function": "elsewhere", "file": null, "line": null })),
        ("text", entry["input"].clone()),
    ] {
        with_edit(
            "out/manifest.json",
            &|manifest| manifest["entries"][crash][field] = other.clone(),
            1,
        );
    }
    let evidence = format!("out/{}", entry["evidence"].as_str().unwrap());
    let admission = format!(
        "out/admissions/{}/{}.json",
        &project.record("out/findings.json")["harness"]["binary"].as_str().unwrap()[..16],
        entry["input"].as_str().unwrap()
    );
    for unjudged in [
        with_edit(&evidence, &|evidence| evidence["facts"] = Value::Null, 2),
        with_edit(
            &evidence,
            &|evidence| evidence["text"]["output"] = json!("another run's log"),
            2,
        ),
        with_edit(&admission, &|admission| admission["harness"] = entry["input"].clone(), 2),
    ] {
        assert_eq!(unjudged["observation"], Value::Null);
    }
    with_edit("out/manifest.json", &|manifest| manifest["entries"] = json!([]), 2);

    std::fs::remove_file(project.path(&admission)).unwrap();
    project.run("regress out", 2);
    assert!(!project.path(&admission).exists());
}

#[test]
fn a_capture_counts_only_once_a_person_has_locked_it() {
    let project = fixable(&["NONE", "WHOLE"]);
    project.model_with_blocks("crashes/clean", 1);
    let [clean, crash] =
        column(&project.json("capability-capture NONE crashes --out caps", 2)["captures"], "/id")
            .try_into()
            .unwrap();
    let raw = project.read(&format!("caps/captures/{crash}.json"));
    assert_eq!(
        project.json("capability-capture NONE crashes --out caps", 2)["captures"][1]["stored"],
        false
    );
    assert_eq!(project.read(&format!("caps/captures/{crash}.json")), raw);
    project.run("capability NONE caps", 2);

    project.refuses(
        &format!("capability-lock caps {clean} --by operator --positive"),
        "cannot be a positive",
    );
    project.run(&format!("capability-lock caps {crash} --by operator --positive"), 0);
    project.refuses(
        &format!("capability-lock caps {crash} --by operator --negative"),
        "locked already",
    );
    project.run("capability NONE caps", 0);
    project.run("capability WHOLE caps", 1);

    let lock = format!("caps/locks/{crash}.json");
    let whole = project.read(&lock);
    project.edit_record(&lock, |lock| lock["stable"] = json!(""));
    project.run("capability NONE caps", 2);
    project.write(&lock, whole);
    std::fs::remove_dir_all(project.path("caps/inputs")).unwrap();
    assert!(project.run("capability NONE caps", 2).contains("skipped"));
}

#[test]
fn only_a_real_fix_is_called_fixed() {
    let project = fixable(&["NONE", "WHOLE", "REJECTS_ALL", "OTHER_FAULT", "PARTIAL", "FLAKY"]);
    let verify = |old: &str, new: &str, code| {
        project.json(
            &format!("verify-fix crashes/zero --old {old} --new {new} --time 2s --out {new}-out"),
            code,
        )
    };
    let fixed = verify("NONE", "WHOLE", 0);
    assert_eq!((&fixed["verdict"], &fixed["search"]["variants"]), (&json!("fixed"), &json!([])));
    assert_eq!(verify("NONE", "NONE", 1)["verdict"], "still_present");
    assert_eq!(verify("NONE", "FLAKY", 1)["verdict"], "still_present");
    assert_eq!(verify("NONE", "OTHER_FAULT", 1)["verdict"], "different_fault");
    assert_eq!(verify("NONE", "REJECTS_ALL", 2)["verdict"], "unknown");
    assert_eq!(verify("WHOLE", "WHOLE", 2)["verdict"], "unknown");

    let partial = verify("NONE", "PARTIAL", 1);
    assert_eq!(column(&partial["search"]["variants"], "/site/function"), ["read_last_block"]);

    project.build("fixable/fixable.c", "BLIND", "-- -DFIX=NONE -fno-sanitize=address");
    assert!(
        verify("NONE", "BLIND", 2)["reason"].as_str().unwrap().contains("without AddressSanitizer")
    );
}
