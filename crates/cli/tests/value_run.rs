//! `value-run`, on shell scripts with planted faults and on the shipped example.

use crate::common::{Project, column};
use serde_json::json;
use std::{path::Path, process::Command};

/// The model is an array, and a sound tool copies it.
const SOUND: &str = r#"cp "$1" "$2/out.npy""#;
const SETTINGS: &str = r#"
model = "model.npy"
[converter]
command = ["sh", "converter.sh", "{model}", "{out}"]
version = ["/bin/sh", "-c", "echo 1.2"]
[reference]
command = ["sh", "reference.sh", "{model}", "{out}", "{inputs}"]
[direct]
command = ["sh", "runtime.sh", "{model}", "{out}"]
[reloaded]
command = ["sh", "runtime.sh", "{model}", "{out}"]
"#;

/// Copies the model with its last four bytes taken from `source`.
fn ending_from(source: &str) -> String {
    format!(r#"(head -c -4 "$1"; head -c 4 {source}) > "$2/out.npy""#)
}

fn with_tools(converter: &str, runtime: &str) -> Project {
    let project = Project::new();
    let header = "{'descr':'<i4','fortran_order':False,'shape':(2,)}\n";
    let start = [&b"\x93NUMPY\x01\0"[..], &[header.len() as u8, 0], header.as_bytes()];
    project.write("model.npy", [&start.concat()[..], &[1; 8]].concat());
    project.write("run.toml", format!("\u{feff}{}", SETTINGS.replace('\n', "\r\n")));
    project.write("converter.sh", converter);
    project.write("reference.sh", SOUND);
    project.write("runtime.sh", runtime);
    project
}

#[test]
fn a_planted_fault_is_laid_at_the_right_door() {
    let faulty = ending_from("/dev/zero");
    for (converter, runtime, code, attribution) in [
        (SOUND, SOUND, 0, "none"),
        (&faulty, SOUND, 1, "conversion_only"),
        (SOUND, &faulty, 1, "runtime_only"),
    ] {
        let project = with_tools(converter, runtime);
        let run = project.json("value-run run.toml --out out", code);
        assert_eq!(run["roundtrip"]["attribution"], attribution);
        let again = project.json("value-roundtrip out/roundtrip.json", code);
        assert_eq!(again["attribution"], attribution);
        let converter =
            json!({ "role": "converter", "name": "sh", "version": "1.2", "supervised": true });
        assert_eq!(again["tools"][0], converter);
        project.refuses("value-run run.toml --out out", "not empty");
    }
}

#[test]
fn a_tool_that_gives_no_output_leaves_the_verdict_unknown() {
    for (runtime, limits, cause) in [
        ("echo broken; exit 3", "", "direct exited with code 3"),
        ("true", "", "wrote 0"),
        (r#"ln -s "$1" "$2/out.npy""#, "", "no regular file"),
        ("sleep 60", "time = '1s'", "ran longer than 1s"),
        (r#"exec head -c 2000 /dev/zero > "$2/out.npy""#, "file = '1kB'", "signal 25"),
        ("exec dd if=/dev/zero of=/dev/null bs=100M count=1", "memory = '50MB'", "code 1"),
        (r#"echo text > "$2/out.npy""#, "", "not an .npy"),
        (&ending_from("/dev/urandom"), "", "direct does not agree with itself"),
    ] {
        let project = with_tools(SOUND, runtime);
        project.write("run.toml", format!("{SETTINGS}[limits]\n{limits}"));
        let run = project.json("value-run run.toml --mutants 2", 2);
        assert!(run["reason"].as_str().unwrap().contains(cause), "{run}");
        assert_eq!((&run["verdict"], &run["mutants"]), (&json!("UNKNOWN"), &json!(null)));
        assert!(run["roundtrip"]["attribution"].is_null(), "{run}");
    }
    let project = with_tools(SOUND, SOUND);
    project.write("run.toml", SETTINGS.replace("\"{model}\", ", ""));
    project.refuses("value-run run.toml", "has no {model}");
}

#[test]
fn a_tool_has_only_what_the_settings_allow() {
    let project = with_tools(SOUND, SOUND);
    project.write("data/table", "text");
    project.write("cache/old", "");
    project.write("input", "text");
    let (data, cache) = (project.path("data"), project.path("cache"));
    for (needs, allowance) in [
        (format!("cat '{}/table'", data.display()), "[access]\nreadable = ['data']"),
        (format!("echo > '{}/new'", cache.display()), "[access]\nwritable = ['cache']"),
        ("head -c 1 /dev/full".into(), "[access]\ndevices = ['/dev/full']"),
        ("test \"$MODE\" = fast".into(), "[access]\nenvironment = { MODE = 'fast' }"),
        ("test \"$TOKEN\" = hidden".into(), "[access]\ninherit = ['TOKEN']"),
        ("grep text \"$3\"".into(), "inputs = ['input']"),
    ] {
        project.write("reference.sh", format!("{needs} && {SOUND}"));
        for (allowance, code) in [("", 2), (allowance, 0)] {
            project.write("run.toml", SETTINGS.replacen("[c", &format!("{allowance}\n[c"), 1));
            project.expect(project.command("value-run run.toml").env("TOKEN", "hidden"), code);
        }
    }
    let records = project.files("crucible-out").into_iter().map(|it| std::fs::read(it).unwrap());
    assert!(!crate::common::text(&records.flatten().collect::<Vec<_>>()).contains("hidden"));
}

#[test]
fn mutants_find_a_fault_that_the_model_itself_does_not_show() {
    let unless_original = |otherwise: &str| {
        format!(
            r#"if grep -q "'<i4','fortran_order':False,'shape':(2,)" "$1"; then {SOUND}; else {otherwise}; fi"#
        )
    };
    let project = with_tools(SOUND, SOUND);
    project.json("value-run run.toml --mutants 3", 0);
    // Some of these are arrays of records, which cannot be compared.
    let sound = project.json("value-run run.toml --mutants 12", 2);
    assert_eq!(sound["mutants"]["counts"]["disagreed"], 0);

    project.write("runtime.sh", unless_original(&ending_from("/dev/zero")));
    let run = project.json("value-run run.toml --mutants 12", 1);
    assert_eq!(run["roundtrip"]["verdict"], "MATCH");
    let results = run["mutants"]["results"].as_array().unwrap();
    let found = results.iter().find(|mutant| mutant["outcome"] == "disagreed").unwrap();
    assert_eq!(found["attribution"], "runtime_only");
    project.expect(project.command("value-roundtrip").arg(found["manifest"].as_str().unwrap()), 1);
    let strategies = |run: &serde_json::Value| column(&run["mutants"]["results"], "/strategy");
    assert_eq!(strategies(&run), strategies(&sound));

    for (otherwise, outcome) in
        [(ending_from("/dev/urandom"), "unstable"), ("exit 1".into(), "rejected")]
    {
        project.write("runtime.sh", unless_original(&otherwise));
        let printed = project.command("--json value-run run.toml --mutants 12").output().unwrap();
        let run: serde_json::Value = serde_json::from_slice(&printed.stdout).unwrap();
        assert_eq!(run["mutants"]["counts"]["disagreed"], 0);
        assert!(run["mutants"]["counts"][outcome].as_u64() > Some(0), "{run}");
    }

    project.write("runtime.sh", format!("case \"$1\" in */mutants/*) exit 1; esac; {SOUND}"));
    assert!(project.run("value-run run.toml --mutants 3", 2).contains("no mutant gave"));
}

#[test]
fn mutants_that_a_tool_fails_on_neither_hide_a_disagreement_nor_pass() {
    let on_mutants =
        |script: &str| format!("case \"$2\" in */mutants/*) {script}; exit; esac; {SOUND}");
    let faulty = ending_from("/dev/zero");
    let project = with_tools(&on_mutants("false"), &on_mutants(&faulty));
    let run = project.json("value-run run.toml --mutants 12", 1);
    assert!(run["mutants"]["counts"]["disagreed"].as_u64() > Some(0), "{run}");

    let killed_once =
        format!("case \"$2\" in */000000/*) kill -SEGV $$; exec sleep 9; esac; {SOUND}");
    let project = with_tools(SOUND, &killed_once);
    project.write("run.toml", format!("{SETTINGS}[limits]\ntime = '3s'"));
    assert!(
        project.run("value-run run.toml --mutants 3", 2).contains("1 of the mutants could not")
    );

    // The model's own divergence stands, whatever becomes of its mutants.
    let project = with_tools(SOUND, &format!("case \"$2\" in */mutants/*) exit 1; esac; {faulty}"));
    project.json("value-run run.toml --mutants 2", 1);
}

#[test]
fn a_link_in_a_models_folder_opens_nothing_else() {
    let project = with_tools(SOUND, SOUND);
    project.write("private/key", "text");
    project.write("folder/config", "");
    std::os::unix::fs::symlink("../private", project.path("folder/more")).unwrap();
    project.refuses("value-run run.toml --model folder", "leads out of the model's folder");
}

#[test]
#[ignore = "installs ONNX Runtime"]
fn the_example_tells_a_planted_conversion_fault_from_a_planted_runtime_fault() {
    let project = Project::new();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/onnx-to-ort");
    for name in ["tools.py", "value-run.toml", "requirements.txt"] {
        project.write(name, std::fs::read(example.join(name)).unwrap());
    }
    let setup = "python3 -m venv .venv && .venv/bin/pip install --quiet -r requirements.txt && \
                 .venv/bin/python tools.py model model.onnx";
    project.expect(Command::new("sh").args(["-c", setup]).current_dir(project.path("")), 0);
    let run = project.json("value-run value-run.toml --mutants 8", 0);
    assert!(run["mutants"]["counts"]["agreed"].as_u64() > Some(0), "{run}");

    let tools = crate::common::text(&project.read("tools.py"));
    let other_axis = "changed = import_module('onnx').load(model); \
                      changed.graph.node[-1].attribute[0].i = 0; load(changed.SerializeToString(),";
    for (sound, faulty, attribution) in [
        ("load(model,", other_axis, "conversion_only"),
        (
            "session.run(None, feeds)",
            "[y * 1.01 for y in session.run(None, feeds)]",
            "runtime_only",
        ),
    ] {
        project.write("tools.py", tools.replace(sound, faulty));
        let run = project.json("value-run value-run.toml", 1);
        assert_eq!(run["roundtrip"]["attribution"], attribution);
    }
}
