//! The page that lists the formats, strategies and harnesses, as the code has them.

use anyhow::Result;
use crucible_evidence::store;
use crucible_formats::Format;
use crucible_workflow::support::{self, Row};
use std::{collections::BTreeMap, path::Path};

pub const PAGE: &str = "docs/topology.md";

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

pub fn page(root: &Path) -> Result<String> {
    let (mut formats, harnesses) = (crucible_formats::all().to_vec(), support::rows()?);
    formats.sort_by_key(|format| format.name());
    let mut page = format!(
        "# Topology\n\n`cargo run -p xtask pages` writes this page, and gate 6 holds it to the code.\
         \n\n## Crates\n\nAn arrow means \"uses\". One that others imply is left out.\n\n{}\n## Harnesses\n\n",
        diagram(root)?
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

fn diagram(root: &Path) -> Result<String> {
    let mut uses = BTreeMap::<String, Vec<String>>::new();
    for folder in root.join("crates").read_dir()? {
        let folder = folder?;
        let manifest: toml::Table = store::read_text(&folder.path().join("Cargo.toml"))?.parse()?;
        let all =
            manifest.get("dependencies").and_then(toml::Value::as_table).into_iter().flatten();
        let own = all.filter_map(|(name, _)| Some(name.strip_prefix("crucible-")?.into()));
        uses.insert(folder.file_name().to_string_lossy().into(), own.collect());
    }
    let mut arrows = String::new();
    for (user, used) in &uses {
        let is_implied = |name: &String| used.iter().any(|other| reaches(&uses, other, name));
        arrows.extend(
            used.iter().filter(|it| !is_implied(it)).map(|it| format!("    {user} --> {it}\n")),
        );
    }
    Ok(format!("```mermaid\ngraph TD\n{arrows}```\n"))
}

fn reaches(uses: &BTreeMap<String, Vec<String>>, from: &str, to: &str) -> bool {
    uses.get(from).into_iter().flatten().any(|next| next == to || reaches(uses, next, to))
}
