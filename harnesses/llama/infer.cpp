#include "load.h"

namespace crucible_entry {

void decode_a_token(llama_model *model) {
    llama_context_params params = llama_context_default_params();
    params.n_ctx = params.n_batch = params.n_ubatch = 8;
    params.n_threads = params.n_threads_batch = 1;
    llama_context *context = llama_init_from_model(model, params);
    if (!context) return;
    llama_token first = 0;
    if (llama_decode(context, llama_batch_get_one(&first, 1)) == 0) crucible_accept();
    llama_free(context);
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    llama_model *model = load_from_stream(data, size);
    if (!model) return 0;
    crucible_accept();
    decode_a_token(model);
    llama_model_free(model);
    return 0;
}
