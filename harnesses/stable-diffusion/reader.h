// Handing an input to one of the readers, which all take a path.
#pragma once
#include "crucible.h"
#include "model_io/tensor_storage.h"
#include "stable-diffusion.h"
#include <cstdarg>
#include <cstdio>
#include <fcntl.h>
#include <unistd.h>

namespace crucible_entry {

using Tensors = std::vector<TensorStorage>;
using Reader = bool(const std::string &path, Tensors &, std::string *error);

inline const std::string &saved(const uint8_t *data, size_t size) {
    constexpr int CANNOT_WRITE = 74;
    // Named after the parent, so that the file of a process that died is overwritten by the next.
    static const std::string path = "model-" + std::to_string(getppid()) + ".pt";
    static const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    // A short file would be rejected, and the input would pass for clean without having run.
    if (pwrite(file, data, size, 0) != ssize_t(size) || ftruncate(file, size) != 0) {
        perror(path.c_str());
        _exit(CANNOT_WRITE);
    }
    return path;
}

// The model loader catches no exception from a reader, so neither does this.
inline Tensors read_with(Reader reader, const std::string &path) {
    Tensors tensors;
    std::string error;
    if (reader(path, tensors, &error)) {
        crucible_accept();
        return tensors;
    }
    crucible_message(error.c_str());
    return {};
}

inline std::string formatted(const char *format, va_list arguments) {
    char text[512];
    vsnprintf(text, sizeof text, format, arguments);
    return text;
}

} // namespace crucible_entry

// What the readers use of core/util.cpp, which would bring in the image and graph code.

bool ends_with(const std::string &text, const std::string &ending) {
    return text.size() >= ending.size() && text.compare(text.size() - ending.size(), ending.size(), ending) == 0;
}

std::string sd_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::string text = crucible_entry::formatted(format, arguments);
    va_end(arguments);
    return text;
}

void log_printf(sd_log_level_t level, const char *, int, const char *format, ...) {
    if (level != SD_LOG_ERROR) return;
    va_list arguments;
    va_start(arguments, format);
    crucible_vmessage(format, arguments);
    va_end(arguments);
}

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    auto forward_errors = [](ggml_log_level level, const char *text, void *) {
        if (level == GGML_LOG_LEVEL_ERROR) crucible_message(text);
    };
    ggml_log_set(forward_errors, nullptr);
    return 0;
}
