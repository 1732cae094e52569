//! libFuzzer's custom mutator interface.

use std::ffi::c_uint;

use crucible_formats::Rng;

use crate::{bytes, mutator};

/// One call in this many goes to libFuzzer's own mutators, which alone use its comparison tables.
const BYTE_MUTATION_ODDS: u32 = 5;

// afl-fuzz has no `LLVMFuzzerMutate`, and refuses a library that needs one. Stable Rust cannot
// declare a weak symbol, so the assembler stores its address, which is null where it is absent.
std::arch::global_asm!(
    ".weak LLVMFuzzerMutate",
    ".pushsection .data.rel.ro.crucible_byte_mutator, \"aw\"",
    ".balign 8",
    ".globl crucible_byte_mutator",
    ".hidden crucible_byte_mutator",
    "crucible_byte_mutator: .dc.a LLVMFuzzerMutate",
    ".popsection",
);

// SAFETY: the assembly above defines this as one constant pointer, to a function of this type or
// to nothing.
unsafe extern "C" {
    safe static crucible_byte_mutator: Option<unsafe extern "C" fn(*mut u8, usize, usize) -> usize>;
}

/// A structural mutant, or `None` where bytes are to be mutated instead.
fn structural(input: &[u8], donor: Option<&[u8]>, max_len: usize, seed: c_uint) -> Option<Vec<u8>> {
    let mut rng = Rng::with_seed(seed.into());
    if rng.u32(..BYTE_MUTATION_ODDS) == 0 {
        return None;
    }
    let mut mutant = Vec::with_capacity(input.len());
    mutator::mutate(&mut rng, input, donor, max_len, &mut mutant).map(|_| mutant)
}

/// Puts the mutant at `data`, or without one lets libFuzzer mutate the `size` bytes there.
///
/// # Safety
/// `data` has room for `max_size` bytes, and the mutant is no longer than that.
unsafe fn deliver(mutant: Option<Vec<u8>>, data: *mut u8, size: usize, max_size: usize) -> usize {
    match (mutant, crucible_byte_mutator) {
        (Some(mutant), _) => {
            // SAFETY: the mutant fits, and is an allocation of its own.
            unsafe { data.copy_from_nonoverlapping(mutant.as_ptr(), mutant.len()) };
            mutant.len()
        }
        // SAFETY: these are the arguments that libFuzzer gave.
        (None, Some(mutate_bytes)) => unsafe { mutate_bytes(data, size, max_size) },
        (None, None) => size.min(max_size),
    }
}

/// # Safety
/// `data` holds `size` bytes and has room for `max_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerCustomMutator(
    data: *mut u8,
    size: usize,
    max_size: usize,
    seed: c_uint,
) -> usize {
    // SAFETY: the input's borrow ends before its buffer is written, and no mutant passes the limit.
    unsafe { deliver(structural(bytes(data, size), None, max_size, seed), data, size, max_size) }
}

/// # Safety
/// Each input holds the bytes stated, and `out` has room for `max_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerCustomCrossOver(
    first: *const u8,
    first_size: usize,
    second: *const u8,
    second_size: usize,
    out: *mut u8,
    max_size: usize,
    seed: c_uint,
) -> usize {
    // SAFETY: the caller vouches for both inputs.
    let (input, donor) = unsafe { (bytes(first, first_size), bytes(second, second_size)) };
    // Half of libFuzzer's calls come here, so every strategy is on offer, not crossover alone.
    let mutant = structural(input, Some(donor), max_size, seed);
    let size = input.len().min(max_size);
    // SAFETY: at most `max_size` bytes are written.
    unsafe {
        if mutant.is_none() {
            out.copy_from(input.as_ptr(), size);
        }
        deliver(mutant, out, size, max_size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_calls_give_a_structural_mutant_within_the_limit() {
        let seeds = crucible_formats::all()[0].starter_seeds();
        let (input, donor) = (&seeds[0].bytes, &seeds[1].bytes);
        let (size, limit) = (input.len(), input.len() + 64);
        let mut changed = [0, 0];
        for seed in 0..200 {
            let mut buffer = input.clone();
            buffer.resize(limit + 1, 0xAA);
            let mut crossed = vec![0xAA; limit + 1];
            // SAFETY: both buffers have room for `limit` bytes.
            let lens = unsafe {
                let (first, second, out) = (input.as_ptr(), donor.as_ptr(), crossed.as_mut_ptr());
                [
                    LLVMFuzzerCustomMutator(buffer.as_mut_ptr(), size, limit, seed),
                    LLVMFuzzerCustomCrossOver(first, size, second, donor.len(), out, limit, seed),
                ]
            };
            for (index, out) in [buffer, crossed].iter().enumerate() {
                assert!(lens[index] <= limit && out[limit] == 0xAA && out.starts_with(b"GGUF"));
                changed[index] += usize::from(out[..lens[index]] != input[..]);
            }
        }
        // libFuzzer is not linked here, so its share of the calls changes nothing.
        assert!(changed.iter().all(|count| (140..190).contains(count)), "{changed:?}");
    }
}
