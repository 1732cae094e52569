//! Sequences as files that people read and edit. `docs/rpc.md` has the syntax.

mod print;
mod read;
mod values;

pub(crate) use print::{step_fields, step_name};
pub(crate) use values::MAX_BYTES;
