use crate::fixtures;
use anyhow::{Context, Result, ensure};
use crucible_harness::build::Driver;
use crucible_process::Tool;
use std::{path::Path, time::Instant};

pub fn run(folder: &Path, files: usize) -> Result<()> {
    let [ours, plain] = [Driver::Crucible, Driver::PlainLibFuzzer]
        .map(|driver| fixtures::control("large/large.cpp", true, driver, folder));
    let (ours, plain, crashes) = (ours?, plain?, folder.join("crashes"));
    fixtures::planted_crashes(&ours, files, &crashes)?;
    let jobs = std::thread::available_parallelism()?.to_string();
    println!(
        "{files} files, {jobs} jobs, a binary of {} MB",
        plain.binary.metadata()?.len() / 1_000_000
    );

    let started = Instant::now();
    Tool::new("casr-libfuzzer")
        .envs([("GGML_NO_BACKTRACE", "1"), ("ASAN_SYMBOLIZER_PATH", "/usr/bin/llvm-symbolizer-19")])
        .args(["-j", &jobs, "-i"])
        .args([&crashes, Path::new("-o"), &folder.join("casr"), Path::new("--"), &plain.binary])
        .run()
        .context("`cargo install casr` provides the peer")?;
    let casr = started.elapsed().as_secs_f64();
    println!("casr-libfuzzer                    {casr:.1} s");

    // The whole command is timed, with its controls, minimizing and reports.
    let crucible = std::env::current_exe()?.with_file_name("crucible");
    for (label, target) in [("Crucible's harness", &ours), ("a libFuzzer binary", &plain)] {
        let started = Instant::now();
        let command = Tool::new(&crucible).args(["triage", "--jobs", &jobs]).arg(&crashes);
        let summary = command
            .arg("--harness")
            .arg(&target.binary)
            .arg("--out")
            .arg(folder.join(label))
            .run()?;
        let seconds = started.elapsed().as_secs_f64();
        ensure!(summary.contains(&format!("{files} crash,")), "not every file crashed:\n{summary}");
        println!("crucible on {label}    {seconds:.1} s, {:.1}x", casr / seconds);
    }
    Ok(())
}
