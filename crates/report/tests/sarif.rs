//! SARIF against the OASIS schema, and the fields that code scanning relies on.

mod common;

use common::*;
use crucible_evidence::findings::{Status, TriageRecord};
use crucible_report::{Format, render};
use serde_json::{Value, json};
use std::{fs, path::Path, process::Command, sync::LazyLock};

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let metadata =
        Command::new(env!("CARGO")).args(["metadata", "--format-version=1"]).output().unwrap();
    assert!(metadata.status.success(), "{}", String::from_utf8_lossy(&metadata.stderr));
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let package = packages.find(|package| package["name"] == "serde-sarif").unwrap();
    let manifest = Path::new(package["manifest_path"].as_str().unwrap());
    serde_json::from_slice(&fs::read(manifest.with_file_name("src/schema.json")).unwrap()).unwrap()
});

fn validate(log: &Value) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    compiler.add_resource("sarif.json", SCHEMA.clone()).unwrap();
    let schema = compiler.compile("sarif.json", &mut schemas).unwrap();
    schemas.validate(log, schema).map_err(|error| format!("{error:#}"))
}

fn valid_log(triage: &TriageRecord) -> Value {
    let log =
        serde_json::from_str(&render(Format::Sarif, triage, Some(&campaign())).unwrap()).unwrap();
    validate(&log).unwrap();
    log
}

#[test]
fn the_schema_check_can_fail() {
    let mut log = valid_log(&triage(1));
    log["runs"][0]["results"][0]["level"] = json!("critical");
    assert!(validate(&log).is_err());
}

#[test]
fn results_have_levels_rules_fingerprints_and_relative_locations() {
    assert_eq!(valid_log(&triage(0))["runs"][0]["results"], json!([]));
    let mut triage = triage(12);
    triage.sort();
    triage.findings[0].site.file = Some("/src/build/../lib/my file.cpp".into());
    triage.findings[1].site.file = None;
    triage.findings[2].status = Status::Dismissed;
    let run = &valid_log(&triage)["runs"][0];
    let results = run["results"].as_array().unwrap();
    let levels: Vec<_> = results.iter().step_by(2).map(|result| &result["level"]).collect();
    assert_eq!(levels, ["error", "error", "warning", "note", "warning", "warning"]);
    for (result, finding) in results.iter().zip(&triage.findings) {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], finding.class.name());
        assert_eq!(result["partialFingerprints"]["crucibleStable/v1"], finding.stable.as_str());
        assert_eq!(result["suppressions"] == json!([]), finding.status == Status::Open);
        assert!(result["stacks"][0]["frames"][1]["location"].is_object());
    }
    let place = |at: usize| &results[at]["locations"][0]["physicalLocation"];
    assert_eq!(place(0)["artifactLocation"]["uri"], "lib/my%20file.cpp");
    assert_eq!(place(0)["region"]["startLine"], 49);
    assert_eq!(place(1)["artifactLocation"]["uri"], "crashes/heap-write");
}

#[test]
fn hostile_text_makes_no_link_and_a_rating_no_level() {
    let log = valid_log(&records_saying(HOSTILE).0);
    let rated = &log["runs"][0]["results"][1];
    assert_eq!(
        (&rated["level"], &rated["properties"]["severity"]),
        (&json!("warning"), &json!("HIGH"))
    );
    let message = rated["message"]["text"].as_str().unwrap();
    assert!(
        message.contains(r"\[link\](") && message.contains("{{0}}") && !message.contains('\x1b')
    );
}

#[test]
fn a_check_is_valid_and_never_holds_a_detail() {
    use crucible_report::check::{Check, Row, Standing};
    let rows = [Standing::New, Standing::InBase, Standing::NotReplayed].map(|standing| Row {
        standing,
        id: "c1-0123456789abcdef".into(),
        reason: None,
        detail: Some("load_tensor".into()),
    });
    for check in [Check::new(Default::default(), rows.into()), Check::unfinished("stopped")] {
        let log: Value = serde_json::from_str(&check.sarif()).unwrap();
        validate(&log).unwrap();
        assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], false);
        assert!(!check.sarif().contains("load_tensor"));
    }
}
