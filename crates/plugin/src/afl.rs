//! The custom mutator interface of AFL++ 4.

use std::ffi::{c_char, c_uint, c_void};

use crucible_formats::Rng;

use crate::{bytes, mutator};

/// What AFL++ holds between calls. It reads the buffers until its next call.
pub struct State {
    rng: Rng,
    mutant: Vec<u8>,
    strategy: &'static str,
    description: Vec<u8>,
}

#[unsafe(no_mangle)]
pub extern "C" fn afl_custom_init(_afl: *mut c_void, seed: c_uint) -> Box<State> {
    let rng = Rng::with_seed(seed.into());
    Box::new(State { rng, mutant: Vec::new(), strategy: "crucible", description: Vec::new() })
}

/// Returns 0 for a decline. AFL++ then skips the execution, and its own stages mutate the bytes.
///
/// # Safety
/// `input` and `donor` are null or hold the bytes stated, and `out` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afl_custom_fuzz(
    state: &mut State,
    input: *const u8,
    input_size: usize,
    out: *mut *mut u8,
    donor: *const u8,
    donor_size: usize,
    max_size: usize,
) -> usize {
    // SAFETY: the caller vouches for both inputs.
    let (input, donor) = unsafe { (bytes(input, input_size), bytes(donor, donor_size)) };
    // When AFL++ chains mutators, the input can be the last mutant, so its buffer is not reused.
    let mut mutant = Vec::with_capacity(input.len());
    let applied = mutator::mutate(&mut state.rng, input, Some(donor), max_size, &mut mutant);
    let len = applied.map_or(0, |strategy| {
        (state.strategy, state.mutant) = (strategy, mutant);
        state.mutant.len()
    });
    // SAFETY: `out` is AFL++'s own variable. It takes null for an error, and this is never null.
    unsafe { out.write(state.mutant.as_mut_ptr()) };
    len
}

/// The last mutant's first strategy, which AFL++ puts into the names of the files that it keeps.
#[unsafe(no_mangle)]
pub extern "C" fn afl_custom_describe(state: &mut State, max_len: usize) -> *const c_char {
    state.description = state.strategy.bytes().take(max_len.saturating_sub(1)).chain([0]).collect();
    state.description.as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn afl_custom_deinit(_state: Option<Box<State>>) {}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::ptr::{null, null_mut};

    use super::*;

    fn fuzz(state: &mut State, input: &[u8]) -> Vec<u8> {
        let mut out = null_mut();
        // SAFETY: the input is a slice, and the mutant is copied before the next call.
        unsafe {
            let len =
                afl_custom_fuzz(state, input.as_ptr(), input.len(), &mut out, null(), 0, 1 << 16);
            assert!(!out.is_null());
            bytes(out, len).to_vec()
        }
    }

    #[test]
    fn mutates_a_model_names_the_strategy_and_declines_other_input() {
        let seed = crucible_formats::all()[0].starter_seeds().remove(0).bytes;
        let mut state = afl_custom_init(null_mut(), 1);
        assert!(fuzz(&mut state, b"not a model").is_empty());
        let mutant = fuzz(&mut state, &seed);
        assert!(mutant.starts_with(b"GGUF") && mutant != seed);
        // SAFETY: the description ends in a NUL and lives as long as the state.
        assert_eq!(unsafe { CStr::from_ptr(afl_custom_describe(&mut state, 6)) }, c"gguf.");
        afl_custom_deinit(Some(state));
    }
}
