// Loads `model.param` and `model.bin`, either of which may be the input.
#pragma once
#include "crucible.h"
#include "net.h"
#include <cstdarg>
#include <cstdio>

// Where `portable.cmake` sends ncnn's messages.
extern "C" void crucible_log(const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    crucible_message(text);
}

namespace crucible_entry {

inline bool load(ncnn::Net &net, const uint8_t *data, size_t size) {
    crucible_model_file(data, size);
    net.opt.num_threads = 1;
    // Each blob gets a heap block of its own, whose bounds ASan knows.
    net.opt.use_local_pool_allocator = false;
    if (net.load_param("model.param") != 0 || net.load_model("model.bin") != 0) return false;
    crucible_accept();
    return true;
}

} // namespace crucible_entry
