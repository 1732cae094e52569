//! The memory and disk of one long campaign, sampled from outside.

use crate::gates::json_command;
use anyhow::{Context, Result};
use crucible_evidence::{
    campaign::{self, CampaignRecord},
    store,
};
use std::{
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

const SAMPLES: u32 = 12;

pub fn run(folder: &Path, harness: &str, minutes: u64) -> Result<()> {
    let time = Duration::from_secs(minutes * 60);
    let mut fuzz = json_command(&["fuzz", harness, "--jobs=1", &format!("--time={minutes}m")])?;
    let mut child =
        fuzz.arg("--out").arg(folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let record = folder.join(campaign::FILE_NAME);
    while !record.exists() && child.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(100));
    }
    let started = Instant::now();
    println!("minutes  executions   edges  corpus  crashes  engine MiB  target MiB  disk MiB");
    for sample in 1..=SAMPLES {
        // The last one is taken just before triage begins.
        let due = (time * sample / SAMPLES).min(time - Duration::from_secs(1));
        std::thread::sleep(due.saturating_sub(started.elapsed()));
        let totals = store::read_record::<CampaignRecord>(&record)?.totals();
        let files = store::files_below(folder)?;
        let disk: u64 = files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        println!(
            "{:7.0} {:11} {:7} {:7} {:8} {:11} {:11} {:9}",
            totals.seconds / 60.0,
            totals.executions,
            totals.edges,
            totals.corpus,
            totals.crashes,
            resident_mebibytes(child.id()).context("the campaign has ended early")?,
            descendants(child.id()).into_iter().filter_map(resident_mebibytes).max().unwrap_or(0),
            disk >> 20,
        );
    }
    anyhow::ensure!(child.wait()?.success(), "the campaign failed");
    println!("with triage: {:.0} s", started.elapsed().as_secs_f64());
    Ok(())
}

fn resident_mebibytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? >> 10)
}

fn descendants(process: u32) -> Vec<u32> {
    let threads =
        std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let listed: String =
        threads.filter_map(|it| std::fs::read_to_string(it.path().join("children")).ok()).collect();
    let children = listed.split_whitespace().filter_map(|child| child.parse().ok());
    children.flat_map(|child| descendants(child).into_iter().chain([child])).collect()
}
