//! Whose code a frame is, and so which frame a fault is blamed on.

use crate::Frame;
use serde::{Deserialize, Serialize};

/// A site's function where no named target frame is left.
pub const UNATTRIBUTED: &str = "UNATTRIBUTED";

pub(crate) const ENTRY_POINT: &str = "LLVMFuzzerTestOneInput";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub function: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl Site {
    /// `file:line`, as far as it is known.
    pub fn location(&self) -> Option<String> {
        self.file.as_ref()?;
        Some(Frame { file: self.file.clone(), line: self.line, ..Frame::default() }.location())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Target,
    Harness,
    /// A function that only ends the process on its caller's behalf.
    AbortHelper,
    /// A sanitizer, a fuzzer, or a language's runtime and standard library.
    Runtime,
}

const RUNTIME_MODULES: &str = "libc.so libc-2. libm.so libpthread libdl. librt. ld-linux ld-musl \
    linux-vdso libgcc_s libstdc++ libc++ libunwind libasan libubsan liblsan libtsan libclang_rt \
    libstd- libgomp libomp.";

const RUNTIME_FOLDERS: &str = "compiler-rt/lib/ libsanitizer/ /include/c++/ libstdc++-v3/ \
    /libcxx/ /libcxxabi/ /lib/clang/ /lib/gcc/ sysdeps/ -linux-gnu/bits/ /usr/include/bits/ \
    /rustc/ /rustlib/ /libfuzzer-sys-";

const RUNTIME_PREFIXES: &str = "__asan __ubsan __msan __lsan __tsan __sanitizer __sancov \
    __interceptor_ ___interceptor_ __interception:: fuzzer:: libfuzzer_sys:: std:: __gnu_cxx:: \
    __cxxabiv1:: __cxa_ __gxx_personality _Unwind_ __libc_ __GI_ __pthread_ __assert_ __rust \
    __clang_call_terminate __fortify_fail __stack_chk_fail __chk_fail";

const RUNTIME_FUNCTIONS: &str = "abort raise gsignal pthread_kill _start start_thread clone \
    clone3 __clone __clone3 __restore_rt asan_thread_start malloc_printerr _int_free _int_malloc \
    rust_begin_unwind rust_panic";

/// These are the runtime's only where there is no source: a target may have its own `read`.
const SOURCELESS_FUNCTIONS: &str = "malloc calloc realloc reallocarray free cfree aligned_alloc \
    memalign posix_memalign memcpy memmove memset memcmp memchr bcmp strlen strnlen strcpy strncpy \
    strcat strncat strcmp strncmp strcasecmp strncasecmp strchr strrchr strstr strdup strndup \
    strtol strtoll atoi atol read pread write fread fwrite puts fputs printf fprintf sprintf \
    snprintf vprintf vfprintf vsprintf vsnprintf qsort printf_common scanf_common StrstrCheck \
    MemcmpInterceptorCommon StrtolFixAndCheck wrapped_qsort_compar";

const SOURCELESS_PREFIXES: &[&str] = &["core::", "alloc::", "operator new", "operator delete"];

const ABORT_HELPERS: &str = "die fatal fail panic fatal_error check_failed check_fail assert_fail \
    assert_failed assertion_failed abort_message ggml_print_backtrace ggml_uncaught_exception \
    et_pal_abort pal_abort runtime_abort";

fn listed(list: &str, matches: impl Fn(&str) -> bool) -> bool {
    list.split(' ').any(matches)
}

impl Frame {
    pub fn role(&self) -> Role {
        let name = self.name();
        let unscoped = name.rsplit("::").next().unwrap_or(name);
        if self.is_runtime() {
            Role::Runtime
        } else if matches!(name, ENTRY_POINT | "main" | "rust_fuzzer_test_input")
            || name.starts_with("crucible_entry::")
            || name.starts_with("crucible_") && name == unscoped
            || unscoped == "__libfuzzer_sys_run"
        {
            Role::Harness
        } else if self.noreturn || self.is_ggml_abort() || listed(ABORT_HELPERS, |f| f == unscoped)
        {
            Role::AbortHelper
        } else {
            Role::Target
        }
    }

    pub fn is_target(&self) -> bool {
        self.role() == Role::Target
    }

    pub(crate) fn is_abort(&self) -> bool {
        matches!(self.name(), "abort" | "__GI_abort")
    }

    /// Projects that bundle ggml rename it, as in `lm_ggml_abort`.
    pub(crate) fn is_ggml_abort(&self) -> bool {
        self.name() == "ggml_abort" || self.name().ends_with("_ggml_abort")
    }

    /// With the compiled modules of its standard library, and what `ctypes` calls through.
    pub(crate) fn is_python_interpreter(&self) -> bool {
        listed("python3 libpython libffi", |prefix| self.module_name().starts_with(prefix))
            || self.module.as_ref().is_some_and(|module| module.contains("/lib-dynload/"))
    }

    fn is_runtime(&self) -> bool {
        let name = self.name();
        let by_origin = match &self.file {
            Some(file) => {
                let is_pythons = file.contains("/lib/python3")
                    && file.ends_with(".py")
                    && !file.contains("-packages/");
                is_pythons || listed(RUNTIME_FOLDERS, |folder| file.contains(folder))
            }
            None => {
                // A jump to a wild address leaves a frame that belongs to nothing.
                name.is_empty() && self.module.is_none()
                    || listed(SOURCELESS_FUNCTIONS, |function| function == name)
                    || SOURCELESS_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            }
        };
        let module = self.module_name();
        by_origin
            || self.is_python_interpreter()
            || listed(RUNTIME_MODULES, |prefix| module.starts_with(prefix))
            || listed(RUNTIME_PREFIXES, |prefix| name.starts_with(prefix))
            || listed(RUNTIME_FUNCTIONS, |function| function == name)
    }
}

/// The frames up to the entry point. What called that is the fuzzer's, whatever its name.
pub(crate) fn within_entry(stack: &[Frame]) -> &[Frame] {
    let entry = stack.iter().position(|frame| frame.name() == ENTRY_POINT);
    entry.map_or(stack, |at| &stack[..=at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roles_follow_whole_names_and_origins() {
        for (function, file, role) in [
            ("planted_abort", "a.c", Role::Target),
            ("fail_over", "a.c", Role::Target),
            ("core::Tensor::load", "a.cc", Role::Target),
            ("read", "a.c", Role::Target),
            ("crucible_models::load", "a.cc", Role::Target),
            ("lm_ggml_abort", "a.c", Role::AbortHelper),
            ("util::die", "a.cc", Role::AbortHelper),
            ("crucible_run", "a.c", Role::Harness),
            ("crucible_entry::load", "a.cc", Role::Harness),
            ("operator[]", "/usr/include/c++/12/bits/stl_vector.h", Role::Runtime),
            ("memcpy", "/usr/include/x86_64-linux-gnu/bits/string_fortified.h", Role::Runtime),
            ("loads", "/usr/lib/python3.11/json/__init__.py", Role::Runtime),
            ("load", "/usr/lib/python3/dist-packages/torch/serialization.py", Role::Target),
            ("core::option::unwrap_failed", "/rustc/5980/library/core/src/a.rs", Role::Runtime),
        ] {
            let frame = Frame { function: Some(function.into()), ..Frame::at(file, "1") };
            assert_eq!(frame.role(), role, "{function}");
        }
    }
}
