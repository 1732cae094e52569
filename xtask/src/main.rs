//! The gates, generated pages, and the benchmarks behind `docs/performance.md` that are more than one
//! experiment. Each benchmark runs its peer in the same call, and prints a ratio.

mod black_box;
mod breadth;
mod cluster;
mod crash_cost;
mod endurance;
mod fixtures;
mod gates;
mod keep_valid;
mod metrics;
mod minimize;
mod repair;
mod rpc;
mod schemas;
mod throughput;
mod topology;
mod triage;
mod values;

use clap::Parser;
use crucible_evidence::store;
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

#[derive(Parser)]
enum Task {
    /// Run the gates
    Gates {
        /// [default: all eleven]
        #[arg(value_parser = clap::value_parser!(u8).range(1..=11))]
        numbers: Vec<u8>,
    },
    /// Write docs/topology.md, docs/metrics.md and schemas/ from the code
    Pages,
    /// The executions of two shards, and of two jobs, against those of one
    Scaling {
        #[arg(default_value = "llama/model")]
        harness: String,
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// The share of a shard's time that the exchange takes, with 100,000 inputs in the store
    Exchange {
        /// An empty folder or s3://BUCKET/PREFIX [default: a temporary folder]
        #[arg(long)]
        store: Option<String>,
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// The memory and disk of one long campaign
    Endurance {
        #[arg(default_value = "llama/infer")]
        harness: String,
        #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
        minutes: u64,
    },
    /// Each harness of the catalogue against plain libFuzzer, as one table. It resumes
    Breadth {
        /// [default: all of them]
        harnesses: Vec<String>,
        #[arg(long, default_value_t = 60)]
        seconds: u64,
        #[arg(long, default_value_t = 3)]
        trials: u16,
        #[arg(long, default_value = "crucible-out/bench/breadth")]
        out: PathBuf,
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

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

fn main() -> anyhow::Result<ExitCode> {
    let folder = tempfile::tempdir()?;
    match Task::parse() {
        Task::Gates { numbers } => return Ok(gates::run(&numbers).exit_code().into()),
        Task::Pages => {
            store::write(&root().join(topology::PAGE), topology::page(&root())?)?;
            store::write(&root().join(metrics::PAGE), metrics::page(&root())?)?;
            schemas::write()
        }
        Task::Scaling { harness, seconds } => cluster::scaling(folder.path(), &harness, seconds),
        Task::Exchange { store, seconds } => cluster::exchange(folder.path(), store, seconds),
        Task::Endurance { harness, minutes } => endurance::run(folder.path(), &harness, minutes),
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
    }?;
    Ok(ExitCode::SUCCESS)
}
