//! SARIF 2.1.0: a rule for each class, and a result for each finding.

use crate::{Report, source_path};
use crucible_evidence::{
    Category, Class, CweHint, Frame, Site, UNATTRIBUTED,
    campaign::ControlResult,
    findings::{Finding, Status, Variant},
    terminal_line,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::path::Path;

pub(crate) const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const SOURCE_ROOT: &str = "%SRCROOT%";
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const LISTED_DIFFERENCES: usize = 5;

pub fn log(report: &Report) -> Value {
    let triage = &report.triage;
    let root = triage.source_root.as_deref();
    let mut classes: Vec<_> = triage.findings.iter().map(|finding| finding.class).collect();
    classes.dedup();
    let results = triage.findings.iter().map(|finding| {
        result(finding, classes.partition_point(|&class| class < finding.class), root)
    });
    let mut controls = report.triage.controls.iter();
    let controls_held = controls.all(|control| control.result != ControlResult::Failed);
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Crucible",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": classes.iter().copied().map(rule).collect::<Vec<_>>(),
            }},
            "invocations": [{"executionSuccessful": controls_held}],
            "results": results.collect::<Vec<_>>(),
            "properties": {
                "harness": triage.harness,
                "observations": triage.counts,
                "notTested": report.not_tested,
                "leftToAPerson": report.left_to_a_person,
            },
        }],
    })
}

fn level(class: Class) -> &'static str {
    match class.category() {
        Category::MemorySafety => "error",
        Category::FileAccess | Category::CrashOnly => "warning",
        Category::ResourceExhaustion => "note",
    }
}

fn rule(class: Class) -> Value {
    let help = "Crucible saw this fault in one build. Whether it is a vulnerability, and how severe \
                it is, is for a person to decide. The level comes from the class alone.";
    json!({
        "id": class,
        "shortDescription": {"text": class},
        "fullDescription": {"text": class.meaning()},
        "help": {"text": help},
        "defaultConfiguration": {"level": level(class)},
        "properties": {"tags": [class.category().label()], "cwe": CweHint::of(class)},
    })
}

fn result(finding: &Finding, rule_index: usize, root: Option<&Path>) -> Value {
    let mut primary = site(&finding.site, root);
    if let (None, Some(variant)) = (&finding.site.file, finding.variants.first()) {
        // Code scanning refuses a result that is in no file.
        primary["physicalLocation"] = physical(&variant.reproducer.path, None, root);
    }
    let related = finding.variants.iter().enumerate().skip(1).map(|(id, variant)| {
        let mut location = site(&variant.site, root);
        location["id"] = id.into();
        location["message"] = message(variant.exact.as_str());
        location
    });
    let reproducers = finding.variants.iter().map(|variant| {
        json!({
            "exact": variant.exact,
            "input": variant.reproducer,
            "minimized": variant.minimized,
            "reproduction": variant.reproduction,
            "command": variant.reproduce_command,
        })
    });
    let stacks = finding.variants.iter().filter(|variant| !variant.stack.is_empty());
    let dismissal = json!({"kind": "external", "status": "accepted"});
    let mut result = json!({
        "ruleId": finding.class,
        "ruleIndex": rule_index,
        "level": level(finding.class),
        "message": message(&summary(finding)),
        "locations": [primary],
        "relatedLocations": related.collect::<Vec<_>>(),
        "stacks": stacks.map(|variant| stack(variant, root)).collect::<Vec<_>>(),
        "partialFingerprints": {"crucibleStable/v1": finding.stable},
        "suppressions": Vec::from_iter((finding.status == Status::Dismissed).then_some(dismissal)),
        "properties": {
            "observation": finding.observation,
            "tier": finding.tier,
            "severity": finding.severity,
            "affected_versions": finding.affected_versions,
            "reproducers": reproducers.collect::<Vec<_>>(),
        },
    });
    let optional = [
        ("cvss", json!(finding.cvss)),
        ("advisory", json!(finding.advisory)),
        ("legacy", json!(finding.legacy)),
    ];
    for (name, value) in optional.into_iter().filter(|(_, value)| !value.is_null()) {
        result["properties"][name] = value;
    }
    result
}

fn summary(finding: &Finding) -> String {
    let mut text =
        format!("{} in {} ({}).", finding.class, finding.site.function, finding.observation);
    if let Some(condition) = &finding.condition {
        text += &format!(" Failed: {condition}.");
    }
    let nearest = finding.variants.first().and_then(|variant| variant.nearest_valid.as_ref());
    for difference in nearest.iter().flat_map(|valid| &valid.differences).take(LISTED_DIFFERENCES) {
        let [before, after] = [&difference.before, &difference.after]
            .map(|value| value.as_deref().unwrap_or("absent"));
        text += &format!(" {}: {before} → {after}.", difference.path);
    }
    text
}

/// Even in SARIF's plain text, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let mut escaped = String::new();
    for c in terminal_line(text).chars() {
        match c {
            '\\' | '[' | ']' => escaped.push('\\'),
            '{' | '}' => escaped.push(c),
            _ => {}
        }
        escaped.push(c);
    }
    json!({"text": escaped})
}

fn stack(variant: &Variant, root: Option<&Path>) -> Value {
    let frame = |frame: &Frame| {
        let function = frame.function.as_deref().unwrap_or(UNATTRIBUTED);
        json!({"location": location(function, frame.file.as_deref(), frame.line, root)})
    };
    let frames: Vec<_> = variant.stack.iter().map(frame).collect();
    json!({"message": message(variant.exact.as_str()), "frames": frames})
}

fn site(site: &Site, root: Option<&Path>) -> Value {
    location(&site.function, site.file.as_deref(), site.line, root)
}

fn location(function: &str, file: Option<&str>, line: Option<u32>, root: Option<&Path>) -> Value {
    let logical = json!({"fullyQualifiedName": terminal_line(function), "kind": "function"});
    let mut location = json!({"logicalLocations": [logical]});
    if let Some(file) = file {
        location["physicalLocation"] = physical(Path::new(file), line, root);
    }
    location
}

fn physical(file: &Path, line: Option<u32>, root: Option<&Path>) -> Value {
    let path = source_path::relative(file, root);
    let uri = percent_encode(path.as_os_str().as_encoded_bytes(), ENCODED).to_string();
    let artifact = match path.is_absolute() {
        true => json!({"uri": format!("file://{uri}")}),
        false => json!({"uri": uri, "uriBaseId": SOURCE_ROOT}),
    };
    let mut physical = json!({"artifactLocation": artifact});
    if let Some(line) = line.filter(|&line| line > 0) {
        physical["region"] = json!({"startLine": line});
    }
    physical
}
