// Loads `model.param` and `model.bin`, either of which may be the input.
#pragma once
#include "crucible.h"
#include "net.h"
#include <cstdarg>
#include <cstdio>

// Where `portable.cmake` sends ncnn's messages.
extern "C" void crucible_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    crucible_vmessage(format, arguments);
    va_end(arguments);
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
