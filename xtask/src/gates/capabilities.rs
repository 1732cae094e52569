//! `docs/capabilities.md` names every command, and for each capability a test that exists.

use super::manual::Usage;
use anyhow::Result;
use crucible_evidence::store;
use crucible_workflow::gates::Tally;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

pub const PAGE: &str = "docs/capabilities.md";

pub fn check(root: &Path, program: &Usage, tally: &mut Tally) -> Result<()> {
    check_page(&store::read_text(&root.join(PAGE))?, &labels_of_tests(root)?, program, tally);
    Ok(())
}

pub fn check_page(page: &str, tests: &BTreeMap<String, &str>, program: &Usage, tally: &mut Tally) {
    let mut named = BTreeSet::new();
    for line in page.lines().filter(|line| line.starts_with('|')) {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let ["", capability, commands, label, controls, limits, ""] = cells[..] else {
            tally.check(false, || format!("{PAGE}: this row has not five cells: {line}"));
            continue;
        };
        if ["Capability", "---"].contains(&capability) {
            continue;
        }
        named.extend(spans(commands).map(|it| it.split(" --").next().unwrap_or(it)));
        tally.check(spans(controls).count() > 0 && !limits.is_empty(), || {
            format!("{PAGE}: \"{capability}\" lacks a control or its limits")
        });
        for control in spans(controls) {
            tally.check(tests.get(control) == Some(&label), || {
                format!("{PAGE}: there is no test {control} that earns the label {label}")
            });
        }
    }
    for command in leaves(program) {
        tally.check(named.contains(&*command), || format!("{PAGE} lacks `{command}`"));
    }
}

fn spans(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

fn leaves(usage: &Usage) -> Vec<String> {
    let below = |(name, command): (&String, &Usage)| match command.commands.is_empty() {
        true => vec![name.clone()],
        false => leaves(command).iter().map(|leaf| format!("{name} {leaf}")).collect(),
    };
    usage.commands.iter().flat_map(below).collect()
}

/// A test that CI runs earns `tested`, and a heavy one `verified`.
fn labels_of_tests(root: &Path) -> Result<BTreeMap<String, &'static str>> {
    let mut tests = BTreeMap::new();
    let files =
        [store::files_below(&root.join("crates"))?, store::files_below(&root.join("xtask"))?];
    for file in files.concat().iter().filter(|it| it.extension().is_some_and(|end| end == "rs")) {
        for test in store::read_text(file)?.split("#[test]\n").skip(1) {
            let Some((attributes, rest)) = test.split_once("fn ") else { continue };
            let label = if attributes.contains("#[ignore") { "verified" } else { "tested" };
            tests.insert(rest.split('(').next().unwrap_or(rest).into(), label);
        }
    }
    Ok(tests)
}
