//! Each guide's own commands, in an empty folder: its planted fault is found, triaged and minimized.

mod common;

use common::{CRUCIBLE, Project, column, text};
use serde_json::Value;
use std::{env, path::Path, process::Command};

/// Gives the findings. The planted fault needs no more of a reproducer than `needed` says.
fn follow(
    guide: &str,
    class: &str,
    function: &str,
    needed: fn(&[u8]) -> usize,
) -> (Project, Value) {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/guides").join(guide);
    let page = std::fs::read_to_string(page).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let folders = env::var_os("PATH").unwrap();
    let folders =
        Path::new(CRUCIBLE).parent().map(Into::into).into_iter().chain(env::split_paths(&folders));

    let project = Project::new();
    let mut shell = Command::new("bash");
    shell.current_dir(project.path("")).env("PATH", env::join_paths(folders).unwrap());
    project.expect(shell.arg("-euc").arg(blocks.collect::<String>()), 0);

    let record = project.record("out/findings.json");
    assert!(!column(&record["controls"], "/result").contains(&"failed".into()));
    let findings = record["findings"].as_array().unwrap();
    assert_eq!(column(&record["findings"], "/class"), [class]);
    let (variant, observation) = (&findings[0]["variants"][0], &findings[0]["observation"]);
    assert_eq!(observation, "crash");
    assert_eq!(findings[0]["site"]["function"], function);
    assert_eq!(variant["reproduction"]["reproduced"], variant["reproduction"]["runs"]);
    let smallest = project.read("smallest");
    assert!(smallest.len() <= needed(&smallest), "{:?}", text(&smallest));
    (project, record)
}

fn overflows(guide: &str, needed: fn(&[u8]) -> usize, feedback: &str) {
    let (project, record) = follow(guide, "heap-buffer-overflow", "toy_load", needed);
    assert_eq!(record["harness"]["feedback"], feedback);
    for report in ["out/report.md", "out/report.html"] {
        assert_eq!(text(&project.read(report)).contains("black-box"), feedback == "black-box");
    }
}

const HEADER_AND_NAME: fn(&[u8]) -> usize = |file| 5 + usize::from(file[4]);

#[test]
fn c() {
    overflows("c.md", HEADER_AND_NAME, "instrumented");
}

#[test]
fn libfuzzer() {
    overflows("libfuzzer.md", HEADER_AND_NAME, "instrumented");
}

#[test]
fn python() {
    overflows("python.md", HEADER_AND_NAME, "black-box");
}

#[test]
fn command() {
    overflows("command.md", |_| 5, "black-box");
}

#[test]
fn own_build() {
    overflows("own-build.md", |_| 2, "instrumented");
}

#[test]
fn several_files() {
    follow("several-files.md", "path-escape", "read_weights", |_| r#"{"weights": "/ab"}"#.len());
}
