use super::Outcome;
use crate::console::Console;
use crucible_evidence::Isolation;
use crucible_harness::{build::mutator_library, cache_folder, toolchain};
use crucible_process::Sandbox;
use crucible_triage::Verdict;
use serde::Serialize;

#[derive(Serialize)]
struct Check {
    name: &'static str,
    required: bool,
    present: bool,
    /// Where it is, or why it is missing and what to do.
    detail: String,
}

fn check(name: &'static str, required: bool, found: Result<String, impl ToString>) -> Check {
    Check {
        name,
        required,
        present: found.is_ok(),
        detail: found.unwrap_or_else(|why| why.to_string()),
    }
}

pub fn run(console: &Console) -> Outcome {
    let shown = |path: std::path::PathBuf| path.display().to_string();
    let tools = toolchain::REQUIRED
        .iter()
        .map(|tool| (tool, true))
        .chain(toolchain::OPTIONAL.iter().map(|tool| (tool, false)));
    let mut checks: Vec<Check> =
        tools.map(|(tool, required)| check(tool.name, required, tool.find().map(shown))).collect();
    for (name, file) in [
        ("mutator for libFuzzer", "libcrucible_mutator.a"),
        ("mutator for AFL++", "libcrucible_mutator.so"),
    ] {
        checks.push(check(name, false, mutator_library(file).map(shown)));
    }
    let isolation = Sandbox::detect().map(|sandbox| match sandbox.isolation() {
        Isolation::Namespaces => "namespaces and seccomp".into(),
        _ => "Landlock and seccomp".into(),
    });
    checks.push(check("isolation", true, isolation));
    checks.push(check("cache", true, cache_folder().map(shown)));
    let ready = checks.iter().all(|check| check.present || !check.required);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);

    console.result(
        &serde_json::json!({ "ready": ready, "cores": cores, "checks": checks }),
        || {
            let state = |check: &Check| match (check.present, check.required) {
                (true, _) => "ok",
                (false, true) => "MISSING",
                (false, false) => "optional",
            };
            let lines = checks
                .iter()
                .map(|check| format!("{:<9}{:<27}{}", state(check), check.name, check.detail));
            let last = if ready {
                format!("Ready to fuzz on {cores} cores.")
            } else {
                "Not ready: see what is missing above.".into()
            };
            lines.chain([last]).collect()
        },
    )?;
    Ok(if ready { Verdict::Holds } else { Verdict::Fails })
}
