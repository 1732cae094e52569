//! What watches a target, and what each detector cannot see.

use crate::{Preload, Target, build::UBSAN_CHECKS, settings::Sanitizer};
use crucible_evidence::campaign::Detector;

pub(crate) fn of(target: &Target) -> Vec<Detector> {
    let preload = target.host.as_ref().map(|host| host.preload);
    let compiled_in = preload.is_none() && target.has_asan;
    let has_ubsan = preload.is_none()
        && target.build.is_some()
        && target.settings.sanitizers.contains(&Sanitizer::Undefined);
    let unchecked = format!("Every check but these: {}.", UBSAN_CHECKS.replace(',', ", "));
    let detectors = [
        (
            true,
            "Signals, assertions and limits",
            "A wrong result that does not end the process. Assertions that NDEBUG compiles out.",
        ),
        (
            compiled_in || preload == Some(Preload::OwnSanitizer),
            "AddressSanitizer",
            "Overflows within one allocation, such as ggml's arenas and buffers; mapped files; \
             prebuilt libraries; reads of uninitialized memory; while fuzzing, a use after free \
             once 4 MiB more have been freed.",
        ),
        (
            preload == Some(Preload::Asan),
            "AddressSanitizer's allocator, preloaded",
            "In code that was not compiled with ASan, every access that does not go through a C \
             library function such as memcpy. Overflows within one allocation, such as a \
             runtime's arenas and Python's small objects. Leaks.",
        ),
        (compiled_in, "LeakSanitizer", "It runs when an input is replayed, not while fuzzing."),
        (has_ubsan, "UndefinedBehaviorSanitizer", &unchecked),
        (
            target.settings.python.is_some(),
            "Undeclared Python exceptions",
            "Those that the loader catches itself, and subclasses of the declared ones.",
        ),
        (
            target.watches_paths(),
            "Files opened outside the model's folder",
            "A loader that first checks whether the file exists, or opens it without the C \
             library. A path that the input holds compressed or escaped. Symbolic links.",
        ),
    ];
    let active = detectors.into_iter().filter(|(active, ..)| *active);
    active
        .map(|(_, name, spots)| Detector { name: name.into(), blind_spots: spots.into() })
        .collect()
}
