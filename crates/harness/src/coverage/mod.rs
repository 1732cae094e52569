//! What a corpus covers, measured on builds that hold none of Crucible's code.

mod lines;
mod sweep;

pub use lines::{Count, Function, LineCoverage, Profile};
pub use sweep::{Sweep, sweep};
