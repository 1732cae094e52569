//! The benchmarks behind `docs/performance.md` that are not coverage experiments. Each runs its
//! peer in the same call, and prints a ratio.

mod crash_cost;
mod fixtures;
mod keep_valid;
mod minimize;
mod repair;
mod throughput;
mod triage;

use clap::Parser;

#[derive(Parser)]
enum Benchmark {
    /// A llama/model campaign against a bare loop over the same mutants
    Throughput {
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// The time that one crash costs, against libFuzzer's fork mode
    CrashCost,
    /// How many --keep-valid mutants ggml's reader takes
    KeepValid,
    /// Triage of crash files against casr-libfuzzer, which must be on PATH
    Triage {
        #[arg(long, default_value_t = 1000)]
        files: usize,
    },
    /// Reproducer sizes against libFuzzer's -minimize_crash, in the same time
    Minimize,
    /// The architectures that repair alone, without fuzzing, gets to load and to decode
    Repair {
        /// llama/model, llama/infer, or a build of either against another checkout
        harness: String,
    },
}

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    match Benchmark::parse() {
        Benchmark::Throughput { seconds } => throughput::run(folder.path(), seconds),
        Benchmark::CrashCost => crash_cost::run(folder.path()),
        Benchmark::KeepValid => keep_valid::run(),
        Benchmark::Triage { files } => triage::run(folder.path(), files),
        Benchmark::Repair { harness } => {
            repair::run(folder.path(), &fixtures::catalogue(&harness)?)
        }
        Benchmark::Minimize => minimize::run(folder.path()),
    }
}
