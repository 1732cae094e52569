//! Everything that Crucible does with a file, on any bytes. `scripts/fuzz-parsers` runs it.

use crucible_formats::{Chooser, Comparison, Document, Format, Mutation, Rng, by_name};
use std::sync::LazyLock;

const MAX_LEN: usize = 1 << 16;

static FORMAT: LazyLock<(&dyn Format, [Chooser; 2])> = LazyLock::new(|| {
    let format = std::env::var("FORMAT").ok().and_then(|name| by_name(&name));
    let format = format.expect("the variable FORMAT names a format");
    (format, [false, true].map(|keep_valid| Chooser::new(format, keep_valid)))
});

fn parsed<'a>(format: &dyn Format, bytes: &'a [u8]) -> Option<Box<dyn Document + 'a>> {
    let (document, mut rewritten) = (format.parse(bytes).ok()?, Vec::new());
    assert!(document.write_to(&mut rewritten).is_ok() && rewritten == bytes, "a rewrite differs");
    Some(document)
}

fn exercise(bytes: &[u8]) {
    let (format, choosers) = &*FORMAT;
    format.recognizes(bytes);
    let Some(document) = parsed(*format, bytes) else { return };
    let seed = bytes.iter().fold(0u64, |seed, &byte| seed.wrapping_mul(31) ^ u64::from(byte));
    let (mut rng, mut mutant) = (Rng::with_seed(seed), Vec::new());
    let (observed, wanted, is_thorough) =
        (rng.u64(..9), rng.u64(..) >> rng.u32(..64), rng.u8(..) == 0);
    let mut mutation = Mutation { donor: Some(bytes), ..Mutation::new(&mut rng, MAX_LEN) };

    let chooser = &choosers[usize::from(document.problems().is_empty() && seed % 2 == 0)];
    if chooser.mutate(&*document, &mut mutation, &mut mutant).is_ok() {
        assert!(mutant.len() <= MAX_LEN);
        parsed(*format, &mutant).inspect(|mutant| drop(mutant.problems()));
    }
    let comparison = Comparison::Integers { observed, wanted, width: 8 };
    if document.substitute(comparison, &mut mutation, &mut mutant).is_ok() {
        assert!(document.operands().holds(comparison) && mutant.len() <= MAX_LEN);
    }
    document.structure();
    if is_thorough {
        assert!(document.describe().is_object());
        assert!(document.fields().iter().all(|field| !field.value.contains(char::is_control)));
        assert!(document.smaller().take(4).all(|shorter| shorter.len() < bytes.len()));
        assert!(
            document.cut_down(bytes.len() / 2).ok().is_none_or(|cut| cut.len() <= bytes.len() / 2)
        );
    }
}

/// # Safety
/// `data` points to `size` readable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> i32 {
    if size > 0 {
        // SAFETY: the caller's promise.
        exercise(unsafe { std::slice::from_raw_parts(data, size) });
    }
    0
}
