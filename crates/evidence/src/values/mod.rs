//! The record of comparing two files of tensors.

mod picture;
mod policy;

pub use picture::{Cell, Picture};
pub use policy::{Policy, Tolerance, Treatment};

use crate::Sha256;
use serde::Serialize;
use std::fmt;

/// Where several apply, the last of these wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Match,
    Diverged,
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Match => "MATCH",
            Self::Diverged => "DIVERGED",
            Self::Unknown => "UNKNOWN",
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    pub verdict: Verdict,
    /// Why the verdict is unknown.
    pub reason: Option<String>,
    pub reference: Input,
    pub candidate: Input,
    pub policy: Policy,
    /// How many pairs of elements were compared.
    pub elements: u64,
    /// `None` where no tensor's values could be compared.
    pub mismatches: Option<u64>,
    pub tensors: Vec<TensorDiff>,
}

/// The hash and the count are `None` unless the file was read to its end.
#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub path: String,
    pub sha256: Option<Sha256>,
    pub nans: Option<u64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TensorDiff {
    pub verdict: Verdict,
    pub reference: Option<Header>,
    pub candidate: Option<Header>,
    /// How the headers differ, and why there are no figures.
    pub notes: Vec<String>,
    pub figures: Option<Figures>,
}

impl TensorDiff {
    pub fn name(&self) -> Option<&str> {
        [&self.reference, &self.candidate].into_iter().flatten().find_map(|it| it.name.as_deref())
    }
}

/// What a file says of one tensor.
#[derive(Clone, Debug, Serialize)]
pub struct Header {
    /// An `.npy` file has none.
    pub name: Option<String>,
    /// NumPy's name of the type, or safetensors' where NumPy has none.
    pub descr: String,
    pub shape: Vec<u64>,
    pub fortran_order: bool,
}

/// Errors are those of the pairs in which both values are finite. A figure that is not finite
/// itself is `null` in JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    pub elements: u64,
    pub mismatches: u64,
    /// Those that involve a NaN, an infinity or the sign of a zero.
    pub special_mismatches: u64,
    pub reference_nans: u64,
    pub candidate_nans: u64,
    pub first: Option<Mismatch>,
    /// The mismatch with the largest absolute error. A NaN or an infinity outranks any number.
    pub worst: Option<Mismatch>,
    pub max_absolute_error: f64,
    /// Leaves out the elements whose reference is zero.
    pub max_relative_error: f64,
    /// In steps of the coarser type, rounded up. For integers, the exact difference.
    pub max_ulp_error: u64,
    pub cosine_similarity: Option<f64>,
    /// The smallest `atol` with which the values match, if the rest of the policy stays.
    pub passing_atol: Option<f64>,
    pub passing_rtol: Option<f64>,
    #[serde(skip)]
    pub picture: Option<Box<Picture>>,
}

/// The values are text, because JSON holds neither a NaN nor every 64-bit integer.
#[derive(Clone, Debug, Serialize)]
pub struct Mismatch {
    pub index: Vec<u64>,
    pub reference: String,
    pub candidate: String,
}
