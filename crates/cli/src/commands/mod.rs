//! One file for each command.

mod cache;
mod capability;
mod catalogue;
mod ci;
mod cluster;
mod corpus;
mod coverage;
mod decide;
mod doctor;
mod experiment;
mod fuzz;
mod gates;
mod generate;
mod harness;
mod inspect;
mod manual;
mod minimize;
mod mutate;
mod mutate_stats;
mod regress;
mod replay;
mod report;
mod rpc;
mod triage;
mod value_diff;
mod value_manifest;
mod value_matrix;
mod value_roundtrip;
mod value_run;
mod verify_fix;
mod verify_mutators;

use crate::console::Console;
use crucible_triage::Verdict;
use std::sync::atomic::Ordering::Relaxed;

type Outcome = anyhow::Result<Verdict>;

/// Lets a job wind down at Ctrl-C, or at a scheduler's request.
fn stop_on_interrupt() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| crucible_process::INTERRUPTED.store(true, Relaxed))
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build a harness if need be, run its controls, fuzz, triage and report. Run it again to resume
    Fuzz(fuzz::Args),
    /// A pull request's check: replay known findings, fuzz, and fail for what is new or has returned
    Ci(ci::Args),
    /// Spread a campaign or an experiment over many machines
    #[command(subcommand)]
    Cluster(cluster::Command),
    /// Show or clean the cache of packages and builds
    #[command(subcommand)]
    Cache(cache::Command),
    /// Show what is installed, what is missing, and the command that installs it
    Doctor,
    /// List and build harnesses
    #[command(subcommand)]
    Harness(harness::Command),
    /// Write small valid seeds
    Generate(generate::Args),
    /// Show a file's structure
    Inspect(inspect::Args),
    /// Write mutants of a file
    Mutate(mutate::Args),
    /// Show what each strategy did in a campaign
    MutateStats(mutate_stats::Args),
    /// Run one input, and say what the execution shows
    Replay(replay::Args),
    /// Turn a folder of crash files into findings
    Triage(triage::Args),
    /// Find the smallest input with the same fault
    Minimize(minimize::Args),
    /// Export the findings of a folder
    Report(report::Args),
    /// Record a person's decision about a finding
    Decide(decide::Args),
    /// Hold today's analysis of stored evidence against the record
    Regress(regress::Args),
    /// Hold a folder of findings to its hashes, logs and decisions
    Gates(gates::Args),
    /// Store raw observations for a person to judge (always exits 2)
    CapabilityCapture(capability::CaptureArgs),
    /// Judge a capture, and lock it
    CapabilityLock(capability::LockArgs),
    /// Check that every locked positive is still detected
    Capability(capability::CheckArgs),
    /// Check a fix on the old and the new build, then fuzz for variants
    VerifyFix(verify_fix::Args),
    /// Show the lines and functions that a corpus reaches, and the largest that it misses
    Coverage(coverage::Args),
    /// Minimize and merge corpora
    #[command(subcommand)]
    Corpus(corpus::Command),
    /// Check a ggml-rpc server that Crucible launches itself
    #[command(subcommand)]
    Rpc(rpc::Command),
    /// Compare fuzzers in repeated trials
    #[command(subcommand)]
    Experiment(experiment::Command),
    /// Compare the tensors of two .npy, .npz or safetensors files
    ValueDiff(value_diff::Args),
    /// Compare every pair of files in a manifest
    ValueMatrix(value_matrix::Args),
    /// Verify three outputs of a model, and say whether its conversion or the runtime disagrees
    ValueRoundtrip(value_roundtrip::Args),
    /// Hash files, and write a manifest for value-matrix or value-roundtrip
    #[command(subcommand)]
    ValueManifest(value_manifest::Command),
    /// Run a converter and runtimes on a model, write their receipts and compare the outputs
    ValueRun(value_run::Args),
    /// Check that libFuzzer harnesses define Crucible's mutator and really call it
    VerifyMutators(verify_mutators::Args),
    /// Print the completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Write the man pages
    Man(manual::ManArgs),
}

impl Command {
    pub fn run(self, console: &Console) -> Outcome {
        match self {
            Self::Fuzz(args) => fuzz::run(args, console),
            Self::Ci(args) => ci::run(args, console),
            Self::Cache(command) => cache::run(command, console),
            Self::Cluster(command) => cluster::run(command, console),
            Self::Gates(args) => gates::run(args, console),
            Self::Completions(args) => manual::completions(args, console),
            Self::Man(args) => manual::man(args, console),
            Self::Doctor => doctor::run(console),
            Self::Harness(command) => harness::run(command, console),
            Self::Generate(args) => generate::run(args, console),
            Self::Inspect(args) => inspect::run(args, console),
            Self::Mutate(args) => mutate::run(args, console),
            Self::MutateStats(args) => mutate_stats::run(args, console),
            Self::Replay(args) => replay::run(args, console),
            Self::Triage(args) => triage::run(args, console),
            Self::Minimize(args) => minimize::run(args, console),
            Self::Report(args) => report::run(args, console),
            Self::Decide(args) => decide::run(args, console),
            Self::Regress(args) => regress::run(args, console),
            Self::CapabilityCapture(args) => capability::capture(args, console),
            Self::CapabilityLock(args) => capability::lock(args, console),
            Self::Capability(args) => capability::check(args, console),
            Self::VerifyFix(args) => verify_fix::run(args, console),
            Self::Coverage(args) => coverage::run(args, console),
            Self::Corpus(command) => corpus::run(command, console),
            Self::Rpc(command) => rpc::run(command, console),
            Self::Experiment(command) => experiment::run(command, console),
            Self::ValueDiff(args) => value_diff::run(args, console),
            Self::ValueMatrix(args) => value_matrix::run(args, console),
            Self::ValueRoundtrip(args) => value_roundtrip::run(args, console),
            Self::ValueManifest(command) => value_manifest::run(command, console),
            Self::ValueRun(args) => value_run::run(args, console),
            Self::VerifyMutators(args) => verify_mutators::run(args, console),
        }
    }
}
