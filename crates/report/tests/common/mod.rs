//! Records built from the control target's golden logs.

#![allow(dead_code, reason = "each test binary uses a part")]

use crucible_evidence::{campaign::*, findings::*, *};
use serde_json::Value;
use std::{fs, path::Path};

/// Tries to open an element, a link, a heading, a cell and a fence, and to drive a terminal.
pub const HOSTILE: &str = "\"'></title></pre><script>document.title=1</script><img src=x> \
    [link](javascript:x) ![i](x) \\| ` `` *em* _em_ {0} {{7*7}} &lt; \x1b[2J\u{202e}\n```\n# heading\n\n<b>";

/// Deliberately not in report order.
const LOGS: &[&str] = &["ggml-assert", "leak", "null", "heap-write", "double-free", "exception"];

fn harness() -> HarnessRecord {
    HarnessRecord {
        name: "controls/faults".into(),
        binary: Sha256::of("binary"),
        format: Some("gguf".into()),
        tier: Some(Tier::Loader),
        package: Some("planted faults".into()),
        detectors: vec![Detector {
            name: "AddressSanitizer".into(),
            blind_spots: "Accesses that stay inside an arena.".into(),
        }],
        feedback: Default::default(),
        limits: Limits {
            time_ms: 5000,
            memory_bytes: 2 << 30,
            allocation_bytes: 1 << 29,
            output_bytes: 1 << 20,
        },
        isolation: Isolation::Namespaces,
    }
}

fn finding(name: &str) -> Finding {
    let read =
        |path: &str| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let report = read(&format!("../evidence/tests/golden/logs/clang-{name}.log"));
    let fault = observe_log(&report).fault.unwrap();
    let input = InputFile::new(format!("crashes/{name}"), report.as_bytes());
    let command = format!("crucible replay controls/faults crashes/{name}");
    let text = TextEvidence { report, ..TextEvidence::default() };
    let mut variant = Variant::new(&fault, &text, input.clone(), command);
    variant.minimized = Some(InputFile::new(format!("minimized/{name}"), b"b!"));
    variant.reproduction = Reproduction { reproduced: 2, runs: 3 };
    variant.source =
        SourceExcerpt::around(&read("../../controls/faults/faults.cpp"), fault.site.line.unwrap());
    let field = |path: &str, after: Option<&str>| FieldDifference {
        path: path.into(),
        before: Some("1".into()),
        after: after.map(String::from),
    };
    let differences = vec![field("llama.block_count", Some("0")), field("general.alignment", None)];
    variant.nearest_valid = Some(NearestValid { input: "seeds/tiny.gguf".into(), differences });
    let mut finding = Finding::new(&fault, Observation::Crash, Some(Tier::Loader));
    finding.inputs.push(input.path);
    finding.add_variant(variant);
    finding
}

pub fn triage(findings: usize) -> TriageRecord {
    let mut record = TriageRecord::new(harness(), Some("/src".into()));
    for name in LOGS.iter().cycle().take(findings) {
        record.findings.push(finding(name));
        record.counts.add(Observation::Crash);
    }
    record.controls = campaign().controls;
    record.counts.add(Observation::Incomplete);
    record.other_inputs.push(OtherInput {
        path: "crashes/loud".into(),
        observation: Observation::Incomplete,
        reason: "the target survived, but its output passed the size limit".into(),
    });
    record
}

pub fn campaign() -> CampaignRecord {
    let progress = |second: u64| Progress {
        set_aside: 0,
        outcomes: 0,
        seconds: second as f64,
        executions: second * 2100,
        edges: 4200 * second / (second + 25) + second / 200 * 170,
        corpus: second,
        crashes: 0,
    };
    let control = |name: &str, result, detail: &str| Control {
        name: name.into(),
        result,
        detail: detail.into(),
    };
    CampaignRecord {
        harness: harness(),
        engine: "crucible".into(),
        seed: 7,
        jobs: 2,
        max_len: 1 << 20,
        controls: vec![
            control("valid input", ControlResult::Passed, "accepted"),
            control("planted leak", ControlResult::NotApplicable, "leak detection is off"),
        ],
        timeline: (0..=600).map(progress).collect(),
    }
}

/// Records in which every string that is not a name from a fixed list or a hash is `text`.
pub fn records_saying(text: &str) -> (TriageRecord, CampaignRecord) {
    fn replace(value: &mut Value, text: &str) {
        const TYPED: &str = "class observation tier feedback status severity access isolation result binary sha256 vector";
        match value {
            Value::String(string) => *string = text.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| replace(item, text)),
            Value::Object(fields) => (fields.iter_mut())
                .filter(|(name, _)| !TYPED.split(' ').any(|typed| typed == *name))
                .for_each(|(_, field)| replace(field, text)),
            _ => {}
        }
    }
    let mut triage = triage(2);
    let first = &mut triage.findings[0];
    first.ratify(
        RatifiedCvss::new("CVSS:3.1/AV:L/AC:L/PR:N/UI:R/S:U/C:H/I:H/A:H", "operator").unwrap(),
    );
    (first.advisory, first.legacy) = (Some(String::new()), Some(String::new()));
    first.add_variant(finding("null").variants.remove(0));
    let mut both = serde_json::to_value((triage, campaign())).unwrap();
    replace(&mut both, text);
    serde_json::from_value(both).unwrap()
}
