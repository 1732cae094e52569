//! One job on many machines. A shard is an ordinary campaign, or one trial of an experiment, and
//! all that shards know of each other is in a store.

mod collect;
mod exchange;
mod follow;
mod job;
pub mod kubernetes;
mod mailbox;
mod publish;
mod record;
mod shard;
mod shared;
pub mod slurm;
mod status;

pub use collect::{Collect, Collected, Merged, collect};
pub use job::{Job, Order, Submitted, Trials, Work, submit};
pub use record::Cost;
pub use shard::{Shard, run_shard};
pub use shared::{Batch, Shared};
pub use status::{Overview, Row, State, overview};
