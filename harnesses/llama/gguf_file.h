// Opening an input with ggml's own GGUF reader.
#pragma once
#include "gguf.h"
#include "messages.h"
#include <cstdint>
#include <cstdio>

namespace crucible_entry {

class GgufFile {
  public:
    GgufFile(const void *data, size_t size) : file(gguf_init_from_buffer(data, size, {/*no_alloc=*/false, &tensors})) {}
    GgufFile(const GgufFile &) = delete;
    ~GgufFile() {
        if (!file) return;
        gguf_free(file);
        ggml_free(tensors);
    }

    ggml_context *tensors = nullptr;
    gguf_context *file;
};

} // namespace crucible_entry

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    ggml_log_set(crucible_entry::forward_errors, nullptr);
    return 0;
}
