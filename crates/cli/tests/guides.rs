//! Each guide's own commands, in an empty folder: its planted fault is found, triaged and minimized.

use crate::common::{CRUCIBLE, Project, column, text};
use serde_json::Value;
use std::{env, path::Path, process::Command};

/// Gives the campaign's one finding, which has this class and was repeated on every run.
fn follow(guide: &str, class: &str) -> (Project, Value) {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/guides").join(guide);
    let page = std::fs::read_to_string(page).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let tools = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let own = [Path::new(CRUCIBLE).with_file_name(""), tools.join("bin")];
    let usual = env::var_os("PATH").unwrap();
    let path = env::join_paths(own.into_iter().chain(env::split_paths(&usual))).unwrap();

    let project = Project::new();
    let mut shell = Command::new("bash");
    shell.current_dir(project.path("")).env("PATH", path);
    shell.env("CARGO_INSTALL_ROOT", tools).env_remove("CARGO_TARGET_DIR");
    project.expect(shell.arg("-euc").arg(blocks.collect::<String>()), 0);

    let mut record = project.record("out/findings.json");
    assert_eq!(column(&record["findings"], "/class"), [class]);
    let finding = record["findings"][0].take();
    let reproduction = &finding["variants"][0]["reproduction"];
    assert_eq!(reproduction["reproduced"], reproduction["runs"]);
    (project, finding)
}

/// Gives the minimized input.
fn overflow(guide: &str, feedback: &str) -> Vec<u8> {
    let (project, finding) = follow(guide, "heap-buffer-overflow");
    assert_eq!(finding["observation"], "crash");
    assert_eq!(finding["site"]["function"], "toy_load");
    assert_eq!(project.record("out/findings.json")["harness"]["feedback"], feedback);
    for report in ["out/report.md", "out/report.html"] {
        assert_eq!(text(&project.read(report)).contains("black-box"), feedback == "black-box");
    }
    project.read("smallest")
}

fn assert_is_header_and_name(file: &[u8]) {
    assert_eq!(file.len(), 5 + usize::from(file[4]));
}

#[test]
fn c() {
    assert_is_header_and_name(&overflow("c.md", "instrumented"));
}

#[test]
fn libfuzzer() {
    assert_is_header_and_name(&overflow("libfuzzer.md", "instrumented"));
}

#[test]
#[ignore = "builds cargo-fuzz; `make test-heavy` runs it"]
fn cargo_fuzz() {
    let (project, finding) = follow("cargo-fuzz.md", "panic");
    assert!(finding["site"]["file"].as_str().unwrap().ends_with("src/lib.rs"));
    assert_eq!(project.read("smallest").len(), 5);
}

#[test]
fn python() {
    assert_is_header_and_name(&overflow("python.md", "black-box"));
}

#[test]
fn command() {
    assert_eq!(overflow("command.md", "black-box").len(), 5);
}

#[test]
fn own_build() {
    assert_eq!(overflow("own-build.md", "instrumented").len(), 2);
}

#[test]
fn several_files() {
    let (project, finding) = follow("several-files.md", "path-escape");
    assert_eq!(finding["site"]["function"], "read_weights");
    let smallest = text(&project.read("smallest"));
    assert!(smallest.len() <= r#"{"weights": "/ab"}"#.len(), "{smallest}");
}
