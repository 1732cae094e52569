//! What Crucible measured about an execution, and what may be concluded from it.

mod admission;
mod attribution;
pub mod campaign;
mod class;
mod digest;
pub mod experiment;
mod facts;
mod fault;
pub mod findings;
mod frame;
mod identity;
mod log;
mod manifest;
mod names;
mod observation;
mod observe;
mod rating;
mod reading;
pub mod store;
mod symbolize;
mod terminal;

pub use admission::Admission;
pub use attribution::{Role, Site, UNATTRIBUTED};
pub use class::{Access, Category, Class};
pub use digest::Sha256;
pub use facts::{Ending, Isolation, Limit, ProcessFacts, TextEvidence, exit_code, quota_signal};
pub use fault::Fault;
pub use frame::Frame;
pub use identity::{Exact, Stable};
pub use manifest::Manifest;
pub use names::demangle;
pub use observation::{Observation, ObservationCounts, Observed};
pub use observe::{observe, observe_log};
pub use rating::{CweHint, RatifiedCvss, RatingError, Severity};
pub use symbolize::Symbolizer;
pub use terminal::{terminal_line, terminal_text};
