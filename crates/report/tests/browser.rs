//! The HTML page in real headless Chromium.

mod common;

use common::*;
use crucible_evidence::{campaign::CampaignRecord, findings::TriageRecord, terminal_text};
use crucible_report::{Format, render};
use serde_json::{Value, json};
use std::{fs, os::unix::fs::MetadataExt, process::Command};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --allow-file-access-from-files \
    --dump-dom";

fn in_browser(triage: &TriageRecord, campaign: Option<&CampaignRecord>) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("report.html"), render(Format::Html, triage, campaign).unwrap()).unwrap();
    fs::write(path("probe.html"), include_str!("probe.html")).unwrap();
    // Chromium refuses to start its sandbox as root.
    let is_root = fs::metadata(folder.path()).unwrap().uid() == 0;
    let launch = |name| {
        let mut browser = Command::new(name);
        browser.args(FLAGS.split(' ')).args(is_root.then_some("--no-sandbox"));
        browser.arg(format!("--user-data-dir={}", path("profile").display()));
        browser.arg(path("probe.html")).output().ok()
    };
    let output = ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(launch);
    let output = output.expect("this test needs chromium on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let result = dom.split_once("<body>RESULT:").and_then(|(_, rest)| rest.split_once(":RESULT"));
    let (result, _) =
        result.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let result: Vec<_> = percent_encoding::percent_decode_str(result).collect();
    let page: Value = serde_json::from_slice(&result).unwrap();
    assert_eq!((&page["requests"], &page["overflow"]), (&json!(0), &json!(0)));
    page
}

#[test]
fn many_findings_are_ordered_folded_and_charted() {
    let page = in_browser(&triage(200), Some(&campaign()));
    let classes = page["classes"].as_array().unwrap();
    assert_eq!((classes.len(), &page["opened"]), (200, &json!(1)));
    assert_eq!([&classes[0], &classes[199]], ["heap-buffer-overflow", "assertion"]);
    let headings = ["Differences from the nearest valid input", "Site", "Stack", "Reproduce"];
    assert_eq!(page["headings"], json!(headings));
    assert_eq!(page["marked"][199], "GGML_ASSERT(rows > 0);");
    assert!(page["curve"].as_f64().unwrap() > 100.0);
}

#[test]
fn a_page_without_findings_or_a_campaign_loads() {
    let page = in_browser(&triage(0), None);
    assert_eq!((&page["classes"], &page["curve"]), (&json!([]), &json!(0)));
}

#[test]
fn hostile_text_adds_no_element_or_attribute() {
    let [hostile, plain] = [HOSTILE, "plain"].map(|text| {
        let (triage, campaign) = records_saying(text);
        in_browser(&triage, Some(&campaign))
    });
    assert_eq!(hostile["elements"], plain["elements"]);
    assert_eq!(hostile["title"], terminal_text(HOSTILE));
}
