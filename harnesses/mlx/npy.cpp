#include "read.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try {
        const mlx::core::array loaded = mlx::core::load(crucible_model_file(data, size));
        crucible_accept();
        crucible_entry::read_data(loaded);
        crucible_accept();
    } catch (const std::exception &error) {
        crucible_message(error.what());
    }
    return 0;
}
