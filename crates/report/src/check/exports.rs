//! A check as Markdown, JUnit and SARIF.

use super::{Check, Row, Standing};
use crate::{ReportError, html, markdown::escape, sarif::SCHEMA};
use crucible_evidence::terminal_line;
use minijinja::{context, value::Serde};
use serde_json::json;

/// Code scanning refuses a result that is in no file. This is the one in which ids are accepted.
const ANCHOR: &str = "crucible.toml";

impl Check {
    pub fn markdown(&self) -> String {
        let mut text = format!("## Crucible\n\n{}\n", escape(&self.headline()));
        for standing in Standing::ALL.into_iter().filter(|it| *it != Standing::Fixed) {
            for (index, row) in self.rows(standing).enumerate() {
                if index == 0 {
                    text += &format!("\n### Findings: {}\n\n", standing.label());
                }
                let more = [row.reason, row.detail.as_deref()].into_iter().flatten();
                let more: String = more.map(|part| format!(": {}", escape(part))).collect();
                text += &format!("- `{}`{more}\n", row.id);
            }
        }
        text + &self.remarks().iter().map(|it| format!("\n{it}\n")).collect::<String>()
    }

    /// One case for the run, and one for each finding. A fault that is let pass counts as skipped.
    pub fn junit(&self) -> Result<String, ReportError> {
        let run = ("run", self.error.as_deref().map(|error| ("error", terminal_line(error))));
        let findings = self.findings.iter().map(|row| {
            let element = match row.standing {
                Standing::New | Standing::Returned => Some("failure"),
                Standing::NotReplayed => Some("error"),
                Standing::Fixed => None,
                _ => Some("skipped"),
            };
            (row.id.as_str(), element.map(|element| (element, terminal_line(&row.text()))))
        });
        let cases: Vec<_> = [run].into_iter().chain(findings).collect();
        let context = context! { cases => Serde(&cases), seconds => self.measured.seconds };
        let template = include_str!("../../templates/junit.xml");
        Ok(html::environment()?.render_str(template, context)? + "\n")
    }

    /// Ids and standings alone, whatever else the rows hold.
    pub fn sarif(&self) -> String {
        let result = |row: &Row| {
            let place = json!({"artifactLocation": {"uri": ANCHOR}, "region": {"startLine": 1}});
            json!({
                "ruleId": "finding",
                "level": if row.standing.fails() { "error" } else { "note" },
                "baselineState": if row.standing.fails() { "new" } else { "unchanged" },
                "message": {"text": format!("{}: {}", row.id, row.standing.label())},
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"primaryLocationLineHash": row.id},
                "properties": {"standing": row.standing},
            })
        };
        let unfixed = self.findings.iter().filter(|row| row.standing != Standing::Fixed);
        let log = json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "Crucible",
                    "semanticVersion": env!("CARGO_PKG_VERSION"),
                    "rules": [{
                        "id": "finding",
                        "shortDescription": {"text": "A fault whose details are not published"},
                    }],
                }},
                "invocations": [{"executionSuccessful": self.is_complete()}],
                "results": unfixed.map(result).collect::<Vec<_>>(),
                "properties": {"counts": self.counts},
            }],
        });
        format!("{log:#}\n")
    }
}
