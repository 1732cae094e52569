#include "model_io/safetensors_io.h"
#include "reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    const std::string &path = saved(data, size);
    if (is_safetensors_file(path)) read_with(read_safetensors_file, path);
    return 0;
}
