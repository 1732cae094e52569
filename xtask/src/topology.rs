//! The page that lists the formats, strategies and harnesses, as the code has them.

use anyhow::Result;
use crucible_evidence::store;
use crucible_formats::Format;
use crucible_workflow::support::{self, Row};
use std::path::{Path, PathBuf};

fn path() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/topology.md")
}

pub fn write() -> Result<()> {
    Ok(store::write(&path(), page()?)?)
}

/// A Markdown table row.
pub fn row(cells: &[&str]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
    format!("| {} |\n", cells.join(" | "))
}

pub fn heading(cells: &[&str]) -> String {
    format!("{}|{}\n", row(cells), "---|".repeat(cells.len()))
}

fn label(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or("-").into()
}

fn page() -> Result<String> {
    let (mut formats, harnesses) = (crucible_formats::all().to_vec(), support::rows()?);
    formats.sort_by_key(|format| format.name());
    let mut page = String::from(
        "# Topology\n\n`cargo run -p xtask topology` writes this page from the code, and a test \
         holds it to the code.\n\n## Harnesses\n\n",
    );
    page += &heading(&["Name", "Format", "Tier", "Feedback", "Support", "Package", "What it does"]);
    page.extend(harnesses.iter().map(harness_row));
    page += "\n## Formats\n\n";
    page += &heading(&["Name", "Extension", "Strategies that keep valid", "That break", "Seeds"]);
    page.extend(formats.iter().map(|&format| format_row(format)));
    for format in formats {
        page += &format!("\n### Strategies of `{}`\n\n", format.name());
        page += &heading(&["Name", "Container", "What it does"]);
        page.extend(format.strategies().iter().map(|strategy| {
            let effect = if strategy.keeps_valid { "valid" } else { "broken" };
            row(&[&format!("`{}`", strategy.name), effect, strategy.summary])
        }));
    }
    Ok(page)
}

fn harness_row(harness: &Row) -> String {
    row(&[
        &format!("`{}`", harness.name),
        &label(&harness.format),
        &label(harness.tier),
        &label(harness.feedback),
        &label(harness.support),
        &label(&harness.package),
        &harness.summary,
    ])
}

fn format_row(format: &dyn Format) -> String {
    let keeping = format.strategies().iter().filter(|strategy| strategy.keeps_valid).count();
    let seeds: Vec<_> = format.generate().iter().map(|seed| seed.name).collect();
    row(&[
        &format!("`{}`", format.name()),
        &format!("`.{}`", format.extension()),
        &keeping.to_string(),
        &(format.strategies().len() - keeping).to_string(),
        &seeds.join(", "),
    ])
}

#[test]
fn the_committed_page_matches_the_code() {
    let committed = std::fs::read_to_string(path()).unwrap();
    assert!(committed == page().unwrap(), "run `cargo run -p xtask topology`");
}
