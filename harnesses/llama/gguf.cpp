#include "gguf_file.h"
#include <cstring>

namespace crucible_entry {

volatile size_t sink;

void read_value(const gguf_context *file, int64_t key) {
    gguf_type type = gguf_get_kv_type(file, key);
    if (type == GGUF_TYPE_STRING) {
        sink = strlen(gguf_get_val_str(file, key));
    } else if (type != GGUF_TYPE_ARRAY) {
        sink = *static_cast<const uint8_t *>(gguf_get_val_data(file, key));
    } else if (gguf_get_arr_type(file, key) == GGUF_TYPE_STRING) {
        for (size_t i = 0; i < gguf_get_arr_n(file, key); i++) sink = strlen(gguf_get_arr_str(file, key, i));
    } else if (gguf_get_arr_n(file, key) > 0) {
        sink = *static_cast<const uint8_t *>(gguf_get_arr_data(file, key));
    }
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    GgufFile input(data, size);
    if (!input.file) return 0;
    crucible_accept();
    for (int64_t key = 0; key < gguf_get_n_kv(input.file); key++) {
        sink = gguf_find_key(input.file, gguf_get_key(input.file, key));
        read_value(input.file, key);
    }
    for (int64_t i = 0; i < gguf_get_n_tensors(input.file); i++) {
        sink = gguf_get_tensor_offset(input.file, i) + gguf_get_tensor_size(input.file, i);
        ggml_tensor *tensor = ggml_get_tensor(input.tensors, gguf_get_tensor_name(input.file, i));
        if (tensor && ggml_nbytes(tensor) > 0) sink = static_cast<const uint8_t *>(tensor->data)[ggml_nbytes(tensor) - 1];
    }
    sink = gguf_get_meta_size(input.file);
    return 0;
}
