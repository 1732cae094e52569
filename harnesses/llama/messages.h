// Passing ggml's errors and failed assertions on to the repair rules.
#pragma once
#include "crucible.h"
#include "ggml.h"
#include <cstdio>

namespace crucible_entry {

inline void forward_errors(ggml_log_level level, const char *text, void *) {
    if (level == GGML_LOG_LEVEL_ERROR) crucible_message(text);
}

// With a callback set, ggml no longer prints the assertion itself.
inline void forward_assertion(const char *text) {
    fprintf(stderr, "%s\n", text);
    if (!crucible_replaying()) crucible_message(text);
}

} // namespace crucible_entry
