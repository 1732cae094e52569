//! Statistics that assume nothing about the shape of a distribution. No sample may be empty.

mod median;
mod ranks;
mod survival;

pub use median::summarize;
pub use ranks::mann_whitney;
pub use survival::{Wait, kaplan_meier, log_rank};
