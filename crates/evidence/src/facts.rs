//! The two records of one execution: what it printed, and what the system saw it do.

use crate::Sha256;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The exit codes that Crucible asks a target's detectors to use.
pub mod exit_code {
    /// A sanitizer reported a fault.
    pub const SANITIZER: i32 = 86;
    /// libFuzzer caught a deadly signal, a leak, or a call of `exit`.
    pub const LIBFUZZER_FAULT: i32 = 77;
    pub const LIBFUZZER_TIMEOUT: i32 = 70;
    pub const LIBFUZZER_MEMORY: i32 = 71;
}

/// The signals by which a process tree is seen to end when it passes a quota.
pub mod quota_signal {
    /// SIGXCPU.
    pub const PROCESSES: i32 = 24;
    /// SIGXFSZ, which the kernel also sends for one file that is too large.
    pub const SCRATCH: i32 = 25;
}

/// What one execution printed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextEvidence {
    /// The sanitizers' own channel, which the target's ordinary printing does not reach.
    pub report: String,
    /// Standard output and error. An input can put any text here.
    pub output: String,
    /// The report passed its size limit, and its middle was dropped.
    pub report_cut: bool,
    /// The output passed its size limit, and its middle was dropped.
    pub output_cut: bool,
}

impl TextEvidence {
    pub fn digest(&self) -> Sha256 {
        let cuts = [u8::from(self.report_cut), u8::from(self.output_cut)];
        Sha256::of_parts([self.report.as_bytes(), self.output.as_bytes(), &cuts])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The entry point returned.
    Returned,
    /// The process exited before the entry point had returned, or because of a leak after it.
    Exited(i32),
    Signalled(i32),
    /// Crucible was interrupted, or lost its hold on the process.
    Stopped,
    /// A server lived on, and Crucible's client saw one of its answers break a rule.
    Breached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Time,
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    Namespaces,
    LandlockSeccomp,
    None,
}

/// What the system saw of one execution, bound by hash to its binary, input and text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessFacts {
    pub binary: Sha256,
    pub input: Sha256,
    /// [`TextEvidence::digest`] of this execution, so that another run's log cannot stand in.
    pub text: Sha256,
    pub reached_input: bool,
    pub ending: Ending,
    pub limit: Option<Limit>,
    /// Whether the loader took the input; `None` where the harness does not say.
    pub accepted: Option<bool>,
    pub isolation: Isolation,
    /// The variables that Crucible set. The target inherits no others.
    pub environment: BTreeMap<String, String>,
}
