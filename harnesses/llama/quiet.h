// Catching the complaints that llama.cpp prints instead of logging.
#pragma once
#include "messages.h"
#include <cstdlib>

namespace crucible_entry {

// While one lives, what is printed to `stderr` goes to the repair rules. Sanitizers write to the
// descriptor, and are not affected. A replay mutes nothing, since an uncaught exception's text is evidence.
class Quiet {
  public:
    Quiet() : captured(crucible_replaying() ? nullptr : open_memstream(&text, &length)) {
        if (captured) stderr = captured;
    }
    Quiet(const Quiet &) = delete;
    ~Quiet() {
        if (!captured) return;
        stderr = original;
        fclose(captured);
        if (length > 0) crucible_message(text);
        free(text);
    }

    static void forward_assertion(const char *assertion) {
        stderr = original;
        crucible_entry::forward_assertion(assertion);
    }

  private:
    static inline FILE *const original = stderr;
    char *text = nullptr;
    size_t length = 0;
    FILE *captured;
};

} // namespace crucible_entry
