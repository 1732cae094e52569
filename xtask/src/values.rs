//! `value-diff` and `value-matrix` beside NumPy and beside hashing alone. Each is a whole process,
//! on files in the page cache, and its best round counts.

use anyhow::{Context, Result, ensure};
use crucible_process::Tool;
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

const PAIRS: &str = "10000";
/// A label, NumPy's type, and whether the candidate differs everywhere.
const CASES: [(&str, &str, bool); 5] = [
    ("float32, identical", "<f4", false),
    ("float32, all different", "<f4", true),
    ("big-endian, all different", ">f4", true),
    ("float16, identical", "<f2", false),
    ("float16, all different", "<f2", true),
];

struct Bench<'a> {
    folder: &'a Path,
    /// Python, and the script that holds the peers.
    peer: [OsString; 2],
    crucible: PathBuf,
    rounds: u32,
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    mebibytes: f64,
}

impl Bench<'_> {
    fn python(&self, arguments: &[&str]) -> Tool {
        Tool::new(&self.peer[0]).arg(&self.peer[1]).args(arguments).folder(self.folder)
    }

    /// `code` is the exit code that shows that the command came to the right answer.
    fn time(&self, program: &[OsString], arguments: &[&str], code: i32) -> Result<Cost> {
        let mut best = Cost { seconds: f64::INFINITY, mebibytes: 0.0 };
        for _ in 0..self.rounds {
            let printed = self.python(&["time"]).args(program).args(arguments).run()?;
            let (seconds, mebibytes, ended): (f64, f64, i32) = serde_json::from_str(&printed)?;
            ensure!(ended == code, "{arguments:?} exited with {ended}, not {code}");
            best.seconds = best.seconds.min(seconds);
            best.mebibytes = best.mebibytes.max(mebibytes);
        }
        Ok(best)
    }

    fn crucible(&self, arguments: &[&str], code: i32) -> Result<Cost> {
        self.time(&[self.crucible.clone().into()], arguments, code)
    }

    /// A peer times itself, so that starting Python and importing NumPy are not held against it.
    fn peer(&self, job: &str, expected: bool) -> Result<Cost> {
        let mut best = Cost { seconds: f64::INFINITY, mebibytes: 0.0 };
        for _ in 0..self.rounds {
            let printed = self.python(&[job]).run()?;
            let (seconds, mebibytes, matched): (f64, f64, bool) = serde_json::from_str(&printed)?;
            ensure!(matched == expected, "{job} came to the wrong answer");
            best = Cost { seconds: best.seconds.min(seconds), mebibytes };
        }
        Ok(best)
    }
}

pub fn run(folder: &Path, mebibytes: u64, rounds: u32) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let python = root.join("../target/format-libraries/bin/python");
    let bench = Bench {
        folder,
        peer: [python.into(), root.join("peers/values.py").into()],
        crucible: std::env::current_exe()?.with_file_name("crucible"),
        rounds,
    };
    println!("two files of {mebibytes} MiB");
    let mut first = None;
    for (label, dtype, differs) in CASES {
        let sizes =
            ["write", dtype, &mebibytes.to_string(), if differs { "differ" } else { "same" }];
        bench.python(&sizes).run().context("scripts/libraries installs NumPy")?;
        let ours = bench.crucible(&["value-diff", "a.npy", "b.npy"], differs.into())?;
        let times = ours.seconds / first.unwrap_or(ours.seconds);
        let Cost { seconds, mebibytes } = ours;
        println!("{label:<27}{seconds:.2} s, {mebibytes:.0} MiB, {times:.2}x float32's time");
        if first.is_none() {
            first = Some(seconds);
            for (job, label) in [("hash", "hashing alone"), ("allclose", "hashlib and allclose")] {
                let Cost { seconds: theirs, mebibytes } = bench.peer(job, true)?;
                let ratios = format!(
                    "{:.2}x the time, {:.2}x the speed",
                    seconds / theirs,
                    theirs / seconds
                );
                println!("  {label:<22}{theirs:.2} s, {mebibytes:.0} MiB; Crucible has {ratios}");
            }
        }
    }

    bench.python(&["write-pairs", PAIRS]).run()?;
    let manifest = ["value-manifest", "matrix", "a", "b", "--atol", "1e-3", "--out", "matrix.json"];
    Tool::new(&bench.crucible).args(manifest).folder(folder).run()?;
    let theirs = bench.peer("loop", true)?.seconds;
    println!("{PAIRS} small pairs\n  a NumPy loop          {theirs:.2} s");
    for jobs in [1, std::thread::available_parallelism()?.get()] {
        let arguments = ["value-matrix", "matrix.json", "--jobs", &jobs.to_string()];
        let ours = bench.crucible(&arguments, 0)?.seconds;
        println!("  value-matrix -j {jobs:<6}{ours:.2} s, {:.1}x the speed", theirs / ours);
    }
    Ok(())
}
