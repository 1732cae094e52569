//! Crucible's mutators behind the C interfaces of libFuzzer and AFL++.
//!
//! `include/crucible_mutator.h` says how to link or load them.

mod afl;
mod choice;
mod libfuzzer;
mod mutator;

/// The bytes at `data`, which C may give as null when there are none.
///
/// # Safety
/// Unless it is null, `data` points at `len` bytes that stay unchanged for `'a`.
unsafe fn bytes<'a>(data: *const u8, len: usize) -> &'a [u8] {
    // SAFETY: the caller vouches for any pointer that is not null.
    if data.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(data, len) } }
}
