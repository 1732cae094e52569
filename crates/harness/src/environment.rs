//! The whole environment of a target: the sanitizers' options and the harness's own variables.

use crate::Settings;
use crucible_evidence::exit_code;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Speed first: no allocation stacks, a small quarantine, no search for leaks.
    Campaign,
    /// Evidence first.
    Replay,
}

const SANITIZERS: [&str; 5] = ["ASAN", "UBSAN", "LSAN", "MSAN", "TSAN"];

/// Code that was not built for ASan leaks by design, mixes allocators and fails checks that need all
/// of it instrumented. Crucible's runtime is preloaded before ASan's.
const PREBUILT: &str = ":detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:\
                        detect_odr_violation=0:detect_container_overflow=0:verify_asan_link_order=0";

/// A program's own handler may end it with a code that passes for a rejection, so none is let in.
const OUR_HANDLERS: &str = ":handle_segv=2:handle_sigbus=2:handle_sigfpe=2";

/// `extra` is added to the options of every sanitizer.
pub(crate) fn variables(
    settings: &Settings,
    purpose: Purpose,
    extra: &str,
) -> BTreeMap<String, String> {
    let megabytes = settings.limits.allocation.0 >> 20;
    // Crucible symbolizes in its own process, where the work is cached.
    let common = format!(
        "symbolize=0:color=never:exitcode={}:handle_abort=1:handle_sigill=1:handle_sigtrap=1:\
         allocator_may_return_null=0:max_allocation_size_mb={megabytes}",
        exit_code::SANITIZER
    );
    let own = |sanitizer| match (sanitizer, purpose) {
        ("ASAN", Purpose::Campaign) => {
            ":detect_leaks=0:malloc_context_size=0:quarantine_size_mb=4:max_uar_stack_size_log=16"
        }
        ("UBSAN", _) => ":halt_on_error=1:print_stacktrace=1:report_error_type=1",
        ("TSAN", _) => ":halt_on_error=1",
        _ => "",
    };
    let prebuilt =
        |sanitizer| if sanitizer == "ASAN" && settings.is_hosted() { PREBUILT } else { "" };
    let handlers = if settings.is_hosted() { OUR_HANDLERS } else { "" };
    let mut variables = settings.environment.clone();
    for sanitizer in SANITIZERS {
        let options = variables.entry(format!("{sanitizer}_OPTIONS")).or_default();
        // Later options win, so the harness can change any that Crucible does not rely on.
        *options = [
            &format!("{common}{handlers}{}{}", own(sanitizer), prebuilt(sanitizer)),
            options.as_str(),
            extra,
        ]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(":");
    }
    // Otherwise any target that holds ggml starts a debugger on each failed assertion.
    variables.entry("GGML_NO_BACKTRACE".into()).or_insert("1".into());
    variables
}
