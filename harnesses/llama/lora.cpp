#include "base_model.h"
#include "messages.h"
#include <cstring>
#include <iterator>

namespace crucible_entry {

llama_model *dense, *mixture;
volatile size_t sink;

void read_metadata(const llama_adapter_lora *adapter) {
    char key[64], value[64];
    for (int i = 0; i < llama_adapter_meta_count(adapter); i++) {
        llama_adapter_meta_key_by_index(adapter, i, key, sizeof key);
        llama_adapter_meta_val_str_by_index(adapter, i, value, sizeof value);
        llama_adapter_meta_val_str(adapter, key, value, sizeof value);
    }
    for (uint64_t i = 0; i < llama_adapter_get_alora_n_invocation_tokens(adapter); i++)
        sink = llama_adapter_get_alora_invocation_tokens(adapter)[i];
}

void decode_with(llama_model *model, llama_adapter_lora *adapter) {
    llama_context_params params = llama_context_default_params();
    params.n_ctx = params.n_batch = params.n_ubatch = 8;
    params.n_threads = params.n_threads_batch = 1;
    llama_context *context = llama_init_from_model(model, params);
    if (!context) return;
    float scale = 1;
    llama_token tokens[] = {0, 9};
    if (llama_set_adapters_lora(context, &adapter, 1, &scale) == 0 &&
        llama_decode(context, llama_batch_get_one(tokens, std::size(tokens))) == 0)
        crucible_accept();
    llama_free(context);
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    using namespace crucible_entry;
    llama_log_set(forward_errors, nullptr);
    ggml_set_abort_callback(forward_assertion);
    llama_backend_init();
    dense = build_base_model(/*experts=*/0);
    mixture = build_base_model(/*experts=*/4);
    GGML_ASSERT(dense && mixture);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    constexpr char OF_EXPERTS[] = "_exps.";
    llama_model *model = memmem(data, size, OF_EXPERTS, strlen(OF_EXPERTS)) ? mixture : dense;
    FILE *stream = fmemopen(const_cast<uint8_t *>(data), size, "rb");
    if (!stream) return 0;
    llama_adapter_lora *adapter = llama_adapter_lora_init_from_file_ptr(model, stream);
    fclose(stream);
    if (!adapter) return 0;
    crucible_accept();
    read_metadata(adapter);
    decode_with(model, adapter);
    llama_adapter_lora_free(adapter);
    return 0;
}
