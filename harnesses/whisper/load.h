// Loading an input as a model, without the buffers for running it.
#pragma once
#include "messages.h"
#include "whisper.h"
#include <cstdint>
#include <memory>

namespace crucible_entry {

using Model = std::unique_ptr<whisper_context, decltype(&whisper_free)>;

inline Model load(const uint8_t *data, size_t size, bool flash_attention) {
    whisper_context_params params = whisper_context_default_params();
    params.use_gpu = false;
    params.flash_attn = flash_attention;
    return {whisper_init_from_buffer_with_params_no_state(const_cast<uint8_t *>(data), size, params), whisper_free};
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    whisper_log_set(crucible_entry::forward_errors, nullptr);
    ggml_set_abort_callback(crucible_entry::forward_assertion);
    // Registers the CPU backend and fills its tables before the first input.
    ggml_backend_dev_count();
    return 0;
}
