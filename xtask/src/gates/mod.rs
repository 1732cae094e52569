//! The eleven gates, in order. Those on evidence are the ones that `crucible gates` runs for users.

mod capabilities;
mod examples;
mod manual;
#[cfg(test)]
mod tests;

use crate::{metrics, topology};
use anyhow::{Context, Result};
use crucible_evidence::store;
use crucible_triage::Verdict;
use crucible_workflow::gates::{self, EVIDENCE, Gate, Tally};
use serde_json::Value;
use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// The planted controls' findings.
pub const FINDINGS: &str = "findings";

pub fn run(only: &[u8]) -> Verdict {
    let mut gates = Vec::new();
    for number in (1..=11).filter(|number| only.is_empty() || only.contains(number)) {
        let started = std::time::Instant::now();
        gates.push(gate(number, &crate::root()));
        eprintln!("gate {number} took {:.0} s", started.elapsed().as_secs_f64());
    }
    gates.iter().flat_map(Gate::lines).for_each(|line| println!("{line}"));
    let verdict = gates::verdict(&gates);
    println!("{}", gates::conclusion(verdict));
    verdict
}

fn gate(number: u8, root: &Path) -> Gate {
    let evidence = EVIDENCE.iter().find(|gate| gate.number == number);
    let name = match number {
        1 => "the mutator is linked and called",
        6 => "the topology is current",
        7 => "the metrics and the catalogue are current",
        9 => "the manual is true, and claims have ground",
        10 => "format, lints and tests",
        11 => "the stock RPC server passes its controls",
        _ => evidence.map_or("no such gate", |gate| gate.name),
    };
    Gate::run(number, name, |tally| {
        if let Some(gate) = evidence {
            (gate.check)(&root.join(FINDINGS), tally)?;
        }
        match number {
            1 => mutator_is_called(&llama_with_mutator()?, tally),
            6 => is_current(root, topology::PAGE, topology::page(root)?, tally),
            7 => is_current(root, metrics::PAGE, metrics::page(root)?, tally),
            9 => {
                let program = manual::Usage::of_crucible()?;
                let pages = manual::pages(root)?;
                manual::check(&pages, &program, tally);
                capabilities::check(root, &program, tally)?;
                examples::run(root, &pages, &program, tally)
            }
            10 => scripts_pass(root, tally),
            11 => rpc_round_trip(&[], tally),
            _ => Ok(()),
        }
    })
}

pub fn crucible() -> Result<PathBuf> {
    // A test's program lies further down.
    let own = std::env::current_exe()?;
    let mut places = own.ancestors().skip(1).map(|folder| folder.join("crucible"));
    places.find(|it| it.is_file()).context("crucible is not built: run `make build`")
}

/// A command's record. That it could not do its job is an error.
pub fn ask(command: &mut Command) -> Result<Value> {
    let output = command.stdin(Stdio::null()).output()?;
    let record = serde_json::from_slice::<Value>(&output.stdout).ok();
    let ended_itself = output.status.code().is_some_and(|code| code <= 3);
    let record = record.filter(|record| ended_itself && record.get("error").is_none());
    record.with_context(|| {
        let said = String::from_utf8_lossy(&output.stderr);
        let error = said.find("error: ").map_or(&*said, |at| &said[at..]);
        error.split_whitespace().collect::<Vec<_>>().join(" ")
    })
}

pub fn json_command(arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(crucible()?);
    command.arg("--json").args(arguments);
    Ok(command)
}

fn llama_with_mutator() -> Result<PathBuf> {
    let built = ask(&mut json_command(&["harness", "build", "llama/gguf", "--engine=libfuzzer"])?)?;
    Ok(built["binary"].as_str().context("no binary was named")?.into())
}

fn mutator_is_called(harness: &Path, tally: &mut Tally) -> Result<()> {
    let result =
        ask(json_command(&["verify-mutators"])?.arg(harness))?["harnesses"][0]["result"].take();
    anyhow::ensure!(result != "never_mutated", "the harness ended before any mutation");
    tally.check(result == "called", || format!("{}: {result}", harness.display()));
    Ok(())
}

fn is_current(root: &Path, page: &str, wanted: String, tally: &mut Tally) -> Result<()> {
    tally.check(store::read_text(&root.join(page))?.lines().eq(wanted.lines()), || {
        format!("{page} is not what the code gives: run `cargo run -p xtask pages`")
    });
    Ok(())
}

fn scripts_pass(root: &Path, tally: &mut Tally) -> Result<()> {
    for script in ["scripts/lint", "scripts/test"] {
        let status = Command::new(root.join(script)).status();
        let status = status.map_err(|cause| anyhow::anyhow!("cannot run {script}: {cause}"))?;
        tally.check(status.success(), || format!("{script} failed; its output is above"));
    }
    Ok(())
}

/// What the checks find in the server is no part of the verdict, and is not kept.
fn rpc_round_trip(server: &[&str], tally: &mut Tally) -> Result<()> {
    let out = tempfile::tempdir()?;
    let receipt = ask(json_command(&["rpc", "run"])?.args(server).arg("--out").arg(out.path()))?;
    for control in ["round_trip", "zero_on_allocation"] {
        let result = &receipt["controls"][control];
        tally.check(result == "passed", || format!("the control {control} is {result}"));
    }
    Ok(())
}
