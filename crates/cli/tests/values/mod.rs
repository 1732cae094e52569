//! `value-diff`, `value-matrix`, `value-roundtrip` and `value-manifest`, on files that NumPy wrote.

mod diff;
mod manifests;

use crate::common::{Project, text};
use serde_json::Value;
use std::{
    path::{Path, PathBuf},
    process::Command,
};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// One of the scripts beside this file, with the libraries that `scripts/libraries` installs.
fn python(project: &Project, script: &str) -> Command {
    let mut command = Command::new(repository().join("target/format-libraries/bin/python"));
    command.current_dir(project.path("")).arg("-B");
    command.arg(repository().join("crates/cli/tests/values").join(script));
    command
}

fn with_header(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn floats(values: &[f32]) -> Vec<u8> {
    let header = format!("{{'descr':'<f4','fortran_order':False,'shape':({},)}}\n", values.len());
    with_header(&header, &values.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>())
}

#[test]
fn verdicts_and_figures_equal_those_of_numpy() {
    let project = Project::new();
    project.expect(python(&project, "oracle.py").arg("write"), 0);
    project.write("results.json", project.run("--json value-matrix matrix.json", 1));
    let seen = project.expect(python(&project, "oracle.py").arg("check"), 0).stdout;
    let seen: Value = serde_json::from_slice(&seen).unwrap();
    println!("{seen}");
    assert!(["MATCH", "DIVERGED"].iter().all(|verdict| seen[verdict].as_u64() > Some(400)));

    let results = project.record("results.json");
    for pair in &results["pairs"].as_array().unwrap()[5..45] {
        let [reference, candidate] = ["reference", "candidate"].map(|side| &pair[side]["path"]);
        let Value::Object(policy) = &pair["policy"] else { panic!("{pair}") };
        let flags = policy.iter().map(|(name, it)| format!(" --{} {it}", name.replace('_', "-")));
        let line = format!("value-diff {reference} {candidate}{}", flags.collect::<String>());
        let alone = project.json(&line.replace('"', ""), (pair["verdict"] != "MATCH").into());
        assert_eq!(
            (&alone["tensors"], &alone["reference"]),
            (&pair["tensors"], &pair["reference"])
        );
    }

    project.edit_record("results.json", |it| it["pairs"][0]["verdict"] = "UNKNOWN".into());
    let refusal = project.expect(python(&project, "oracle.py").arg("check"), 1).stderr;
    assert!(text(&refusal).contains("AssertionError"));
}
