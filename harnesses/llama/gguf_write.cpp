#include "gguf_file.h"
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    GgufFile input(data, size);
    if (!input.file) return 0;
    crucible_accept();

    gguf_context *copy = gguf_init_empty();
    gguf_set_kv(copy, input.file);
    for (int64_t i = 0; i < gguf_get_n_tensors(input.file); i++)
        if (ggml_tensor *tensor = ggml_get_tensor(input.tensors, gguf_get_tensor_name(input.file, i)))
            gguf_add_tensor(copy, tensor);

    char *written = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&written, &length);
    bool whole = gguf_write_to_file_ptr(copy, stream, /*only_meta=*/false);
    fclose(stream);
    gguf_free(copy);
    if (whole && GgufFile(written, length).file) crucible_accept();
    free(written);
    return 0;
}
