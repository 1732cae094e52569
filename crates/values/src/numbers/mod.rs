//! The arithmetic of a comparison, in loops that the compiler turns into vector instructions.

mod decode;
mod kernel;
mod tally;
mod vectors;

pub use decode::swap_bytes;
pub use tally::{Comparison, Tally, count_nans};
