//! What all formats say, and Markdown and JSON in particular.

mod common;

use common::*;
use crucible_evidence::{Observation, campaign::ControlResult, findings::*, store};
use crucible_report::{Format, render};
use pulldown_cmark::{Event, Options, Parser};
use serde_json::{Value, json};
use std::mem::discriminant;

#[test]
fn json_has_the_public_fields_in_report_order() {
    let report: Value =
        serde_json::from_str(&render(Format::Json, &triage(6), None).unwrap()).unwrap();
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(report["schema_version"], store::SCHEMA_VERSION);
    assert_eq!(findings[5]["class"], "assertion");
    let first = &findings[0];
    assert_eq!(first["class"], "heap-buffer-overflow");
    assert_eq!(first["site"]["function"], "heap_write");
    assert_eq!(first["inputs"], json!(["crashes/heap-write"]));
    assert_eq!(first["exact"], json!([first["variants"][0]["exact"]]));
    assert_eq!(
        (&first["severity"], &first["affected_versions"]),
        (&json!("UNRATED"), &json!("unknown"))
    );
    assert_eq!(first.get("cvss"), None);
}

#[test]
fn a_stored_record_reads_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let (record, path) = (records_saying(HOSTILE).0, folder.path().join(FILE_NAME));
    store::write_record(&path, &record).unwrap();
    assert_eq!(store::read_record::<TriageRecord>(&path).unwrap(), record);
}

#[test]
fn an_empty_report_still_counts_everything_and_claims_nothing() {
    let mut campaign = campaign();
    campaign.timeline.clear();
    for (format, campaign) in
        Format::ALL.into_iter().flat_map(|f| [(f, None), (f, Some(&campaign))])
    {
        let text =
            render(format, &triage(0), campaign).unwrap().replace("intercepted ", "intercepted_");
        for words in Observation::ALL.map(Observation::name) {
            assert!(text.contains(words), "{format:?} lacks {words}");
        }
        assert!(text.contains("Whether any faults are left") && text.contains("inside an arena"));
    }
}

#[test]
fn pages_hide_dismissed_findings_and_show_failed_controls() {
    let (mut triage, campaign) = (triage(2), campaign());
    triage.findings[0].status = Status::Dismissed;
    triage.controls[0].result = ControlResult::Failed;
    for (format, count) in
        [(Format::Markdown, "not shown: 1."), (Format::Html, "Dismissed</dt><dd>1<")]
    {
        let text = render(format, &triage, Some(&campaign)).unwrap();
        assert!(!text.contains("check_shape") && text.contains("memory-leak"));
        assert!(text.contains(count) && text.contains("1 control failed"));
    }
}

#[test]
fn markdown_leads_with_field_differences() {
    let text = render(Format::Markdown, &triage(1), Some(&campaign())).unwrap();
    let parts = [
        "`llama.block_count`: `1` → `0`",
        "Site: `check_shape` at `faults.cpp:142`",
        "> 142      GGML_ASSERT(rows > 0);",
        "LLVMFuzzerTestOneInput",
        "Reproduced in 2 of 3 runs",
        "crucible replay",
    ];
    assert!(
        parts
            .map(|part| text.find(part).unwrap_or_else(|| panic!("no {part} in {text}")))
            .is_sorted()
    );
}

#[test]
fn hostile_text_adds_no_markdown_structure() {
    let structure = |text| {
        let (triage, campaign) = records_saying(text);
        let markdown = render(Format::Markdown, &triage, Some(&campaign)).unwrap();
        assert!(!markdown.contains(['\x1b', '\u{202e}']));
        let shape = |event| match event {
            Event::Text(_) => None,
            Event::Start(tag) => Some(format!("{:?}", discriminant(&tag))),
            other => Some(format!("{:?}", discriminant(&other))),
        };
        Parser::new_ext(&markdown, Options::ENABLE_TABLES).filter_map(shape).collect::<Vec<_>>()
    };
    assert_eq!(structure(HOSTILE), structure("plain"));
}
