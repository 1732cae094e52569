#include "model_io/torch_legacy_io.h"
#include "reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    read_with(read_torch_legacy_file, saved(data, size));
    return 0;
}
