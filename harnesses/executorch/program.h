// Loads a program and its methods through `Module`.
#pragma once
#include "crucible.h"
#include <executorch/extension/module/module.h>
#include <executorch/extension/threadpool/threadpool_guard.h>
#include <executorch/runtime/platform/platform.h>

// This takes the place of the library's weak definition, which prints every message.
extern "C" void et_pal_emit_log_message(et_timestamp_t, et_pal_log_level_t level, const char *, const char *, size_t,
                                        const char *message, size_t) {
    if (level == kError) crucible_message(message);
    if (level == kFatal) fprintf(stderr, "%s\n", message);
}

namespace crucible_entry {

using namespace executorch::runtime;
using executorch::extension::Module;

constexpr int64_t MAX_PLANNED_BYTES = 1 << 20;

inline bool is_small(const MethodMeta &method) {
    for (size_t index = 0; index < method.num_memory_planned_buffers(); index++) {
        const auto size = method.memory_planned_buffer_size(index);
        if (size.ok() && *size > MAX_PLANNED_BYTES) return false;
    }
    return true;
}

// Calls `use` with each method that loads.
template <typename Use> void load_methods(const uint8_t *data, size_t size, Use use) {
    const executorch::extension::threadpool::NoThreadPoolGuard one_thread;
    Module module(crucible_model_file(data, size));
    // The default check reads only the header, and is meant for programs that are trusted.
    if (module.load(Program::Verification::InternalConsistency) != Error::Ok) return;
    const auto names = module.method_names();
    if (!names.ok()) return;
    for (const std::string &name : *names) {
        const auto method = module.method_meta(name);
        if (!method.ok() || !is_small(*method) || module.load_method(name) != Error::Ok) continue;
        crucible_accept();
        use(module, *method);
    }
}

} // namespace crucible_entry
