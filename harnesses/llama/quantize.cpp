#include "ggml-cpp.h"
#include "load.h"
#include "scratch_file.h"
#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace crucible_entry {

// The 1-bit to 3-bit IQ types are read but not written: each process would first spend seconds on their tables.
constexpr ggml_type WRITTEN[] = {
    GGML_TYPE_F16,   GGML_TYPE_BF16,  GGML_TYPE_Q1_0,  GGML_TYPE_Q2_0,   GGML_TYPE_Q4_0,
    GGML_TYPE_Q4_1,  GGML_TYPE_Q5_0,  GGML_TYPE_Q5_1,  GGML_TYPE_Q8_0,   GGML_TYPE_Q2_K,
    GGML_TYPE_Q3_K,  GGML_TYPE_Q4_K,  GGML_TYPE_Q5_K,  GGML_TYPE_Q6_K,   GGML_TYPE_TQ1_0,
    GGML_TYPE_TQ2_0, GGML_TYPE_MXFP4, GGML_TYPE_NVFP4, GGML_TYPE_IQ4_NL, GGML_TYPE_IQ4_XS,
};
constexpr llama_ftype NOT_WRITTEN[] = {
    LLAMA_FTYPE_MOSTLY_IQ1_S, LLAMA_FTYPE_MOSTLY_IQ1_M, LLAMA_FTYPE_MOSTLY_IQ2_XXS, LLAMA_FTYPE_MOSTLY_IQ2_XS,
    LLAMA_FTYPE_MOSTLY_IQ2_S, LLAMA_FTYPE_MOSTLY_IQ2_M, LLAMA_FTYPE_MOSTLY_IQ3_XXS, LLAMA_FTYPE_MOSTLY_IQ3_XS,
    LLAMA_FTYPE_MOSTLY_IQ3_S, LLAMA_FTYPE_MOSTLY_IQ3_M,
};
// Whole blocks of every type.
constexpr int64_t ROW = 256;

// ggml prints what it finds wrong with the data, whatever logger is set.
bool is_valid(ggml_type type, const void *data, size_t size) {
    static FILE *nowhere = fopencookie(nullptr, "w", {});
    FILE *usual = std::exchange(stderr, nowhere);
    bool valid = ggml_validate_row_data(type, data, size);
    stderr = usual;
    return valid;
}

// Empty for a type that cannot be converted.
std::vector<float> to_floats(ggml_type type, const void *data, int64_t count) {
    if (type == GGML_TYPE_F32) return {static_cast<const float *>(data), static_cast<const float *>(data) + count};
    ggml_to_float_t convert = ggml_get_type_traits(type)->to_float;
    std::vector<float> floats(convert ? count : 0);
    if (convert) convert(data, floats.data(), count);
    return floats;
}

void requantize(const std::vector<float> &floats, ggml_type type, bool weighted) {
    std::vector<float> row(ROW), importance(ROW);
    for (int64_t i = 0; i < ROW; i++) row[i] = floats[i % floats.size()], importance[i] = 1 + i % 7;
    std::vector<uint8_t> blocks(ggml_row_size(type, ROW));
    ggml_quantize_chunk(type, row.data(), blocks.data(), 0, 1, ROW, weighted ? importance.data() : nullptr);
    if (is_valid(type, blocks.data(), blocks.size())) to_floats(type, blocks.data(), ROW);
}

// Each tensor goes to one type, which its place and its first byte choose. Says whether all were valid.
bool convert_tensors(const gguf_context *file, ggml_context *tensors) {
    bool all_valid = true;
    for (int64_t i = 0; i < gguf_get_n_tensors(file); i++) {
        ggml_tensor *tensor = ggml_get_tensor(tensors, gguf_get_tensor_name(file, i));
        if (!tensor || ggml_nbytes(tensor) == 0) continue;
        // A block of its own, because ASan cannot see the end of a tensor inside ggml's arena.
        auto *start = static_cast<const uint8_t *>(tensor->data);
        std::vector<uint8_t> bytes(start, start + ggml_nbytes(tensor));
        if (!is_valid(tensor->type, bytes.data(), bytes.size())) {
            all_valid = false;
            continue;
        }
        std::vector<float> floats = to_floats(tensor->type, bytes.data(), ggml_nelements(tensor));
        size_t choice = i + bytes[0];
        if (!floats.empty()) requantize(floats, WRITTEN[choice % std::size(WRITTEN)], choice / std::size(WRITTEN) % 2);
    }
    return all_valid;
}

// The file's own `general.file_type` says what to quantize it to.
void quantize_model(const gguf_context *file, const uint8_t *data, size_t size) {
    int64_t key = gguf_find_key(file, "general.file_type");
    if (key < 0 || gguf_get_kv_type(file, key) != GGUF_TYPE_UINT32) return;
    llama_model_quantize_params params = llama_model_quantize_default_params();
    params.ftype = static_cast<llama_ftype>(gguf_get_val_u32(file, key) % LLAMA_FTYPE_GUESSED);
    params.nthread = 1;
    params.allow_requantize = true;
    if (std::count(std::begin(NOT_WRITTEN), std::end(NOT_WRITTEN), params.ftype)) return;
    ScratchFile input("model", data, size), output("quantized");
    if (llama_model_quantize(input.path.c_str(), output.path.c_str(), &params) == 0) crucible_accept();
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    ggml_context *tensors = nullptr;
    gguf_context_ptr file(gguf_init_from_buffer(data, size, {/*no_alloc=*/false, &tensors}));
    if (!file) return 0;
    crucible_accept();
    if (convert_tensors(file.get(), tensors)) quantize_model(file.get(), data, size);
    ggml_free(tensors);
    return 0;
}
