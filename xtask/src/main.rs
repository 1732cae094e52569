//! Generated pages, and the benchmarks behind `docs/performance.md` that are more than one
//! experiment. Each benchmark runs its peer in the same call, and prints a ratio.

mod black_box;
mod breadth;
mod crash_cost;
mod fixtures;
mod keep_valid;
mod minimize;
mod repair;
mod rpc;
mod schemas;
mod throughput;
mod topology;
mod triage;
mod values;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Write docs/topology.md from the code
    Topology,
    /// Write schemas/ from the code
    Schemas,
    /// Each harness of the catalogue against plain libFuzzer, as one table. It resumes
    Breadth {
        /// [default: all of them]
        harnesses: Vec<String>,
        #[arg(long, default_value_t = 60)]
        seconds: u64,
        #[arg(long, default_value_t = 3)]
        trials: u16,
        #[arg(long, default_value = "crucible-out/bench/breadth")]
        out: std::path::PathBuf,
    },
    /// A llama/model campaign against a bare loop over the same mutants
    Throughput {
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// The edges of rpc/commands and rpc/graph against plain libFuzzer's on rpc/raw
    Rpc {
        #[arg(long, default_value_t = 120)]
        seconds: u64,
    },
    /// A Python harness's executions per second, against a new interpreter for each input
    PythonPath {
        #[arg(default_value = "onnxruntime/load")]
        harness: String,
        #[arg(long, default_value_t = 30)]
        seconds: u64,
    },
    /// A black-box harness's distinct outcomes, against byte mutation in the same time
    Outcomes {
        #[arg(default_value = "onnxruntime/load")]
        harness: String,
        #[arg(long, default_value_t = 60)]
        seconds: u64,
        #[arg(long, default_value_t = 3)]
        trials: u64,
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
    /// value-diff and value-matrix against NumPy, and against hashing alone
    Values {
        /// The size of each large file
        #[arg(long, default_value_t = 1024)]
        mebibytes: u64,
        #[arg(long, default_value_t = 3)]
        rounds: u32,
    },
    /// The architectures that repair alone, without fuzzing, gets to load and to decode
    Repair {
        /// llama/model, llama/infer, or a build of either against another checkout
        harness: String,
    },
}

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    match Task::parse() {
        Task::Topology => topology::write(),
        Task::Schemas => schemas::write(),
        Task::Values { mebibytes, rounds } => values::run(folder.path(), mebibytes, rounds),
        Task::Breadth { harnesses, seconds, trials, out } => {
            breadth::run(harnesses, seconds, trials, &out)
        }
        Task::Throughput { seconds } => throughput::run(folder.path(), seconds),
        Task::Rpc { seconds } => rpc::run(folder.path(), seconds),
        Task::PythonPath { harness, seconds } => {
            black_box::python_path(folder.path(), &fixtures::catalogue(&harness)?, seconds)
        }
        Task::Outcomes { harness, seconds, trials } => {
            black_box::outcomes(folder.path(), &fixtures::catalogue(&harness)?, seconds, trials)
        }
        Task::CrashCost => crash_cost::run(folder.path()),
        Task::KeepValid => keep_valid::run(),
        Task::Triage { files } => triage::run(folder.path(), files),
        Task::Repair { harness } => repair::run(folder.path(), &fixtures::catalogue(&harness)?),
        Task::Minimize => minimize::run(folder.path()),
    }
}
