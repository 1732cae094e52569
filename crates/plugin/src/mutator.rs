//! One structural mutation, whichever engine asks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, Once};

use crucible_formats::{Mutation, Rng};

use crate::choice::Choice;

/// Names a file to create on the first structural mutation, as proof that the mutator is called.
const PROOF_VARIABLE: &str = "CRUCIBLE_MUTATOR_PROOF";

static CHOICE: LazyLock<Choice> = LazyLock::new(|| {
    Choice::from_environment().unwrap_or_else(|cause| {
        // Going on would fuzz without the structure that was asked for.
        eprintln!("crucible: {cause}");
        std::process::exit(2)
    })
});

/// Replaces `out` with a mutant of `input` and names the first strategy that went into it.
/// `None` is a decline. So is a panic, which must not unwind into C.
pub fn mutate(
    rng: &mut Rng,
    input: &[u8],
    donor: Option<&[u8]>,
    max_len: usize,
    out: &mut Vec<u8>,
) -> Option<&'static str> {
    let attempt = AssertUnwindSafe(|| {
        let (format, chooser) = CHOICE.of(input)?;
        let document = format.parse(input).ok()?;
        let mut mutation = Mutation { donor, ..Mutation::new(rng, max_len) };
        let applied = chooser.mutate(&*document, &mut mutation, out).ok()?;
        leave_proof();
        Some(format.strategies()[*applied.first()?].name)
    });
    catch_unwind(attempt).ok().flatten()
}

fn leave_proof() {
    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
        if let Some(path) = std::env::var_os(PROOF_VARIABLE)
            && let Err(error) = std::fs::File::create(&path)
        {
            eprintln!("crucible: cannot create {} for {PROOF_VARIABLE}: {error}", path.display());
        }
    });
}
