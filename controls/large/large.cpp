// Planted faults behind llama.cpp's real loader, for timing triage and minimizing on a binary of
// realistic size. Only the code in this file is at fault.
#include "crucible.h"
#include "gguf.h"
#include "llama.h"
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

static volatile int64_t sink;

static uint32_t number(const gguf_context *file, const char *name) {
    int64_t key = gguf_find_key(file, name);
    return key >= 0 && gguf_get_kv_type(file, key) == GGUF_TYPE_UINT32 ? gguf_get_val_u32(file, key) : 1;
}

static void look_up_first_token(const gguf_context *file) {
    int64_t key = gguf_find_key(file, "tokenizer.ggml.tokens");
    if (key < 0 || gguf_get_kv_type(file, key) != GGUF_TYPE_ARRAY) return;
    std::vector<char> flags(gguf_get_arr_n(file, key) + 2);
    uint32_t id = number(file, "tokenizer.ggml.bos_token_id");
    if (id < flags.size() + 8) sink = flags.data()[id];
}

static void divide_among_heads(const gguf_context *file) {
    sink = number(file, "llama.embedding_length") / number(file, "llama.attention.head_count");
}

static void size_the_cache(const gguf_context *file) {
    sink = static_cast<int32_t>(number(file, "llama.context_length") % INT32_MAX) * 4096;
}

static void require_layers(const gguf_context *file) {
    if (gguf_get_n_tensors(file) > 0) GGML_ASSERT(number(file, "llama.block_count") > 0);
}

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    llama_log_set([](ggml_log_level, const char *, void *) {}, nullptr);
    llama_backend_init();
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gguf_context *file = gguf_init_from_buffer(data, size, {/*no_alloc=*/true, nullptr});
    if (!file) return 0;
    look_up_first_token(file);
    divide_among_heads(file);
    size_the_cache(file);
    require_layers(file);
    gguf_free(file);
    crucible_accept();
    // Never true. It keeps the whole loader in the binary.
    if (getenv("CONTROL_LOAD")) llama_model_free(llama_model_load_from_file("", llama_model_default_params()));
    return 0;
}
