#include "read.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try {
        const auto [tensors, metadata] = mlx::core::load_safetensors(crucible_model_file(data, size));
        crucible_accept();
        for (const auto &[name, tensor] : tensors) crucible_entry::read_data(tensor);
        crucible_accept();
    } catch (const std::exception &error) {
        crucible_message(error.what());
    }
    return 0;
}
