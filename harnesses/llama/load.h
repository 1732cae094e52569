// The ways in which an application loads a model.
#pragma once
#include "llama.h"
#include "messages.h"
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <unistd.h>

// Older checkouts load by path only.
extern "C" __attribute__((weak)) llama_model *llama_model_load_from_file_ptr(FILE *, llama_model_params);

namespace crucible_entry {

// Checkouts differ in how mapping is asked for. The compiler keeps the overload that fits.
template <class Params> auto set_mapped(Params &params, bool mapped) -> decltype(void(params.use_mmap)) {
    params.use_mmap = mapped;
}

template <class Params> auto set_mapped(Params &params, bool mapped) -> decltype(void(params.load_mode)) {
    using Mode = decltype(params.load_mode);
    params.load_mode = mapped ? Mode::LLAMA_LOAD_MODE_MMAP : Mode::LLAMA_LOAD_MODE_NONE;
}

inline llama_model_params parameters(bool mapped) {
    llama_model_params params = llama_model_default_params();
    set_mapped(params, mapped);
    return params;
}

// Where the 16-bit value of a key lies, or 0. Four bytes of type follow the key's name.
inline size_t find_value(const uint8_t *data, size_t size, const char *key) {
    auto *name = static_cast<const uint8_t *>(memmem(data, size, key, strlen(key)));
    size_t at = name ? name - data + strlen(key) + 4 : 0;
    return at + 2 <= size ? at : 0;
}

inline bool declares_splits(const uint8_t *data, size_t size) {
    return find_value(data, size, "split.count");
}

// An input that declares several splits is written as that many files. They differ in their split
// number, and only the last one lists the tensors.
inline llama_model *load_from_path(const uint8_t *data, size_t size) {
    constexpr size_t TENSOR_COUNT_AT = 8, HEADER_SIZE = 24;
    constexpr uint16_t MOST_SPLITS = 4;
    uint16_t count = 1;
    size_t count_at = find_value(data, size, "split.count"), number_at = find_value(data, size, "split.no");
    if (count_at) memcpy(&count, data + count_at, sizeof count);
    if (count == 0 || count > MOST_SPLITS || size < HEADER_SIZE) count = 1;

    char paths[MOST_SPLITS][64];
    // Named after the parent, so that the files of a process that died are overwritten by the next.
    std::string prefix = "model-" + std::to_string(getppid());
    for (uint16_t number = 0; number < count; number++) {
        std::string split(reinterpret_cast<const char *>(data), size);
        if (number > 0 && number_at) memcpy(&split[number_at], &number, sizeof number);
        if (number + 1 < count) memset(&split[TENSOR_COUNT_AT], 0, sizeof(uint64_t));
        snprintf(paths[number], sizeof paths[number], "%s-%05d-of-%05d.gguf", prefix.c_str(), number + 1, count);
        crucible_write_file(paths[number], split.data(), size);
    }
    llama_model *model = llama_model_load_from_file(paths[0], parameters(/*mapped=*/true));
    for (uint16_t number = 0; number < count; number++) unlink(paths[number]);
    return model;
}

inline llama_model *load_from_stream(const uint8_t *data, size_t size) {
    if (!llama_model_load_from_file_ptr) return load_from_path(data, size);
    FILE *stream = fmemopen(const_cast<uint8_t *>(data), size, "rb");
    if (!stream) return nullptr;
    llama_model *model = llama_model_load_from_file_ptr(stream, parameters(/*mapped=*/false));
    fclose(stream);
    return model;
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    llama_log_set(crucible_entry::forward_errors, nullptr);
    ggml_set_abort_callback(crucible_entry::forward_assertion);
    llama_backend_init();
    return 0;
}
