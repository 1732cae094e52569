#include "load.h"

namespace crucible_entry {

void load(const uint8_t *data, size_t size, bool by_path) {
    llama_model *model = by_path ? load_from_path(data, size) : load_from_stream(data, size);
    if (!model) return;
    crucible_accept();
    llama_model_free(model);
}

} // namespace crucible_entry

// While fuzzing, the input's own keys choose one route. A replay then takes the other one too.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    bool by_path = declares_splits(data, size);
    load(data, size, by_path);
    if (crucible_replaying()) load(data, size, !by_path);
    return 0;
}
